package fmps

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// Array is a picture as numbers, with any number of channels. It is an [image.Image], so it can
// stand wherever a picture does, and is then neither clamped nor rounded.
type Array struct {
	Shape  [3]int     // channels, rows, columns
	Values []float32  // in that order
	Range  [2]float64 // the values that are shown as black and white
}

// ArrayOf returns a picture's numbers in a range: red, green and blue for three channels, and
// brightness for one. An [*Array] is returned as it is.
func ArrayOf(picture image.Image, channels int, valueRange [2]float64) (*Array, error) {
	if a, ok := picture.(*Array); ok {
		if a.Shape[0] != channels || len(a.Values) != graph.Shape(a.Shape[:]).Size() {
			return nil, fmt.Errorf("the array has shape %v and %d numbers, but %d channels are needed", a.Shape, len(a.Values), channels)
		}
		return a, nil
	}
	if channels != 1 && channels != 3 {
		return nil, fmt.Errorf("a picture cannot give %d channels; pass an array", channels)
	}
	pixels := toNRGBA(picture)
	size := pixels.Rect.Size()
	a := &Array{[3]int{channels, size.Y, size.X}, make([]float32, channels*size.Y*size.X), valueRange}
	for i := range size.Y * size.X {
		p := pixels.Pix[4*i:]
		levels := []float64{float64(p[0]), float64(p[1]), float64(p[2])}
		if channels == 1 {
			levels = []float64{luma(levels[0], levels[1], levels[2])}
		}
		for c, level := range levels {
			a.Values[c*size.Y*size.X+i] = float32(valueRange[0] + level/255*(valueRange[1]-valueRange[0]))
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

// At implements [image.Image]. It shows the first three channels, or with fewer, the first as grey.
func (a *Array) At(x, y int) color.Color {
	if !image.Pt(x, y).In(a.Bounds()) {
		return color.NRGBA{}
	}
	level := func(channel int) uint8 {
		if a.Shape[0] < 3 {
			channel = 0
		}
		fraction := (float64(*a.at(channel, y, x)) - a.Range[0]) / (a.Range[1] - a.Range[0])
		return uint8(math.Round(255 * min(max(fraction, 0), 1)))
	}
	return color.NRGBA{level(0), level(1), level(2), 255}
}
