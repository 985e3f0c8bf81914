package device

// The browser's WebGPU is called directly. The binding's js side drops errors and limits, and
// lacks asynchronous pipelines, so there would be little left of it to use.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall/js"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/web/promise"
)

// usages are sums of the GPUBufferUsage flags.
var usages = map[purpose]int{
	forStorage:  0x80 | 0x04 | 0x08, // STORAGE, COPY_SRC, COPY_DST
	forUniforms: 0x40 | 0x08,        // UNIFORM, COPY_DST
	forStaging:  0x01 | 0x08,        // MAP_READ, COPY_DST
}

const mapRead = 0x01 // GPUMapMode.READ

type (
	gpuDriver struct {
		device, queue js.Value
		loss          error // set once the device is lost
	}
	gpuBuffer    struct{ js.Value }
	gpuPipeline  struct{ js.Value }
	gpuBindGroup struct{ js.Value }
	object       = map[string]any
)

func (b gpuBuffer) release()  { b.Call("destroy") }
func (gpuPipeline) release()  {}
func (gpuBindGroup) release() {}

func openGPU(ctx context.Context) (*Device, error) {
	adapter, err := requestAdapter(ctx)
	if err != nil {
		return nil, err
	}
	name, software := describe(adapter.Get("info"))
	offered := adapter.Get("limits")
	target := compile.Target{
		Software:       software,
		SwiftShader:    strings.Contains(strings.ToLower(name), "swiftshader"),
		StorageBuffers: min(offered.Get("maxStorageBuffersPerShaderStage").Int(), mostStorageBuffers),
		BufferBytes:    min(offered.Get("maxBufferSize").Int(), offered.Get("maxStorageBufferBindingSize").Int()),
	}
	device, err := promise.Await(ctx, adapter.Call("requestDevice", object{"requiredLimits": object{
		"maxStorageBuffersPerShaderStage": target.StorageBuffers,
		"maxBufferSize":                   target.BufferBytes,
		"maxStorageBufferBindingSize":     target.BufferBytes,
	}}))
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrNoAdapter, name, err)
	}

	d := &gpuDriver{device: device, queue: device.Get("queue")}
	go func() {
		info, _ := promise.Await(context.WithoutCancel(ctx), device.Get("lost")) // It never rejects.
		d.loss = fmt.Errorf("%w (%w); try again", ErrLost, promise.Error(info))
	}()
	return &Device{Kind: GPU, Adapter: name, Target: target, driver: d}, nil
}

func requestAdapter(ctx context.Context) (js.Value, error) {
	gpu := js.Global().Get("navigator").Get("gpu")
	if !gpu.Truthy() {
		return js.Value{}, fmt.Errorf("%w in this worker", ErrNoAdapter)
	}
	adapter, err := promise.Await(ctx, gpu.Call("requestAdapter", object{"powerPreference": "high-performance"}))
	if err == nil && !adapter.Truthy() {
		err = fmt.Errorf("%w: the browser offers no GPU adapter", ErrNoAdapter)
	}
	return adapter, err
}

// describe reads a GPUAdapterInfo, which older browsers lack.
func describe(info js.Value) (name string, software bool) {
	if !info.Truthy() {
		return "unnamed adapter", false
	}
	var words []string
	for _, key := range []string{"vendor", "architecture", "description"} {
		if word := info.Get(key); word.Truthy() {
			words = append(words, word.String())
		}
	}
	name = strings.Join(words, " ")
	return name, info.Get("isFallbackAdapter").Truthy() || slices.ContainsFunc([]string{"swiftshader", "llvmpipe"},
		func(known string) bool { return strings.Contains(strings.ToLower(name), known) })
}

func (d *gpuDriver) lost() error { return d.loss }

// pause does nothing, since the browser compiles and uploads in the background.
func (*gpuDriver) pause() {}

// await waits for the GPU. When the device is lost, that is the error, whatever the promise says.
func (d *gpuDriver) await(ctx context.Context, result promise.Result) (js.Value, error) {
	value, err := result(ctx)
	if err != nil && ctx.Err() == nil {
		// A pending call is rejected just before the loss itself is announced.
		_, _ = promise.Await(ctx,
			js.Global().Get("Promise").Call("race", []any{d.device.Get("lost"), d.queue.Call("onSubmittedWorkDone")}))
		err = failure(err)
	}
	if lost := d.lost(); lost != nil {
		return js.Value{}, lost
	}
	return value, err
}

