package fmps

import (
	"cmp"
	"context"

	"github.com/fmps/fmps/internal/device"
)

// A Device is where a model runs. Results on the GPU and on the CPU agree to rounding.
type Device string

// The devices.
const (
	// Auto, the default, is a real GPU if one starts, and otherwise the CPU. It is never a software adapter.
	Auto = Device(device.Auto)
	// GPU is any WebGPU adapter. Natively it needs cgo.
	GPU = Device(device.GPU)
	// CPU is WebAssembly SIMD. Natively it uses as many threads as GOMAXPROCS.
	CPU = Device(device.CPU)
)

// The errors of a device wrap one of these.
var (
	// ErrNoAdapter means that the [GPU] was asked for, and there is none.
	ErrNoAdapter = device.ErrNoAdapter
	// ErrDeviceLost means that the GPU was reset during a run. The next run starts afresh.
	ErrDeviceLost = device.ErrLost
	// ErrGPU is any other refusal by the device, the CPU included, such as a lack of memory.
	ErrGPU = device.ErrFailed
)

// Open opens the device, if need be. It returns which of [GPU] and [CPU] that is, and its name.
func (d Device) Open(ctx context.Context) (opened Device, name string, err error) {
	if err := device.Kind(d).Check(); err != nil {
		return "", "", err
	}
	shared, err := device.Shared(ctx, device.Kind(d))
	if err != nil {
		return "", "", err
	}
	return Device(shared.Kind), shared.Adapter, nil
}

// Adapter opens the [Auto] device, if need be, and returns its name.
func Adapter(ctx context.Context) (string, error) {
	_, name, err := Auto.Open(ctx)
	return name, err
}

// SetDevice chooses where the model's later runs and trainings take place.
func (m *Model) SetDevice(d Device) error {
	if err := cmp.Or(m.check(), device.Kind(d).Check()); err != nil {
		return err
	}
	m.loaded.SetDevice(device.Kind(d))
	return nil
}

// Adapter opens the model's device, if need be, and returns its name.
func (m *Model) Adapter(ctx context.Context) (string, error) {
	if err := m.check(); err != nil {
		return "", err
	}
	opened, err := m.loaded.Device(ctx)
	if err != nil {
		return "", err
	}
	return opened.Adapter, nil
}
