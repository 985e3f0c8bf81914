package raster

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// Array is a picture as float32 in CHW order. It is the internal form of fmps.Array, which documents the fields.
type Array struct {
	Shape   [3]int
	Values  []float32
	Range   [2]float64
	Display []int

	Axes     []int // its shape before that was folded to three axes, if it was
	Integers bool  // whether its file held integers
}

// NewArray returns an array of zeros.
func NewArray(channels int, size image.Point, valueRange [2]float64) *Array {
	values := make([]float32, channels*size.Y*size.X)
	return &Array{Shape: [3]int{channels, size.Y, size.X}, Values: values, Range: valueRange}
}

// Fold returns a tensor of any shape as an array.
func Fold(values []float32, shape ...int) *Array {
	return &Array{Shape: Folded(shape), Values: values, Axes: slices.Clone(shape)}
}

// Folded brings a shape to three axes, by joining the leading ones or by adding axes of size 1 in front.
func Folded(shape []int) [3]int {
	shape = append([]int{1, 1}, shape...)
	channels := 1
	for _, n := range shape[:len(shape)-2] {
		channels *= n
	}
	return [3]int{channels, shape[len(shape)-2], shape[len(shape)-1]}
}

// Unfolded returns the shape that the array was made with, unless Shape has been changed since.
func (a *Array) Unfolded() []int {
	if a.Axes == nil || Folded(a.Axes) != a.Shape {
		return a.Shape[:]
	}
	return a.Axes
}

// Clone returns a deep copy.
func (a *Array) Clone() *Array {
	return &Array{a.Shape, slices.Clone(a.Values), a.Range, slices.Clone(a.Display), a.Axes, a.Integers}
}

// Cell returns the address of one value.
func (a *Array) Cell(channel, y, x int) *float32 {
	return &a.Values[(channel*a.Shape[1]+y)*a.Shape[2]+x]
}

// Row returns one row of one channel, without copying it.
func (a *Array) Row(channel, y int) []float32 {
	return a.Values[(channel*a.Shape[1]+y)*a.Shape[2]:][:a.Shape[2]]
}

// Cropped returns a copy of an area.
func (a *Array) Cropped(area image.Rectangle) *Array {
	result := NewArray(a.Shape[0], area.Size(), a.Range)
	for c := range a.Shape[0] {
		for y := range area.Dy() {
			copy(result.Row(c, y), a.Row(c, area.Min.Y+y)[area.Min.X:])
		}
	}
	result.Display = a.Display
	return result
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
	return Narrow(a.shown(x, y, math.MaxUint8))
}

var firstChannels = []int{0, 1, 2}

// shown returns a pixel's colour, quantised to so many steps from black to white.
func (a *Array) shown(x, y int, steps uint16) color.NRGBA64 {
	shown := a.Display
	if len(shown) == 0 {
		shown = firstChannels[:min(a.Shape[0], 3)]
	}
	channel := func(i int) float32 { return *a.Cell(shown[i], y, x) }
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

// AllFinite reports whether no value is NaN or infinite.
func AllFinite(values []float32) bool {
	for _, x := range values {
		if !(math.Abs(float64(x)) <= math.MaxFloat32) {
			return false
		}
	}
	return true
}

// CeilDiv divides, rounding up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }
