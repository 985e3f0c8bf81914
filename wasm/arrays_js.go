package main

import (
	"fmt"
	"image"
	"math"
	"syscall/js"

	"github.com/fmps/fmps/internal/jsdata"
	"github.com/fmps/fmps/pkg/fmps"
)

// fromPixels reads an ImageData, or a Tensor that should have so many channels.
func fromPixels(pixels js.Value, channels int, config fmps.Config) (image.Image, error) {
	if pixels.InstanceOf(js.Global().Get("ImageData")) {
		return fromImageData(pixels), nil
	}
	a := &fmps.Array{Shape: [3]int{1, 1, 1}, Values: jsdata.Floats(pixels.Get("data"))}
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
		list[i] = jsdata.Float32Array(sample.Array().Values)
	}
	return list
}
