package fmps

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Array is a picture as numbers, with any number of channels. It is an [image.Image], so it can
// stand wherever a picture does, and is then neither clamped nor rounded.
type Array struct {
	Shape  [3]int    // channels, rows, columns
	Values []float32 // in that order
	// Range has the values of black and white. Where it is zero, an input is taken to be in the model's.
	Range [2]float64
	// Display lists the channels to show: one as grey, two as the magnitude of a complex number, or
	// three as red, green and blue. By default those are the first ones.
	Display []int
}

// ArrayOf returns a picture's numbers in a range: red, green and blue for three channels, and
// brightness for one. An [*Array] keeps its numbers, unless its range is another.
func ArrayOf(picture image.Image, channels int, valueRange [2]float64) (*Array, error) {
	if a, ok := picture.(*Array); ok {
		if a.Shape[0] != channels {
			return nil, fmt.Errorf("the array has %d channels, but %d are needed", a.Shape[0], channels)
		}
		converted := &Array{Shape: a.Shape, Values: slices.Clone(a.Values), Range: valueRange}
		if a.Range != valueRange && a.Range != [2]float64{} {
			for i, x := range a.Values {
				converted.Values[i] = float32(lerp(valueRange[0], valueRange[1], a.fraction(x)))
			}
		}
		return converted, nil
	}
	if channels != 1 && channels != 3 {
		return nil, fmt.Errorf("a picture cannot give %d channels; pass an array", channels)
	}
	size := picture.Bounds().Size()
	a := &Array{Shape: [3]int{channels, size.Y, size.X}, Values: make([]float32, channels*size.Y*size.X), Range: valueRange}
	for i, p := range pixelsOf(picture) {
		levels := []float64{float64(p.R), float64(p.G), float64(p.B)}
		if channels == 1 {
			levels = []float64{luma(levels[0], levels[1], levels[2])}
		}
		for c, level := range levels {
			a.Values[c*size.Y*size.X+i] = float32(lerp(valueRange[0], valueRange[1], level/math.MaxUint16))
		}
	}
	return a, nil
}

// Value returns the array as a constant of shape [1, channels, rows, columns].
func (a *Array) Value() graph.Value {
	return graph.Const(a.Values, 1, a.Shape[0], a.Shape[1], a.Shape[2])
}

func (a *Array) at(channel, y, x int) *float32 {
	return &a.Values[(channel*a.Shape[1]+y)*a.Shape[2]+x]
}

// ColorModel implements [image.Image].
func (a *Array) ColorModel() color.Model { return color.NRGBAModel }

// Bounds implements [image.Image].
func (a *Array) Bounds() image.Rectangle { return image.Rect(0, 0, a.Shape[2], a.Shape[1]) }

// At implements [image.Image].
func (a *Array) At(x, y int) color.Color {
	if !image.Pt(x, y).In(a.Bounds()) {
		return color.NRGBA{}
	}
	shown := a.Display
	if len(shown) == 0 {
		shown = []int{0, 1, 2}[:min(a.Shape[0], 3)]
	}
	level := func(i int) uint8 {
		fraction := a.fraction(*a.at(shown[i%len(shown)], y, x))
		if len(shown) == 2 {
			fraction = math.Hypot(float64(*a.at(shown[0], y, x)), float64(*a.at(shown[1], y, x))) / max(-a.Range[0], a.Range[1])
		}
		return uint8(math.Round(255 * min(max(fraction, 0), 1)))
	}
	return color.NRGBA{level(0), level(1), level(2), 255}
}

// fraction returns where a value lies, from black at 0 to white at 1.
func (a *Array) fraction(value float32) float64 {
	return (float64(value) - a.Range[0]) / (a.Range[1] - a.Range[0])
}
