// Package promise lets a goroutine wait for JavaScript. Never wait inside a js.FuncOf callback:
// that blocks the event loop on which the promise would settle.
package promise

import (
	"context"
	"errors"
	"syscall/js"
)

// Result waits for a promise to settle. It may be called once.
type Result func(ctx context.Context) (js.Value, error)

// Watch starts to listen to a promise, so that its rejection is handled even if nobody waits.
func Watch(promise js.Value) Result {
	settled := make(chan js.Value, 1)
	var listener js.Func
	listener = js.FuncOf(func(_ js.Value, args []js.Value) any {
		listener.Release()
		settled <- args[0].Index(0)
		return nil
	})
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", listener)
	return func(ctx context.Context) (js.Value, error) {
		select {
		case <-ctx.Done():
			return js.Value{}, ctx.Err()
		case outcome := <-settled:
			if outcome.Get("status").String() == "rejected" {
				return js.Value{}, Error(outcome.Get("reason"))
			}
			return outcome.Get("value"), nil
		}
	}
}

// Go returns a promise of what a function returns. It runs on a goroutine, so it may wait. An
// error rejects with what its JSValue method returns, if it has one, and otherwise as an Error.
func Go(work func() (any, error)) js.Value {
	settle := js.Global().Get("Promise").Call("withResolvers")
	go func() {
		result, err := work()
		if custom, ok := err.(interface{ JSValue() any }); ok {
			settle.Call("reject", custom.JSValue())
		} else if err != nil {
			settle.Call("reject", js.Global().Get("Error").New(err.Error()))
		} else {
			settle.Call("resolve", result)
		}
	}()
	return settle.Get("promise")
}

// Await waits for a promise to settle.
func Await(ctx context.Context, promise js.Value) (js.Value, error) { return Watch(promise)(ctx) }

// Error turns whatever JavaScript threw into an error.
func Error(thrown js.Value) error {
	if thrown.Type() == js.TypeObject && thrown.Get("message").Truthy() {
		thrown = thrown.Get("message")
	}
	return errors.New(js.Global().Call("String", thrown).String())
}

// Catch turns a JavaScript exception into the error *err. It must be deferred. Other panics continue.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case js.Error:
		*err = Error(cause.Value)
	default:
		panic(cause)
	}
}
