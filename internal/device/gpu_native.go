//go:build !js && cgo

package device

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/fmps/fmps/internal/compile"
)

var usages = map[purpose]wgpu.BufferUsage{
	forStorage:  wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst,
	forUniforms: wgpu.BufferUsageUniform | wgpu.BufferUsageCopyDst,
	forStaging:  wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst,
}

type (
	gpuDriver struct {
		device *wgpu.Device
		queue  *wgpu.Queue
	}
	gpuBuffer    struct{ *wgpu.Buffer }
	gpuPipeline  struct{ *wgpu.ComputePipeline }
	gpuBindGroup struct{ *wgpu.BindGroup }
)

func (b gpuBuffer) release()    { b.Release() }
func (p gpuPipeline) release()  { p.Release() }
func (g gpuBindGroup) release() { g.Release() }

func openGPU(context.Context) (*Device, error) {
	wgpu.SetLogLevel(wgpu.LogLevelOff) // What matters comes back as an error.
	// Left to itself, wgpu falls back to OpenGL, where these kernels are untested.
	instance := newInstance(wgpu.InstanceBackendPrimary)
	defer instance.Release()
	adapter, err := instance.RequestAdapter(
		&wgpu.RequestAdapterOptions{PowerPreference: wgpu.PowerPreferenceHighPerformance},
	)
	if err != nil {
		return nil, fmt.Errorf("%w: no Vulkan, Metal or Direct3D 12 adapter was found; "+
			"install your GPU's driver, or use the CPU", ErrNoAdapter)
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
		Observer:       observer(),
	}
	return &Device{Kind: GPU, Adapter: name, Target: target, driver: &gpuDriver{device, device.GetQueue()}}, nil
}

// lost is always nil: wgpu has no working way to report a lost device, and ends the process instead.
func (*gpuDriver) lost() error { return nil }

func (*gpuDriver) pause() {}

func (d *gpuDriver) checked(calls func() error) verdict {
	err := catchOutOfMemory(d.device, calls)
	return func(context.Context) error { return err }
}

// compile starts nothing: wgpu reports errors on one stack for the whole device, so it takes a shader at a time.
func (d *gpuDriver) compile(device *Device, sources []string) compilation {
	return device.compileInTurn(sources, func(source string) (compiled pipeline, err error) {
		err = catchOutOfMemory(d.device, func() error {
			code := &wgpu.ShaderModuleWGSLDescriptor{Code: source}
			module, err := d.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{WGSLDescriptor: code})
			if err != nil {
				return failure(err)
			}
			defer module.Release()
			stage := wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: "main"}
			p, err := d.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{Compute: stage})
			compiled = gpuPipeline{p}
			return failure(err)
		})
		return compiled, err
	})
}

func (d *gpuDriver) newBuffer(bytes int, use purpose) (buffer, error) {
	b, err := d.device.CreateBuffer(&wgpu.BufferDescriptor{Size: uint64(bytes), Usage: usages[use]})
	return gpuBuffer{b}, failure(err)
}

func (d *gpuDriver) write(b buffer, offset int, data []byte) error {
	return failure(d.queue.WriteBuffer(b.(gpuBuffer).Buffer, uint64(offset), data))
}

func (d *gpuDriver) bind(p pipeline, buffers []buffer) (bindGroup, error) {
	layout := p.(gpuPipeline).GetBindGroupLayout(0)
	defer layout.Release()
	entries := make([]wgpu.BindGroupEntry, len(buffers))
	for i, b := range buffers {
		entries[i] = wgpu.BindGroupEntry{Binding: uint32(i), Buffer: b.(gpuBuffer).Buffer, Size: wgpu.WholeSize}
	}
	group, err := d.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: layout, Entries: entries})
	return gpuBindGroup{group}, failure(err)
}

func (d *gpuDriver) submit(commands []command, transfers []transfer) error {
	encoder, err := d.device.CreateCommandEncoder(nil)
	if err != nil {
		return failure(err)
	}
	defer encoder.Release()
	pass := encoder.BeginComputePass(nil)
	for _, c := range commands {
		pass.SetPipeline(c.pipeline.(gpuPipeline).ComputePipeline)
		pass.SetBindGroup(0, c.bindings.(gpuBindGroup).BindGroup, nil)
		pass.DispatchWorkgroups(uint32(c.workgroups), 1, 1)
	}
	err = pass.End()
	pass.Release()
	for _, t := range transfers {
		from, to := t.from.(gpuBuffer).Buffer, t.to.(gpuBuffer).Buffer
		err = errors.Join(err, encoder.CopyBufferToBuffer(from, 0, to, uint64(t.offset), uint64(t.bytes)))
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
func (d *gpuDriver) read(ctx context.Context, device *Device, staging mapping, into []byte) error {
	m := staging.(*gpuMapping)
	for start := time.Now(); ; {
		var done bool
		err := device.do(func() (err error) {
			d.device.Poll(false, nil)
			if done, err = m.done(); done && err == nil {
				copy(into, m.GetMappedRange(0, uint(len(into))))
			}
			return err
		})(ctx)
		if done || err != nil {
			return err
		}
		// A timer sleeps for a millisecond at least, in which a GPU can take several steps.
		if !device.Target.Software && time.Since(start) < 4*time.Millisecond {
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
