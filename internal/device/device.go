// Package device runs compiled plans on WebGPU: the browser's in WebAssembly, and wgpu otherwise.
// All that differs between the two is in driver_js.go and driver_native.go.
package device

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fmps/fmps/internal/compile"
)

// Every error of this package wraps one of these, unless it comes from a context or a weight's file.
var (
	ErrNoAdapter = errors.New("WebGPU is not available")
	ErrLost      = errors.New("the GPU device was lost")
	ErrFailed    = errors.New("GPU error")
)

// mostStorageBuffers is the most that a kernel binds, however many the adapter offers.
const mostStorageBuffers = 16

// Device is an open GPU. It is safe for concurrent use.
type Device struct {
	Adapter string // its name
	Target  compile.Target

	mu     sync.Mutex // WebGPU's error scopes are one stack for the whole device.
	driver *driver
}

var shared struct {
	sync.Mutex
	device *Device
}

// Shared returns the process's device. It opens one at first, and again if that was lost.
func Shared(ctx context.Context) (*Device, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.device == nil || shared.device.driver.lost() != nil {
		device, err := open(ctx)
		if err != nil {
			return nil, err
		}
		shared.device = device
	}
	return shared.device, nil
}

// A verdict waits to learn whether the GPU accepted some calls.
type verdict func(context.Context) error

// A compilation waits for shaders, and returns the pipelines that were made before any error.
type compilation func(context.Context) ([]pipeline, error)

// do makes driver calls, which must not wait for anything.
func (d *Device) do(calls func() error) verdict {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.driver.checked(calls)
}

// release makes driver calls that cannot fail.
func (d *Device) release(calls func()) {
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

// A command is one dispatch, ready to be encoded.
type command struct {
	pipeline   pipeline
	bindings   bindGroup
	workgroups int
	time       time.Duration // on a weak GPU
}

// run submits commands, no more at once than a watchdog allows, and then the transfers.
func (d *driver) run(commands []command, transfers []transfer) error {
	for n := fitOneSubmit(commands); n < len(commands); n = fitOneSubmit(commands) {
		if err := d.submit(commands[:n], nil); err != nil {
			return err
		}
		commands = commands[n:]
	}
	return d.submit(commands, transfers)
}

// fitOneSubmit returns how many of the first commands do.
func fitOneSubmit(commands []command) int {
	var total time.Duration
	for i, c := range commands {
		total += c.time
		if total > compile.LongestSubmit && i > 0 {
			return i
		}
	}
	return len(commands)
}

// A transfer copies the first bytes of one buffer to an offset in another.
type transfer struct {
	from, to      buffer
	offset, bytes int
}
