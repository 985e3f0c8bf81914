package fmps

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster"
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

	axes  []int // the shape before [NewArray] folded it
	whole bool  // whether its file held integers
}

// ArrayOf returns a picture's numbers in a range: red, green and blue for three channels, and
// brightness for one. An [*Array] keeps its numbers, unless its range is another.
func ArrayOf(picture image.Image, channels int, valueRange [2]float64) (_ *Array, err error) {
	defer graph.Catch(&err)
	size := sizeOf("picture", picture)
	return fieldOf(picture, channels, valueRange).array(size), nil
}

func newArray(channels int, size image.Point, valueRange [2]float64) *Array {
	return &Array{Shape: [3]int{channels, size.Y, size.X}, Values: make([]float32, channels*size.Y*size.X), Range: valueRange}
}

func (a *Array) clone() *Array {
	return &Array{a.Shape, slices.Clone(a.Values), a.Range, slices.Clone(a.Display), a.axes, a.whole}
}

// field returns the array's numbers as they are.
func (a *Array) field() field { return fieldOf(a, a.Shape[0], a.Range) }

// Value returns the array as a constant of shape [1, channels, rows, columns].
func (a *Array) Value() graph.Value {
	return graph.Const(a.Values, 1, a.Shape[0], a.Shape[1], a.Shape[2])
}

func (a *Array) at(channel, y, x int) *float32 {
	return &a.Values[(channel*a.Shape[1]+y)*a.Shape[2]+x]
}

func (a *Array) row(channel, y int) []float32 {
	return a.Values[(channel*a.Shape[1]+y)*a.Shape[2]:][:a.Shape[2]]
}

// ColorModel implements [image.Image].
func (a *Array) ColorModel() color.Model { return color.NRGBAModel }

// Bounds implements [image.Image].
func (a *Array) Bounds() image.Rectangle { return image.Rect(0, 0, a.Shape[2], a.Shape[1]) }

// At implements [image.Image].
func (a *Array) At(x, y int) color.Color { return a.NRGBAAt(x, y) }

// NRGBAAt is [Array.At] without its allocation.
func (a *Array) NRGBAAt(x, y int) color.NRGBA {
	if !image.Pt(x, y).In(a.Bounds()) {
		return color.NRGBA{}
	}
	return raster.Narrow(a.shown(x, y, math.MaxUint8))
}

var firstChannels = []int{0, 1, 2}

// shown returns a pixel's colour, rounded to so many steps from black to white.
func (a *Array) shown(x, y int, steps uint16) color.NRGBA64 {
	shown := a.Display
	if len(shown) == 0 {
		shown = firstChannels[:min(a.Shape[0], 3)]
	}
	channel := func(i int) float32 { return *a.at(shown[i], y, x) }
	level := func(fraction float64) uint16 {
		return uint16(float64(steps)*min(max(fraction, 0), 1)+0.5) * (math.MaxUint16 / steps)
	}
	var grey uint16
	switch len(shown) {
	case 1:
		grey = level(a.fraction(channel(0)))
	case 2:
		grey = level(math.Hypot(float64(channel(0)), float64(channel(1))) / max(-a.Range[0], a.Range[1]))
	default:
		red, green, blue := a.fraction(channel(0)), a.fraction(channel(1)), a.fraction(channel(2))
		return color.NRGBA64{level(red), level(green), level(blue), math.MaxUint16}
	}
	return color.NRGBA64{grey, grey, grey, math.MaxUint16}
}

// fraction returns where a value lies, from black at 0 to white at 1.
func (a *Array) fraction(value float32) float64 {
	return (float64(value) - a.Range[0]) / (a.Range[1] - a.Range[0])
}
