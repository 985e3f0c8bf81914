// Package fmps steers a flow-matching or diffusion image model at sampling time, without retraining it.
//
// [Load] a model folder, then call [Model.Sample] with any number of conditions:
//
//   - [Inpaint], [Upscale] (super-resolution), [Deblur], [Denoise] and [Colorize] solve linear inverse problems on
//     pictures of any size.
//   - [Sketch], [Segmentation], [Identity] and [Style] are guided by ONNX networks, and [Solve] inverts a forward
//     operator in ONNX.
//   - [Distance] and [Measured] take your own condition, as an expression of package graph.
//
// A whole step runs on one [Device]: a GPU, which natively needs cgo, or else the CPU.
package fmps
