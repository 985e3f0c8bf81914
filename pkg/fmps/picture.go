package fmps

import (
	"image"
	"reflect"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// sizeOf checks that a picture that the user passed can be read, and is within the limits.
func sizeOf(role string, picture image.Image) image.Point {
	mustBeReadable(role, picture)
	must(CheckSize("the "+role, picture.Bounds().Size()))
	return picture.Bounds().Size()
}

func mustBeReadable(role string, picture image.Image) {
	if v := reflect.ValueOf(picture); !v.IsValid() || (v.Kind() == reflect.Pointer && v.IsNil()) || picture.Bounds().Empty() {
		graph.Refuse("the %s is missing or empty", role)
	}
	if a, ok := picture.(*Array); ok {
		shape := graph.Shape(a.Shape[:])
		if shape.Check(); len(a.Values) != shape.Size() || len(a.Values) == 0 {
			graph.Refuse("the %s has shape %v but %d numbers", role, a.Shape, len(a.Values))
		}
	}
}

// snapshot returns a copy with the picture's precision, so that results do not change if it does.
func snapshot(picture image.Image) image.Image {
	if a, isArray := picture.(*Array); isArray {
		return a.clone()
	}
	copied, _ := raster.LayoutOf(picture).Copy(picture, image.Rectangle{Max: picture.Bounds().Size()})
	return copied
}

func luma(r, g, b float64) float64 { return lumaWeights[0]*r + lumaWeights[1]*g + lumaWeights[2]*b }

// brightness returns a picture's luma over black, row by row, or an array's numbers.
func brightness(picture image.Image) []float64 {
	var levels []float64
	if a, ok := picture.(*Array); ok {
		if a.Shape[0] != 1 {
			graph.Refuse("an array for a mask or a kernel must have 1 channel, but has %d", a.Shape[0])
		}
		for _, x := range a.Values {
			levels = append(levels, float64(x))
		}
		return levels
	}
	for p := range raster.Pixels(picture) {
		levels = append(levels, luma(float64(p.R), float64(p.G), float64(p.B))*float64(p.A))
	}
	return levels
}
