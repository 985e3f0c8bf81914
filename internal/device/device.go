// Package device runs compiled plans, on WebGPU or on the CPU.
//
// WebGPU is the browser's in WebAssembly (gpu_js.go), and otherwise wgpu (gpu_native.go). The CPU's kernels are
// WebAssembly, which the browser runs (cpu_js.go), or else wazero (cpu_native.go).
package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/fmps/fmps/internal/compile"
)

// Every error of this package wraps one of these, unless it comes from a context or a weight's file.
var (
	ErrNoAdapter = errors.New("WebGPU is not available")
	ErrLost      = errors.New("the GPU device was lost")
	ErrFailed    = errors.New("device error")
)

// mostStorageBuffers is the most that a kernel binds, however many the adapter offers.
const mostStorageBuffers = 16

// Device is an open GPU, or the CPU. It is safe for concurrent use.
type Device struct {
	Kind    Kind   // GPU or CPU
	Adapter string // its name
	Target  compile.Target

	mostBytes int // that a plan may take, if that is known

	mu     sync.Mutex // WebGPU's error scopes are one stack for the whole device.
	driver driver
}

// A Kind says which device to use.
type Kind string

// The kinds. The empty one is Auto.
const (
	// Auto is a real GPU if one starts, and otherwise the CPU. It is never a software adapter, since those are slower.
	Auto Kind = "auto"
	GPU  Kind = "gpu"
	CPU  Kind = "cpu"
)

// Check refuses an unknown kind.
func (k Kind) Check() error {
	if k != "" && k != Auto && k != GPU && k != CPU {
		return fmt.Errorf("device must be %s, %s or %s, but is %q", Auto, GPU, CPU, k)
	}
	return nil
}

var shared = struct {
	sync.Mutex
	devices map[Kind]*Device
}{devices: map[Kind]*Device{}}

// Shared returns the process's device of a kind. It opens one at first, and again if that was lost.
func Shared(ctx context.Context, kind Kind) (*Device, error) {
	shared.Lock()
	defer shared.Unlock()
	return sharedLocked(ctx, cmp.Or(kind, Auto))
}

func sharedLocked(ctx context.Context, kind Kind) (d *Device, err error) {
	if d = shared.devices[kind]; d != nil && d.works() {
		return d, nil
	}
	switch kind {
	case GPU:
		d, err = openGPU(ctx)
	case CPU:
		d, err = openCPU(newEngine())
	default:
		d, err = sharedLocked(ctx, GPU)
		if ctx.Err() == nil && (err != nil || d.Target.Software) {
			d, err = sharedLocked(ctx, CPU)
		}
	}
	if err != nil {
		return nil, err
	}
	if ctx.Err() == nil { // A choice that was cut short is made again.
		shared.devices[kind] = d
	}
	return d, nil
}

func (d *Device) works() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.driver.lost() == nil
}

// do makes driver calls, which must not wait for anything.
func (d *Device) do(calls func() error) verdict {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.driver.checked(calls)
}

// locked makes driver calls that need no verdict.
func (d *Device) locked(calls func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	calls()
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrFailed, err)
}
