package model

import (
	"image"
	"slices"

	"github.com/fmps/fmps/internal/raster"
)

// Wrap returns one picture's values as an array, without copying them.
func (m *Model) Wrap(values []float32, size image.Point) *raster.Array {
	c := m.Config
	shape := [3]int(c.BatchShape(1, size)[1:])
	return &raster.Array{Shape: shape, Values: values, Range: [2]float64(c.Range), Display: slices.Clone(c.Display)}
}

// Read checks a picture, and reads it in the model's channels and range.
func (m *Model) Read(picture image.Image) (raster.Lazy, error) {
	if _, err := raster.SizeOf("picture", picture); err != nil {
		return raster.Lazy{}, err
	}
	return raster.LazyOf(picture, m.Config.PictureShape()[0], [2]float64(m.Config.Range))
}
