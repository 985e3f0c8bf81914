// Command wasm runs any ONNX network, or its gradient, for the benchmark. It sets the global
// openNetwork, whose type is in bench/src/engine-fmps.ts.
package main

import (
	"context"
	"syscall/js"
	"testing/fstest"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/web/jsdata"
	"github.com/fmps/fmps/internal/web/promise"
	"github.com/fmps/fmps/pkg/graph"
)

func main() {
	js.Global().Set("openNetwork", js.FuncOf(func(_ js.Value, args []js.Value) any {
		return promise.Go(func() (any, error) {
			return open(context.Background(), args[0], args[1], args[2].Bool(), device.Kind(args[3].String()))
		})
	}))
	select {}
}

func open(ctx context.Context, files, inputs js.Value, gradient bool, kind device.Kind) (_ js.Func, err error) {
	defer graph.Catch(&err)
	device, err := device.Shared(ctx, kind)
	if err != nil {
		return js.Func{}, err
	}
	folder, names := fstest.MapFS{}, js.Global().Get("Object").Call("keys", files)
	for i := range names.Length() {
		name := names.Index(i).String()
		folder[name] = &fstest.MapFile{Data: make([]byte, files.Get(name).Length())}
		js.CopyBytesToGo(folder[name].Data, files.Get(name))
	}
	network, err := onnx.Open(folder, "model.onnx")
	if err != nil {
		return js.Func{}, err
	}
	values, run := describe(inputs)
	outputs, err := network.Apply(nil, values...)
	if err != nil {
		return js.Func{}, err
	}
	if gradient {
		outputs[0] = graph.Grad(outputs[0].Norm(), values[0])
	}
	plan, err := compile.Compile(outputs, device.Target)
	if err != nil {
		return js.Func{}, err
	}
	program, err := device.NewCache().Load(ctx, plan)
	if err != nil {
		return js.Func{}, err
	}
	return js.FuncOf(func(js.Value, []js.Value) any {
		return promise.Go(func() (any, error) {
			results, err := program.Start(run).Wait(ctx)
			if err != nil {
				return nil, err
			}
			return jsdata.Float32Array(results[0]), nil
		})
	}), nil
}

func describe(inputs js.Value) ([]graph.Value, device.Request) {
	values, run := make([]graph.Value, inputs.Length()), device.Request{Inputs: map[string][]float32{}, Read: []int{0}}
	for i := range values {
		input := inputs.Index(i)
		name, shape := input.Get("name").String(), make([]int, input.Get("shape").Length())
		for axis := range shape {
			shape[axis] = input.Get("shape").Index(axis).Int()
		}
		values[i], run.Inputs[name] = graph.Input(name, shape...), jsdata.Floats(input.Get("data"))
	}
	return values, run
}
