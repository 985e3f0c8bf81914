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
// A whole step runs on the GPU: natively through wgpu, which needs cgo, and in WebAssembly through the browser.
package fmps
