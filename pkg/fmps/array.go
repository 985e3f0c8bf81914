package fmps

import (
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"slices"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Array is a picture as a tensor, with any number of channels. It is an [image.Image], so it can stand wherever a
// picture does, and is then neither clamped nor rounded.
type Array struct {
	Shape  [3]int    // CHW: channels, height, width
	Values []float32 // in that order
	// Range has the values of black and white. Where it is zero, an input is taken to be in the model's.
	Range [2]float64
	// Display lists the channels to show: one as grey, two as the magnitude of a complex number, or three as red, green
	// and blue. By default those are the first ones.
	Display []int

	axes     []int
	integers bool
}

// internal and publicArray convert between the two forms of an array, which then share their values.
func (a *Array) internal() *raster.Array {
	if a == nil {
		return nil
	}
	return &raster.Array{
		Shape: a.Shape, Values: a.Values, Range: a.Range, Display: a.Display, Axes: a.axes, Integers: a.integers,
	}
}

func publicArray(a *raster.Array) *Array {
	if a == nil {
		return nil
	}
	return &Array{a.Shape, a.Values, a.Range, a.Display, a.Axes, a.Integers}
}

// internalPicture must be called on every picture that is passed inward, or an array would be read in 8 bits.
func internalPicture(picture image.Image) image.Image {
	if a, isArray := picture.(*Array); isArray {
		return a.internal()
	}
	return picture
}

// NewArray returns a tensor of any shape as an array, in the model's range. To make three axes, axes of size 1 are
// added in front, or the leading axes are joined.
func NewArray(values []float32, shape ...int) *Array {
	return publicArray(raster.Fold(values, shape...))
}

// ReadArray reads a .npy file of any shape, as [NewArray] folds it. Complex numbers get a first axis for their two
// parts.
func ReadArray(folder fs.FS, name string) (*Array, error) {
	a, err := model.ReadArray(folder, name)
	if err != nil {
		return nil, err
	}
	return publicArray(a), nil
}

// ArrayOf returns a picture's values in a range: RGB for three channels, and luma for one. An [*Array] keeps its
// values, unless its range is another.
func ArrayOf(picture image.Image, channels int, valueRange [2]float64) (*Array, error) {
	picture = internalPicture(picture)
	size, err := raster.SizeOf("picture", picture)
	if err != nil {
		return nil, err
	}
	values, err := raster.LazyOf(picture, channels, valueRange)
	if err != nil {
		return nil, err
	}
	return publicArray(values.Array(size)), nil
}

// AsPicture returns the array as one picture, for a model with so many channels. It must have been made as HW, CHW or
// HWC, perhaps in a batch of one.
func (a *Array) AsPicture(channels int) (*Array, error) {
	if err := raster.CheckReadable("array", a.internal()); err != nil {
		return nil, err
	}
	shape := graph.Shape(a.internal().Unfolded())
	for len(shape) > 3 && slices.Contains(shape[:2], 1) {
		shape = shape.Replace(slices.Index(shape, 1))
	}
	switch {
	case len(shape) != 2 && len(shape) != 3:
		return nil, fmt.Errorf("shape %v is not one picture of [channels, rows, columns]", shape)
	case len(shape) == 3 && shape[0] != channels && (shape[2] == channels || shape[2] < shape[0]):
		chw, values := [3]int{shape[2], shape[0], shape[1]}, interp.Transposed(a.Values, shape, []int{2, 0, 1})
		return &Array{Shape: chw, Values: values, Range: a.Range, integers: a.integers}, nil
	default:
		return a, nil
	}
}

// Value returns the array as an NCHW constant, with a batch of 1.
func (a *Array) Value() graph.Value {
	return graph.Const(a.Values, 1, a.Shape[0], a.Shape[1], a.Shape[2])
}

// ColorModel implements [image.Image].
func (a *Array) ColorModel() color.Model { return color.NRGBAModel }

// Bounds implements [image.Image].
func (a *Array) Bounds() image.Rectangle { return a.internal().Bounds() }

// At implements [image.Image].
func (a *Array) At(x, y int) color.Color { return a.NRGBAAt(x, y) }

// NRGBAAt is [Array.At] without its allocation.
func (a *Array) NRGBAAt(x, y int) color.NRGBA {
	view := raster.Array{Shape: a.Shape, Values: a.Values, Range: a.Range, Display: a.Display}
	return view.NRGBAAt(x, y)
}
