//go:build !js

package device

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/fmps/fmps/internal/compile"
)

const (
	storageUsage = wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst
	uniformUsage = wgpu.BufferUsageUniform | wgpu.BufferUsageCopyDst
	stagingUsage = wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst
)

type (
	driver struct {
		device *wgpu.Device
		queue  *wgpu.Queue
	}
	buffer    struct{ *wgpu.Buffer }
	pipeline  struct{ *wgpu.ComputePipeline }
	bindGroup struct{ *wgpu.BindGroup }
)

func (b buffer) release()    { b.Release() }
func (p pipeline) release()  { p.Release() }
func (g bindGroup) release() { g.Release() }

func open(context.Context) (*Device, error) {
	wgpu.SetLogLevel(wgpu.LogLevelOff) // What matters comes back as an error.
	// Left to itself, wgpu falls back to OpenGL, where these kernels are untested.
	instance := newInstance(wgpu.InstanceBackendPrimary)
	defer instance.Release()
	adapter, err := instance.RequestAdapter(
		&wgpu.RequestAdapterOptions{PowerPreference: wgpu.PowerPreferenceHighPerformance},
	)
	if err != nil {
		return nil, fmt.Errorf("%w: no Vulkan, Metal or Direct3D 12 adapter was found; install your GPU's driver, "+
			"or Mesa's Vulkan drivers (mesa-vulkan-drivers) to run on the CPU", ErrNoAdapter)
	}
	defer adapter.Release()

	info := adapter.GetInfo()
	name := info.DriverDescription // The binding's Name holds the device's number.
	offered, limits := adapter.GetLimits().Limits, wgpu.DefaultLimits()
	limits.MaxBufferSize = offered.MaxBufferSize
	limits.MaxStorageBufferBindingSize = offered.MaxStorageBufferBindingSize
	limits.MaxStorageBuffersPerShaderStage = min(offered.MaxStorageBuffersPerShaderStage, mostStorageBuffers)
	device, err := adapter.RequestDevice(&wgpu.DeviceDescriptor{RequiredLimits: &wgpu.RequiredLimits{Limits: limits}})
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrNoAdapter, name, err)
	}
	target := compile.Target{
		Software:       info.AdapterType == wgpu.AdapterTypeCPU,
		StorageBuffers: int(limits.MaxStorageBuffersPerShaderStage),
		BufferBytes:    int(min(limits.MaxBufferSize, limits.MaxStorageBufferBindingSize)),
	}
	if os.Getenv("FMPS_DUMP") != "" {
		target.Observer = compile.Dump{Writer: os.Stderr}
	}
	return &Device{Adapter: name, Target: target, driver: &driver{device, device.GetQueue()}}, nil
}

// lost is always nil: wgpu has no working way to report a lost device, and ends the process instead.
func (*driver) lost() error { return nil }

func (d *driver) checked(calls func() error) verdict {
	err := catchOutOfMemory(d.device, calls)
	return func(context.Context) error { return err }
}

// compile starts nothing: wgpu reports errors on one stack for the whole device, so it takes a shader at a time.
func (d *Device) compile(sources []string) compilation {
	return func(ctx context.Context) ([]pipeline, error) { return d.compileInTurn(ctx, sources) }
}

func (d *Device) compileInTurn(ctx context.Context, sources []string) ([]pipeline, error) {
	var pipelines []pipeline
	for _, source := range sources {
		if err := ctx.Err(); err != nil {
			return pipelines, err
		}
		err := d.do(func() error {
			device := d.driver.device
			module, err := device.CreateShaderModule(
				&wgpu.ShaderModuleDescriptor{WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source}},
			)
			if err != nil {
				return failure(err)
			}
			defer module.Release()
			stage := wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"}
			p, err := device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{Compute: stage})
			if err == nil {
				pipelines = append(pipelines, pipeline{p})
			}
			return failure(err)
		})(ctx)
		if err != nil {
			return pipelines, err
		}
	}
	return pipelines, nil
}

func (d *driver) newBuffer(bytes int, usage wgpu.BufferUsage) (buffer, error) {
	b, err := d.device.CreateBuffer(&wgpu.BufferDescriptor{Size: uint64(bytes), Usage: usage})
	return buffer{b}, failure(err)
}

func (d *driver) write(b buffer, offset int, data []byte) error {
	return failure(d.queue.WriteBuffer(b.Buffer, uint64(offset), data))
}

func (d *driver) bind(p pipeline, buffers []buffer) (bindGroup, error) {
	layout := p.GetBindGroupLayout(0)
	defer layout.Release()
	entries := make([]wgpu.BindGroupEntry, len(buffers))
	for i, b := range buffers {
		entries[i] = wgpu.BindGroupEntry{Binding: uint32(i), Buffer: b.Buffer, Size: wgpu.WholeSize}
	}
	group, err := d.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: layout, Entries: entries})
	return bindGroup{group}, failure(err)
}

func (d *driver) submit(commands []command, transfers []transfer) error {
	encoder, err := d.device.CreateCommandEncoder(nil)
	if err != nil {
		return failure(err)
	}
	defer encoder.Release()
	pass := encoder.BeginComputePass(nil)
	for _, c := range commands {
		pass.SetPipeline(c.pipeline.ComputePipeline)
		pass.SetBindGroup(0, c.bindings.BindGroup, nil)
		pass.DispatchWorkgroups(uint32(c.workgroups), 1, 1)
	}
	err = pass.End()
	pass.Release()
	for _, t := range transfers {
		err = errors.Join(err, encoder.CopyBufferToBuffer(t.from.Buffer, 0, t.to.Buffer, uint64(t.offset), uint64(t.bytes)))
	}
	// Submitting invalid commands would end the process, so every error must stop here.
	if err != nil {
		return failure(err)
	}
	encoded, err := encoder.Finish(nil)
	if err != nil {
		return failure(err)
	}
	defer encoded.Release()
	d.queue.Submit(encoded)
	return nil
}

// read waits for a mapping, and copies its bytes. It polls, because wgpu's own wait gives up after
// five seconds and then hands out stale data.
func (d *Device) read(ctx context.Context, m *mapping, into []byte) error {
	for start := time.Now(); ; {
		var done bool
		err := d.do(func() (err error) {
			d.driver.device.Poll(false, nil)
			if done, err = m.done(); done && err == nil {
				copy(into, m.GetMappedRange(0, uint(len(into))))
			}
			return err
		})(ctx)
		if done || err != nil {
			return err
		}
		// A timer sleeps for a millisecond at least, in which a GPU can take several steps.
		if !d.Target.Software && time.Since(start) < 4*time.Millisecond {
			runtime.Gosched()
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
		}
	}
}
