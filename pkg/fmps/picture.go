package fmps

import (
	"image"
	"image/color"
	"reflect"

	"github.com/fmps/fmps/pkg/graph"
)

// sizeOf checks that a picture that the user passed can be read.
func sizeOf(role string, picture image.Image) image.Point {
	if v := reflect.ValueOf(picture); !v.IsValid() || (v.Kind() == reflect.Pointer && v.IsNil()) || picture.Bounds().Empty() {
		graph.Refuse("the %s is missing or empty", role)
	}
	if a, ok := picture.(*Array); ok && (len(a.Values) != graph.Shape(a.Shape[:]).Size() || len(a.Values) == 0) {
		graph.Refuse("the %s has shape %v but %d numbers", role, a.Shape, len(a.Values))
	}
	return picture.Bounds().Size()
}

// straight returns a colour without premultiplying it on the way, which would change translucent ones.
func straight(c color.Color) color.NRGBA64 {
	if n, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{uint16(n.R) * 0x101, uint16(n.G) * 0x101, uint16(n.B) * 0x101, uint16(n.A) * 0x101}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// pixelsOf returns a picture's pixels row by row.
func pixelsOf(picture image.Image) []color.NRGBA64 {
	bounds := picture.Bounds()
	pixels := make([]color.NRGBA64, 0, bounds.Dx()*bounds.Dy())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			pixels = append(pixels, straight(picture.At(x, y)))
		}
	}
	return pixels
}

// toNRGBA returns a copy that starts at the origin.
func toNRGBA(picture image.Image) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	for i, p := range pixelsOf(picture) {
		copy(out.Pix[4*i:], []uint8{uint8(p.R >> 8), uint8(p.G >> 8), uint8(p.B >> 8), uint8(p.A >> 8)})
	}
	return out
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
	for _, p := range pixelsOf(picture) {
		levels = append(levels, luma(float64(p.R), float64(p.G), float64(p.B))*float64(p.A))
	}
	return levels
}
