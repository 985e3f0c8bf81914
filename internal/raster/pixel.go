// Package raster does all that the host does to pictures: it reads their pixels and masks, resizes them, estimates
// their noise, and pastes a sampler's tiles back together. It knows no graph.
package raster

import (
	"fmt"
	"image"
	"image/color"
	"iter"
	"math"
)

// The limits of a picture.
const (
	MaxPixels = 100_000_000
	MaxSide   = 65_535
)

// CheckSize refuses a size past the limits. The error's text follows "the picture is".
func CheckSize(size image.Point) error {
	if max(size.X, size.Y) > MaxSide || size.X*size.Y > MaxPixels {
		return fmt.Errorf("%dx%d, over the limit of %d megapixels and %d pixels a side",
			size.X, size.Y, MaxPixels/1_000_000, MaxSide)
	}
	return nil
}

// Straight converts a colour without premultiplying it on the way, which would change a translucent one.
func Straight(c color.Color) color.NRGBA64 {
	if n, ok := c.(color.NRGBA); ok {
		return Widen(n)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// Widen converts 8 bits to 16.
func Widen(c color.NRGBA) color.NRGBA64 {
	return color.NRGBA64{uint16(c.R) * 0x101, uint16(c.G) * 0x101, uint16(c.B) * 0x101, uint16(c.A) * 0x101}
}

// Narrow rounds 16 bits to 8.
func Narrow(c color.NRGBA64) color.NRGBA {
	round := func(level uint16) uint8 { return uint8((uint32(level) + 0x80) / 0x101) }
	return color.NRGBA{round(c.R), round(c.G), round(c.B), round(c.A)}
}

// Level rounds a fraction of white to 16 bits, clamping it first. NaN gives black.
func Level(fraction float64) uint16 {
	if !(fraction > 0) {
		return 0
	}
	return uint16(math.MaxUint16*min(fraction, 1) + 0.5)
}

// A Reader returns a pixel, counting from the picture's corner.
type Reader func(x, y int) color.NRGBA64

// ReaderOf avoids [image.Image.At] where it can, since that allocates.
func ReaderOf(picture image.Image) Reader {
	corner := picture.Bounds().Min
	slowly := func(x, y int) color.NRGBA64 { return Straight(picture.At(corner.X+x, corner.Y+y)) }
	switch picture := picture.(type) {
	case interface{ NRGBAAt(x, y int) color.NRGBA }:
		return func(x, y int) color.NRGBA64 { return Widen(picture.NRGBAAt(corner.X+x, corner.Y+y)) }
	case *image.NRGBA64:
		return func(x, y int) color.NRGBA64 { return picture.NRGBA64At(corner.X+x, corner.Y+y) }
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

// Pixels yields a picture's pixels row by row.
func Pixels(picture image.Image) iter.Seq[color.NRGBA64] {
	return func(yield func(color.NRGBA64) bool) {
		at, size := ReaderOf(picture), picture.Bounds().Size()
		for y := range size.Y {
			for x := range size.X {
				if !yield(at(x, y)) {
					return
				}
			}
		}
	}
}

// IsNeutral reports whether a colour is a grey.
func IsNeutral(c color.NRGBA64) bool { return c.R == c.G && c.G == c.B }

// IsOpaque reports whether every pixel is.
func IsOpaque(picture image.Image) bool {
	if picture, ok := picture.(interface{ Opaque() bool }); ok {
		return picture.Opaque()
	}
	for p := range Pixels(picture) {
		if p.A != math.MaxUint16 {
			return false
		}
	}
	return true
}
