// Package jsdata copies numbers between Go and JavaScript.
package jsdata

import (
	"syscall/js"
	"unsafe"
)

// Floats copies a Float32Array.
func Floats(array js.Value) []float32 {
	numbers := make([]float32, array.Length())
	js.CopyBytesToGo(goBytes(numbers), jsBytes(array))
	return numbers
}

// Float32Array copies numbers to a new one.
func Float32Array(numbers []float32) js.Value {
	array := js.Global().Get("Float32Array").New(len(numbers))
	js.CopyBytesToJS(jsBytes(array), goBytes(numbers))
	return array
}

func goBytes(numbers []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 4*len(numbers))
}

func jsBytes(array js.Value) js.Value {
	return js.Global().Get("Uint8Array").New(array.Get("buffer"), array.Get("byteOffset"), array.Get("byteLength"))
}
