// Command wasm is the bridge between the site's worker and package fmps. It sets the global
// fmpsEngine, whose type is Engine in site/src/worker/engine.ts.
package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"syscall/js"

	"github.com/fmps/fmps/internal/web/promise"
	"github.com/fmps/fmps/pkg/fmps"
)

type object = map[string]any

func main() {
	debug.SetMemoryLimit(2 << 30) // A wasm has 4 GiB, and the collector would let a heap of 2 double.
	e := engine{models: map[int]*fmps.Model{}}
	js.Global().Set("fmpsEngine", object{
		"load":     method("model", e.load),
		"sample":   method("input", e.sample),
		"train":    method("input", e.train),
		"velocity": method("input", e.velocity),
		"dispose":  method("input", e.dispose),
		"hole":     method("input", hole),
		"files":    method("model", files),
		"convert":  method("input", convert),
		"zip":      method("input", archive),
		"save":     method("input", save),
		"animate":  method("input", animate),
	})
	select {}
}

// A handler serves one call. Its context is cancelled by the call's AbortSignal.
type handler func(ctx context.Context, call js.Value) (any, error)

// callKey finds the call in its context.
type callKey struct{}

// notify tells the caller what the user should know, if the call has a listener for that.
func notify(ctx context.Context, notice string) {
	if call, _ := ctx.Value(callKey{}).(js.Value); call.Get("onNotice").Truthy() {
		call.Call("onNotice", notice)
	}
}

// method makes a handler an async function. It rejects with {code, message}, where blame is the
// code for any error that is not the GPU's.
func method(blame string, handle handler) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		return promise.Go(func() (any, error) {
			result, err := serve(args[0], handle)
			if err != nil {
				return nil, failure{err, codeOf(err, blame)}
			}
			return result, nil
		})
	})
}

type failure struct {
	error
	code string
}

func (f failure) JSValue() any { return object{"code": f.code, "message": f.Error()} }

var errInternal = errors.New("internal error")

func serve(call js.Value, handle handler) (_ any, err error) {
	defer func() {
		if cause := recover(); cause != nil { // It would end every other call too.
			err = fmt.Errorf("%w: %v", errInternal, cause)
		}
	}()
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), callKey{}, call))
	defer cancel()
	onAbort := js.FuncOf(func(js.Value, []js.Value) any { cancel(); return nil })
	defer onAbort.Release()
	signal := call.Get("signal")
	signal.Call("addEventListener", "abort", onAbort)
	defer signal.Call("removeEventListener", "abort", onAbort)
	if signal.Get("aborted").Bool() {
		cancel()
	}
	return handle(ctx, call)
}

func codeOf(err error, blame string) string {
	switch {
	case errors.Is(err, fmps.ErrNoAdapter):
		return "no-webgpu"
	case errors.Is(err, fmps.ErrDeviceLost):
		return "device-lost"
	case errors.Is(err, fmps.ErrGPU):
		return "gpu"
	case errors.Is(err, errInternal):
		return "worker"
	default:
		return blame
	}
}
