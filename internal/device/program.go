package device

import (
	"context"
	"fmt"
	"slices"

	"github.com/fmps/fmps/internal/compile"
)

// Program is a plan on a device. One goroutine at a time may use it.
type Program struct {
	cache    *Cache
	plan     *compile.Plan
	buffers  []buffer
	prepare  []command
	prepared bool
	step     []command
	owned    []resource
	borrowed []*usage
	readings map[*Reading]bool // those that nobody has waited for
}

// Bytes returns the device memory that the program takes, with its weights.
func (p *Program) Bytes() int { return p.plan.Bytes() }

// Request describes one run of a program. Outputs are named by their place in the plan's list.
type Request struct {
	// Inputs are written first. One that is left out keeps its numbers, which start as zeros.
	Inputs map[string][]float32
	// Carry names inputs that take the value of an output afterwards, without leaving the device.
	Carry map[string]int
	// Read lists the outputs to bring back. There must be at least one.
	Read []int
	// Idle computes nothing, and so reads the outputs of the run before.
	Idle bool
}

// Reading is the outputs of a run that may not have finished.
type Reading struct {
	program  *Program
	lengths  []int
	accepted verdict
	staging  mapping
}

// Start submits a run, and does not wait for it. Any error is reported by [Reading.Wait].
func (p *Program) Start(request Request) *Reading {
	r := &Reading{program: p}
	p.readings[r] = true
	driver := p.cache.device.driver
	r.accepted = p.cache.device.do(func() error {
		if err := p.write(request.Inputs); err != nil {
			return err
		}
		var transfers []transfer
		bytes := 0
		for _, i := range request.Read {
			output := p.plan.Outputs[i]
			r.lengths = append(r.lengths, output.Len)
			transfers = append(transfers, transfer{from: p.buffers[output.Buffer], offset: bytes, bytes: 4 * output.Len})
			bytes += 4 * output.Len
		}
		staging, err := driver.newBuffer(bytes, forStaging)
		if err != nil {
			return err
		}
		for i := range transfers {
			transfers[i].to = staging
		}
		commands := p.step
		if !p.prepared {
			commands = slices.Concat(p.prepare, p.step)
		}
		if request.Idle {
			commands = nil
		}
		if err := enqueue(driver, commands, append(transfers, p.carries(request.Carry)...)); err != nil {
			staging.release()
			return err
		}
		p.prepared, r.staging = p.prepared || !request.Idle, driver.startMapping(staging, bytes)
		return nil
	})
	return r
}

func (p *Program) write(inputs map[string][]float32) error {
	for name, data := range inputs {
		id, used := p.plan.Inputs[name]
		if !used {
			continue
		}
		p.prepared = p.prepared && !p.plan.Held[name]
		if want := p.plan.Buffers[id].Len; len(data) != want {
			return failure(fmt.Errorf("input %q has %d numbers but needs %d", name, len(data), want))
		}
		if err := p.cache.device.driver.write(p.buffers[id], 0, bytesOf(data)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Program) carries(carry map[string]int) []transfer {
	var transfers []transfer
	for name, i := range carry {
		output := p.plan.Outputs[i]
		if id, used := p.plan.Inputs[name]; used && id != output.Buffer {
			transfers = append(transfers, transfer{from: p.buffers[output.Buffer], to: p.buffers[id], bytes: 4 * output.Len})
		}
	}
	return transfers
}

// Wait returns the outputs that the run was asked to read. It may be called once.
func (r *Reading) Wait(ctx context.Context) ([][]float32, error) {
	defer r.close()
	if err := r.accepted(ctx); err != nil {
		return nil, err
	}
	total := 0
	for _, n := range r.lengths {
		total += n
	}
	data, device := make([]float32, total), r.program.cache.device
	if err := device.driver.read(ctx, device, r.staging, bytesOf(data)); err != nil {
		return nil, err
	}
	outputs := make([][]float32, len(r.lengths))
	for i, n := range r.lengths {
		outputs[i], data = data[:n:n], data[n:]
	}
	return outputs, nil
}

func (r *Reading) close() {
	delete(r.program.readings, r)
	if r.staging != nil {
		r.program.cache.device.locked(r.staging.release)
	}
}

// Close frees the program's buffers, and abandons the runs that have not been waited for.
func (p *Program) Close() {
	for r := range p.readings {
		r.close()
	}
	p.cache.device.locked(func() {
		for _, r := range p.owned {
			r.release()
		}
	})
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	for _, u := range p.borrowed {
		u.programs--
	}
	p.owned, p.borrowed = nil, nil
	p.cache.evict()
}

// Once runs a plan a single time, and returns all its outputs.
func (c *Cache) Once(ctx context.Context, plan *compile.Plan, inputs map[string][]float32) ([][]float32, error) {
	program, err := c.Load(ctx, plan)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	request := Request{Inputs: inputs}
	for i := range plan.Outputs {
		request.Read = append(request.Read, i)
	}
	return program.Start(request).Wait(ctx)
}
