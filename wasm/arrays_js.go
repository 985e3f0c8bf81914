package main

import (
	"fmt"
	"math"
	"syscall/js"

	"github.com/fmps/fmps/internal/web/jsdata"
	"github.com/fmps/fmps/pkg/fmps"
)

// fromTensor reads a Tensor that should have so many channels.
func fromTensor(pixels js.Value, channels int, config fmps.Config) (*fmps.Array, error) {
	if pixels.Get("data").Length() > 3*fmps.MaxPixels {
		return nil, fmt.Errorf("an array is over the limit of %d numbers", 3*fmps.MaxPixels)
	}
	a := &fmps.Array{Values: jsdata.Floats(pixels.Get("data"))}
	shape, own := pixels.Get("shape"), config.PictureShape()
	if shape.IsUndefined() {
		scale := math.Sqrt(float64(len(a.Values)) / float64(channels*own[1]*own[2]))
		a.Shape = [3]int{channels, int(math.Round(scale * float64(own[1]))), int(math.Round(scale * float64(own[2])))}
		if a.Shape[0]*a.Shape[1]*a.Shape[2] != len(a.Values) {
			return nil, fmt.Errorf("%d numbers are not %d channels in the model's proportions; pass {data, shape}",
				len(a.Values), channels)
		}
		return a, nil
	}
	sizes := make([]int, shape.Length())
	for i := range sizes {
		sizes[i] = shape.Index(i).Int()
	}
	return fmps.NewArray(a.Values, sizes...), nil
}

func toFloat32Arrays(samples []fmps.Sample) []any {
	list := make([]any, len(samples))
	for i, sample := range samples {
		list[i] = jsdata.Float32Array(sample.Array().Values)
	}
	return list
}

func toBytes(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
