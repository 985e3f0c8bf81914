package main

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"syscall/js"

	"github.com/fmps/fmps/pkg/fmps"
)

// fromPixels reads an ImageData, or a Tensor that should have so many channels.
func fromPixels(pixels js.Value, channels int, config fmps.Config) (image.Image, error) {
	if pixels.InstanceOf(js.Global().Get("ImageData")) {
		return fromImageData(pixels), nil
	}
	data := pixels.Get("data")
	a := &fmps.Array{Shape: [3]int{1, 1, 1}, Values: make([]float32, data.Length())}
	raw := make([]byte, 4*len(a.Values))
	js.CopyBytesToGo(raw, bytesOf(data))
	if _, err := binary.Decode(raw, binary.LittleEndian, a.Values); err != nil {
		return nil, err
	}

	shape := pixels.Get("shape")
	if shape.IsUndefined() {
		scale := math.Sqrt(float64(len(a.Values)) / float64(channels*config.Shape[1]*config.Shape[2]))
		a.Shape = [3]int{channels, int(math.Round(scale * float64(config.Shape[1]))), int(math.Round(scale * float64(config.Shape[2])))}
		if a.Shape[0]*a.Shape[1]*a.Shape[2] != len(a.Values) {
			return nil, fmt.Errorf("%d numbers are not %d channels in the model's proportions; pass {data, shape}", len(a.Values), channels)
		}
		return a, nil
	}
	if shape.Length() != 2 && shape.Length() != 3 {
		return nil, fmt.Errorf("a shape must be [channels, rows, columns] or [rows, columns], but has %d axes", shape.Length())
	}
	for i := range shape.Length() {
		a.Shape[3-shape.Length()+i] = shape.Index(i).Int()
	}
	return a, nil
}

func toFloat32Arrays(samples []fmps.Sample) []any {
	list := make([]any, len(samples))
	for i, sample := range samples {
		values := sample.Array().Values
		raw, _ := binary.Append(nil, binary.LittleEndian, values) // It cannot fail on a slice of floats.
		array := js.Global().Get("Float32Array").New(len(values))
		js.CopyBytesToJS(bytesOf(array), raw)
		list[i] = array
	}
	return list
}

func bytesOf(array js.Value) js.Value {
	return js.Global().Get("Uint8Array").New(array.Get("buffer"), array.Get("byteOffset"), array.Get("byteLength"))
}
