package device

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/compile/cpu"
)

// An engine runs WebAssembly routines in one memory, which starts empty.
type engine interface {
	features() cpu.Features
	threads() int
	grow(pages int) error
	write(address int, data []byte)
	read(address int, into []byte)
	copy(to, from, bytes int)
	clear(address, bytes int)
	instantiate(code string) (pipeline, error)
	// run does jobs in order. Thread i has the scratch memory at scratch + i*stride.
	run(jobs []job, scratch, stride int) error
	pause()
}

// A job is a routine's tasks. The threads take them a grain at a time.
type job struct {
	routine             pipeline
	table, tasks, grain int
}

func openCPU(e engine, err error) (*Device, error) {
	if err != nil {
		return nil, failure(err)
	}
	name := "CPU, 1 thread"
	if e.threads() > 1 {
		name = fmt.Sprintf("CPU, %d threads", e.threads())
	}
	target := compile.Target{
		CPU: e.features().Print, Software: true, StorageBuffers: mostStorageBuffers, BufferBytes: 1 << 30,
		Observer: observer(),
	}
	driver := &cpuDriver{engine: e, arena: arena{grow: e.grow}, scratch: &allocation{freed: true}}
	return &Device{Kind: CPU, Adapter: name, Target: target, mostBytes: mostArenaBytes, driver: driver}, nil
}

// The cpuDriver does queued work only when a result is waited for, on the goroutine that waits. So a cancelled run
// leaves none to finish.
type cpuDriver struct {
	engine
	arena   arena
	queue   []operation
	scratch *allocation // for all threads, and as large as any job has needed
	trap    error       // It may have spoilt any program's work, so it ends the device.
}

// An operation is dropped if the memory that it is for has been released.
type operation struct {
	owner *allocation
	do    func()
}

// An allocation is a buffer, a mapping, or as a bind group a table of buffers' addresses.
type allocation struct {
	block
	arena *arena
	freed bool
	used  bool // by any work, which may still be queued
	ready bool // of a mapping
}

func (a *allocation) release() {
	if !a.freed {
		a.arena.give(a.block)
	}
	a.freed = true
}

func (c *cpuDriver) lost() error { return c.trap }

func (*cpuDriver) checked(calls func() error) verdict {
	err := calls()
	return func(context.Context) error { return err }
}

func (c *cpuDriver) compile(d *Device, sources []string) compilation {
	return d.compileInTurn(sources, c.instantiate)
}

func (c *cpuDriver) allocate(bytes int) (*allocation, error) {
	b, err := c.arena.allocate(bytes)
	return &allocation{block: b, arena: &c.arena, freed: err != nil}, err
}

func (c *cpuDriver) newBuffer(bytes int, _ purpose) (buffer, error) {
	a, err := c.allocate(bytes)
	c.clear(a.address, a.bytes)
	return a, err
}

func (c *cpuDriver) write(b buffer, offset int, data []byte) error {
	to := b.(*allocation)
	c.queue = slices.DeleteFunc(c.queue, func(o operation) bool { return o.owner.freed })
	if !to.used || len(c.queue) == 0 {
		c.engine.write(to.address+offset, data)
		return nil
	}
	data = slices.Clone(data)
	c.queue = append(c.queue, operation{to, func() { c.engine.write(to.address+offset, data) }})
	return nil
}

func (c *cpuDriver) bind(_ pipeline, buffers []buffer) (bindGroup, error) {
	addresses := make([]uint32, len(buffers))
	for i, b := range buffers {
		a := b.(*allocation)
		addresses[i], a.used = uint32(a.address), true
	}
	table, err := c.allocate(4 * len(buffers))
	if err == nil {
		c.engine.write(table.address, bytesOf(addresses))
	}
	return table, err
}

func (c *cpuDriver) submit(commands []command, transfers []transfer) error {
	if len(commands) > 0 {
		jobs, stride := c.jobsOf(commands)
		if err := c.reserveScratch(stride * c.threads()); err != nil {
			return err
		}
		c.queue = append(c.queue, operation{commands[0].bindings.(*allocation), func() {
			c.trap = failure(c.run(jobs, c.scratch.address, stride))
		}})
	}
	for _, t := range transfers {
		from, to := t.from.(*allocation), t.to.(*allocation)
		from.used, to.used = true, true
		c.queue = append(c.queue, operation{to, func() { c.copy(to.address+t.offset, from.address, t.bytes) }})
	}
	return nil
}

// jobsOf also returns the scratch memory that a thread needs.
func (c *cpuDriver) jobsOf(commands []command) ([]job, int) {
	// A thread takes enough tasks at a time to be worth claiming, and few enough for all to end together.
	const worthClaiming, claimsPerThread = 20 * time.Microsecond, 8
	jobs, stride := make([]job, len(commands)), 0
	for i, command := range commands {
		claims := min(int(command.time/worthClaiming)+1, claimsPerThread*c.threads())
		tasks := command.workgroups
		jobs[i] = job{command.pipeline, command.bindings.(*allocation).address, tasks, (tasks + claims - 1) / claims}
		stride = max(stride, roundUp(command.scratchBytes, alignment))
	}
	return jobs, stride
}

func (c *cpuDriver) reserveScratch(bytes int) error {
	if bytes <= c.scratch.bytes {
		return nil
	}
	larger, err := c.allocate(bytes)
	if err == nil {
		c.scratch.release()
		c.scratch = larger
	}
	return err
}

func (c *cpuDriver) startMapping(staging buffer, _ int) mapping {
	a := staging.(*allocation)
	c.queue = append(c.queue, operation{a, func() { a.ready = true }})
	return a
}

func (c *cpuDriver) read(ctx context.Context, d *Device, m mapping, into []byte) (err error) {
	staging := m.(*allocation)
	for done := false; !done && err == nil; {
		c.pause()
		d.locked(func() {
			done, err = staging.ready, cmp.Or(c.trap, ctx.Err())
			if done {
				c.engine.read(staging.address, into)
			} else if err == nil {
				c.step()
			}
		})
	}
	return err
}

// step does the first queued operation.
func (c *cpuDriver) step() {
	first := c.queue[0]
	c.queue = slices.Delete(c.queue, 0, 1)
	if !first.owner.freed {
		first.do()
	}
}
