package device

import (
	"context"
	"time"

	"github.com/fmps/fmps/internal/compile"
)

// A driver is WebGPU or the CPU, in the terms of WebGPU. Work is queued in order, and a mapping is ready once all that
// was queued before it is done. Only pause, compile and read may be called without the device's lock.
type driver interface {
	// lost returns an error once the device can no longer be used.
	lost() error
	// pause lets a cancellation arrive during long work on the host.
	pause()
	// checked makes other calls, which must not wait for anything.
	checked(calls func() error) verdict
	compile(d *Device, sources []string) compilation
	// newBuffer returns one that is filled with zeros.
	newBuffer(bytes int, use purpose) (buffer, error)
	write(b buffer, offset int, data []byte) error
	bind(p pipeline, buffers []buffer) (bindGroup, error)
	submit(commands []command, transfers []transfer) error
	// startMapping takes over a staging buffer.
	startMapping(staging buffer, bytes int) mapping
	read(ctx context.Context, d *Device, m mapping, into []byte) error
}

// Each driver has its own types for these.
type (
	resource  interface{ release() }
	buffer    resource
	pipeline  resource
	bindGroup resource
	mapping   resource // a staging buffer on its way to the host
)

type purpose int

const (
	forStorage purpose = iota
	forUniforms
	forStaging
)

// A verdict waits to learn whether the device accepted some calls.
type verdict func(context.Context) error

// A compilation waits for shaders, and returns the pipelines that were made before any error.
type compilation func(context.Context) ([]pipeline, error)

// A command is one dispatch, ready to be encoded.
type command struct {
	pipeline     pipeline
	bindings     bindGroup
	workgroups   int
	scratchBytes int
	time         time.Duration // on a weak GPU
}

// A transfer copies the first bytes of one buffer to an offset in another.
type transfer struct {
	from, to      buffer
	offset, bytes int
}

// enqueue submits commands, no more at once than a watchdog allows, and then the transfers.
func enqueue(d driver, commands []command, transfers []transfer) error {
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

// compileInTurn is the compilation of a driver that takes one shader at a time.
func (d *Device) compileInTurn(sources []string, compileOne func(source string) (pipeline, error)) compilation {
	return func(ctx context.Context) (pipelines []pipeline, err error) {
		for _, source := range sources {
			d.driver.pause()
			d.locked(func() {
				var p pipeline
				if err = ctx.Err(); err == nil {
					p, err = compileOne(source)
				}
				if err == nil {
					pipelines = append(pipelines, p)
				}
			})
			if err != nil {
				break
			}
		}
		return pipelines, err
	}
}
