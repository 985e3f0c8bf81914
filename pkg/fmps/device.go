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
	shared, err := device.Shared(ctx)
	if err != nil {
		return "", err
	}
	return shared.Adapter, nil
}
