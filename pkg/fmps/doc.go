// Package fmps steers a flow-matching image model at sampling time, without retraining it.
//
// [Load] a model folder, then call [Model.Sample] with any number of conditions: [Inpaint],
// [Upscale], [Deblur], [Denoise] and [Colorize], which take pictures of any size; [Sketch],
// [Segmentation], [Identity], [Style] and [Solve], which use ONNX networks; or your own, written as an
// expression of package graph and passed to [Distance] or [Measured].
//
// All of a step runs on the GPU: through wgpu natively, which needs cgo, and through the browser
// in WebAssembly.
package fmps

import (
	"context"

	"github.com/fmps/fmps/internal/device"
)

// The errors of the GPU wrap one of these.
var (
	// ErrNoAdapter means that there is no GPU to run on.
	ErrNoAdapter = device.ErrNoAdapter
	// ErrDeviceLost means that the GPU was reset during a run. The next run starts afresh.
	ErrDeviceLost = device.ErrLost
	// ErrGPU is any other refusal by the GPU, such as a lack of memory.
	ErrGPU = device.ErrFailed
)

// Adapter opens the GPU, if need be, and returns its name.
func Adapter(ctx context.Context) (string, error) {
	device, err := device.Shared(ctx)
	if err != nil {
		return "", err
	}
	return device.Adapter, nil
}