func (d *gpuDriver) checked(calls func() error) verdict {
	// Running out of memory also makes later calls invalid, so it is popped and reported first.
	filters := []string{"validation", "internal", "out-of-memory"}
	for _, filter := range filters {
		d.device.Call("pushErrorScope", filter)
	}
	var thrown, err error
	func() {
		defer promise.Catch(&thrown)
		err = calls()
	}()
	var scopes []any
	for range filters {
		scopes = append(scopes, d.device.Call("popErrorScope"))
	}
	popped := promise.Watch(js.Global().Get("Promise").Call("all", scopes))
	return func(ctx context.Context) error {
		if err != nil || thrown != nil {
			return errors.Join(err, failure(thrown))
		}
		caught, err := d.await(ctx, popped)
		for i := 0; err == nil && i < len(filters); i++ {
			if caught.Index(i).Truthy() {
				err = failure(promise.Error(caught.Index(i)))
			}
		}
		return err
	}
}

// compile has the browser start on all the shaders at once, on its own threads.
func (d *gpuDriver) compile(device *Device, sources []string) compilation {
	var results []promise.Result
	started := device.do(func() error {
		for _, source := range sources {
			stage := object{"module": d.device.Call("createShaderModule", object{"code": source}), "entryPoint": "main"}
			results = append(results,
				promise.Watch(d.device.Call("createComputePipelineAsync", object{"layout": "auto", "compute": stage})))
		}
		return nil
	})
	return func(ctx context.Context) ([]pipeline, error) {
		var pipelines []pipeline
		err := started(ctx)
		for i := 0; err == nil && i < len(results); i++ {
			var p js.Value
			if p, err = d.await(ctx, results[i]); err == nil {
				pipelines = append(pipelines, gpuPipeline{p})
			}
		}
		return pipelines, err
	}
}

func (d *gpuDriver) newBuffer(bytes int, use purpose) (buffer, error) {
	return gpuBuffer{d.device.Call("createBuffer", object{"size": bytes, "usage": usages[use]})}, nil
}

func (d *gpuDriver) write(b buffer, offset int, data []byte) error {
	// A view of the wasm's memory would be detached whenever Go's heap grew, so the bytes are copied.
	d.queue.Call("writeBuffer", b.(gpuBuffer).Value, offset, toBytes(data))
	return nil
}

func (d *gpuDriver) bind(p pipeline, buffers []buffer) (bindGroup, error) {
	entries := make([]any, len(buffers))
	for i, b := range buffers {
		entries[i] = object{"binding": i, "resource": object{"buffer": b.(gpuBuffer).Value}}
	}
	return gpuBindGroup{d.device.Call("createBindGroup",
		object{"layout": p.(gpuPipeline).Call("getBindGroupLayout", 0), "entries": entries})}, nil
}

func (d *gpuDriver) submit(commands []command, transfers []transfer) error {
	encoder := d.device.Call("createCommandEncoder")
	pass := encoder.Call("beginComputePass")
	// Call would decode a method's name each time, which takes longer than the method.
	bound := func(method string) js.Value { return pass.Get(method).Call("bind", pass) }
	setPipeline, setBindGroup, dispatch := bound("setPipeline"), bound("setBindGroup"), bound("dispatchWorkgroups")
	for _, c := range commands {
		setPipeline.Invoke(c.pipeline.(gpuPipeline).Value)
		setBindGroup.Invoke(0, c.bindings.(gpuBindGroup).Value)
		dispatch.Invoke(c.workgroups)
	}
	pass.Call("end")
	for _, t := range transfers {
		encoder.Call("copyBufferToBuffer", t.from.(gpuBuffer).Value, 0, t.to.(gpuBuffer).Value, t.offset, t.bytes)
	}
	d.queue.Call("submit", []any{encoder.Call("finish")})
	return nil
}

type gpuMapping struct {
	gpuBuffer
	mapped promise.Result
}

func (*gpuDriver) startMapping(staging buffer, bytes int) mapping {
	b := staging.(gpuBuffer)
	return gpuMapping{b, promise.Watch(b.Call("mapAsync", mapRead, 0, bytes))}
}

// read waits for a mapping, and copies its bytes.
func (d *gpuDriver) read(ctx context.Context, _ *Device, staging mapping, into []byte) error {
	m := staging.(gpuMapping)
	if _, err := d.await(ctx, m.mapped); err != nil {
		return err
	}
	// Destroying a device unmaps its buffers at once, before the loss is announced.
	_, err := d.await(ctx, func(context.Context) (_ js.Value, err error) {
		defer promise.Catch(&err)
		js.CopyBytesToGo(into, js.Global().Get("Uint8Array").New(m.Call("getMappedRange")))
		return js.Value{}, nil
	})
	return err
}
