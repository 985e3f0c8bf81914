package fmps

import (
	"image"
	"image/color"
	"iter"
	"math"
	"reflect"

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

// straight returns a colour without premultiplying it on the way, which would change translucent ones.
func straight(c color.Color) color.NRGBA64 {
	if n, ok := c.(color.NRGBA); ok {
		return widened(n)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

func widened(c color.NRGBA) color.NRGBA64 {
	return color.NRGBA64{uint16(c.R) * 0x101, uint16(c.G) * 0x101, uint16(c.B) * 0x101, uint16(c.A) * 0x101}
}

// pixelReader returns a function that counts from the picture's corner.
func pixelReader(picture image.Image) func(x, y int) color.NRGBA64 {
	corner := picture.Bounds().Min
	slowly := func(x, y int) color.NRGBA64 { return straight(picture.At(corner.X+x, corner.Y+y)) }
	switch picture := picture.(type) { // At allocates.
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widened(picture.NRGBAAt(corner.X+x, corner.Y+y)) }
	case *Array:
		return func(x, y int) color.NRGBA64 { return widened(picture.shown(x, y)) }
	case image.RGBA64Image:
		return func(x, y int) color.NRGBA64 {
			if p := picture.RGBA64At(corner.X+x, corner.Y+y); p.A == math.MaxUint16 {
				return color.NRGBA64(p)
			}
			return slowly(x, y)
		}
	default:
		return slowly
	}
}

// pixelsOf yields a picture's pixels row by row.
func pixelsOf(picture image.Image) iter.Seq[color.NRGBA64] {
	return func(yield func(color.NRGBA64) bool) {
		at, size := pixelReader(picture), picture.Bounds().Size()
		for y := range size.Y {
			for x := range size.X {
				if !yield(at(x, y)) {
					return
				}
			}
		}
	}
}

// toNRGBA copies an area, which counts from the picture's corner, to the origin.
func toNRGBA(picture image.Image, area image.Rectangle) *image.NRGBA {
	out, at := image.NewNRGBA(image.Rectangle{Max: area.Size()}), pixelReader(picture)
	for y := range area.Dy() {
		for x := range area.Dx() {
			p := at(area.Min.X+x, area.Min.Y+y)
			out.SetNRGBA(x, y, color.NRGBA{uint8(p.R >> 8), uint8(p.G >> 8), uint8(p.B >> 8), uint8(p.A >> 8)})
		}
	}
	return out
}

// snapshot returns a copy with the picture's precision, so that results do not change if it does.
func snapshot(picture image.Image) image.Image {
	whole := image.Rectangle{Max: picture.Bounds().Size()}
	switch picture := picture.(type) {
	case *Array:
		return picture.clone()
	case *image.NRGBA64, *image.RGBA64, *image.Gray16:
		out, at := image.NewNRGBA64(whole), pixelReader(picture)
		for i := range whole.Dx() * whole.Dy() {
			out.SetNRGBA64(i%whole.Dx(), i/whole.Dx(), at(i%whole.Dx(), i/whole.Dx()))
		}
		return out
	default:
		return toNRGBA(picture, whole)
	}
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
	for p := range pixelsOf(picture) {
		levels = append(levels, luma(float64(p.R), float64(p.G), float64(p.B))*float64(p.A))
	}
	return levels
}
