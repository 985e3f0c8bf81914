package device

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/interp"
)

// Load puts a plan on the device and runs its setup. The caller must close the program.
func (c *Cache) Load(ctx context.Context, plan *compile.Plan) (*Program, error) {
	p := &Program{cache: c, plan: plan, readings: map[*Reading]bool{}}
	if err := p.load(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Program) load(ctx context.Context) error {
	c, device := p.cache, p.cache.device
	if bytes := p.plan.Bytes(); device.mostBytes > 0 && bytes > device.mostBytes {
		return failure(fmt.Errorf("%w: its weights and tensors take %d MiB, and the CPU has room for %d MiB",
			compile.ErrTooLarge, bytes>>20, device.mostBytes>>20))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loads++
	// The weights are reordered and uploaded while the shaders compile.
	missing := slices.DeleteFunc(slices.Clone(p.plan.Shaders), func(source string) bool {
		return c.pipelines[source] != nil
	})
	compiling := device.driver.compile(device, missing)
	if err := p.upload(ctx); err != nil {
		return err
	}
	compiled, err := compiling(ctx)
	for i, pipe := range compiled {
		c.pipelines[missing[i]] = &pooled[pipeline]{usage{lastLoad: c.loads}, pipe}
	}
	if err != nil {
		return err
	}
	pipelines := make([]pipeline, len(p.plan.Shaders))
	for i, source := range p.plan.Shaders {
		p.borrow(&c.pipelines[source].usage)
		pipelines[i] = c.pipelines[source].resource
	}
	return device.do(func() error {
		setup, err := p.bind(p.plan.Setup, pipelines)
		if err != nil {
			return err
		}
		if p.prepare, err = p.bind(p.plan.Prepare, pipelines); err != nil {
			return err
		}
		if p.step, err = p.bind(p.plan.Step, pipelines); err != nil {
			return err
		}
		return enqueue(device.driver, setup, nil)
	})(ctx)
}

func (p *Program) upload(ctx context.Context) error {
	fresh := pool[compile.PackingKey, buffer]{}
	err := p.cache.device.do(func() error { return p.loadBuffers(ctx, fresh) })(ctx)
	// A browser reports a failed allocation late, so weights enter the cache only now.
	for key, entry := range fresh {
		if err != nil {
			p.owned = append(p.owned, entry.resource)
		} else {
			p.cache.weights[key] = entry
		}
	}
	return err
}

func (p *Program) borrow(u *usage) {
	u.programs++
	u.lastLoad = p.cache.loads
	p.borrowed = append(p.borrowed, u)
}

func (p *Program) loadBuffers(ctx context.Context, fresh pool[compile.PackingKey, buffer]) error {
	var packer compile.Packer
	for _, spec := range p.plan.Buffers {
		p.cache.device.driver.pause()
		if err := ctx.Err(); err != nil {
			return err
		}
		var b buffer
		var err error
		if spec.Weight != nil {
			b, err = p.loadWeight(spec, fresh, &packer)
		} else {
			b, err = p.loadOwn(spec)
		}
		if err != nil {
			return err
		}
		p.buffers = append(p.buffers, b)
	}
	return nil
}

func (p *Program) loadWeight(
	spec compile.Buffer, fresh pool[compile.PackingKey, buffer], packer *compile.Packer,
) (buffer, error) {
	key := spec.Weight.Key()
	entry := p.cache.weights[key]
	if entry == nil {
		entry = fresh[key]
	}
	if entry == nil {
		driver := p.cache.device.driver
		b, err := driver.newBuffer(spec.Bytes(), forStorage)
		if err != nil {
			return nil, err
		}
		entry = &pooled[buffer]{resource: b}
		fresh[key] = entry
		write := func(offset int, chunk []byte) error { return driver.write(b, offset, chunk) }
		if err := packer.Stream(spec.Weight, write); err != nil {
			return nil, err
		}
		// Until a submit, the driver holds a second copy of all that was written.
		if err := driver.submit(nil, nil); err != nil {
			return nil, err
		}
	}
	p.borrow(&entry.usage)
	return entry.resource, nil
}

func (p *Program) loadOwn(spec compile.Buffer) (buffer, error) {
	driver, use, contents := p.cache.device.driver, forStorage, bytesOf(interp.Convert[float32](spec.Data))
	if spec.Uniform != nil {
		use, contents = forUniforms, bytesOf(spec.Uniform)
	}
	b, err := driver.newBuffer(spec.Bytes(), use)
	if err != nil {
		return b, err
	}
	p.owned = append(p.owned, b)
	if len(contents) > 0 {
		err = driver.write(b, 0, contents)
	}
	return b, err
}

func (p *Program) bind(dispatches []compile.Dispatch, pipelines []pipeline) ([]command, error) {
	commands := make([]command, len(dispatches))
	for i, dispatch := range dispatches {
		buffers := make([]buffer, len(dispatch.Buffers))
		for slot, id := range dispatch.Buffers {
			buffers[slot] = p.buffers[id]
		}
		group, err := p.cache.device.driver.bind(pipelines[dispatch.Shader], buffers)
		if err != nil {
			return nil, err
		}
		p.owned = append(p.owned, group)
		commands[i] = command{pipelines[dispatch.Shader], group, dispatch.Workgroups, dispatch.ScratchBytes, dispatch.Time()}
	}
	return commands, nil
}

// bytesOf views numbers as bytes. WebGPU and WebAssembly are little-endian, as is every supported host.
func bytesOf[T float32 | uint32](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), 4*len(data))
}
