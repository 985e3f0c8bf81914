package fmps

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// A field is a picture's numbers, read a pixel at a time, so that a large one needs no copy in floats.
type field struct {
	size     image.Point
	channels int
	limits   [2]float64 // black and white
	// read fills in a pixel's numbers, and returns how far to trust them, from 0 to 1. That starts
	// as alpha, so that what cannot be seen cannot steer.
	read func(x, y int, into []float32) (trust float32)
}

// fieldOf reads a picture as [ArrayOf] says.
func fieldOf(picture image.Image, channels int, valueRange [2]float64) field {
	f := field{size: picture.Bounds().Size(), channels: channels, limits: valueRange}
	if a, ok := picture.(*Array); ok {
		if a.Shape[0] != channels {
			graph.Refuse("the array has %d channels, but %d are needed", a.Shape[0], channels)
		}
		if a.whole { // They are most likely levels from 0 to 255 that nobody scaled.
			if low, high := float64(slices.Min(a.Values)), float64(slices.Max(a.Values)); low < valueRange[0] || high > valueRange[1] {
				graph.Refuse("the array holds integers from %v to %v, but the model's range is %v; scale them to that, as floats", low, high, valueRange)
			}
		}
		converted := a.Range != valueRange && a.Range != [2]float64{}
		f.read = func(x, y int, into []float32) float32 {
			for c := range into {
				if into[c] = *a.at(c, y, x); converted {
					into[c] = float32(lerp(valueRange[0], valueRange[1], a.fraction(into[c])))
				}
			}
			return 1
		}
		return f
	}
	if channels != 1 && channels != 3 {
		graph.Refuse("a picture cannot give %d channels; pass an array", channels)
	}
	at := raster.ReaderOf(picture)
	f.read = func(x, y int, into []float32) float32 {
		p := at(x, y)
		levels := [3]float64{float64(p.R), float64(p.G), float64(p.B)}
		if channels == 1 {
			levels[0] = luma(levels[0], levels[1], levels[2])
		}
		for c := range into {
			into[c] = float32(lerp(valueRange[0], valueRange[1], levels[c]/math.MaxUint16))
		}
		return float32(p.A) / math.MaxUint16
	}
	return f
}

// fieldOf reads a picture as the model's own are.
func (c Config) fieldOf(picture image.Image) field {
	sizeOf("picture", picture)
	return fieldOf(picture, c.PictureShape()[0], [2]float64(c.Range))
}

// span is the difference between white and black.
func (f field) span() float64 { return f.limits[1] - f.limits[0] }

// middle is the grey that stands for what is not known.
func (f field) middle() float32 { return float32(f.limits[0]+f.limits[1]) / 2 }

// onWhite returns the field with white behind whatever is transparent.
func (f field) onWhite() field {
	read, white := f.read, float32(f.limits[1])
	f.read = func(x, y int, into []float32) float32 {
		alpha := read(x, y, into)
		for c := range into {
			into[c] = alpha*into[c] + (1-alpha)*white
		}
		return 1
	}
	return f
}

// array returns all the field, at a size.
func (f field) array(size image.Point) *Array {
	if size != f.size {
		f = f.resized(size)
	}
	return f.copy(image.Rectangle{Max: size}).Array
}

// copy returns a rectangle of the field. Outside the field, the numbers are mirrored and have no trust.
func (f field) copy(area image.Rectangle) patch {
	p := patch{newArray(f.channels, area.Size(), f.limits), make([]float32, area.Dx()*area.Dy())}
	pixel, inside := make([]float32, f.channels), image.Rectangle{Max: f.size}
	for y := range area.Dy() {
		for x := range area.Dx() {
			at := area.Min.Add(image.Pt(x, y))
			if at.In(inside) {
				p.trust[y*area.Dx()+x] = f.read(at.X, at.Y, pixel)
			} else if f.read(graph.Reflect(at.X, f.size.X), graph.Reflect(at.Y, f.size.Y), pixel) == 0 {
				for c := range pixel {
					pixel[c] = f.middle()
				}
			}
			for c, value := range pixel {
				*p.at(c, y, x) = value
			}
		}
	}
	return p
}

// cut returns a tile's measurement, with a guess wherever the field knows nothing. An operator would
// mirror the tile at a cut, so the pixels within its reach of one get no trust.
func (f field) cut(tile image.Rectangle, reach int) patch {
	p := f.copy(tile)
	p.fill(image.Rectangle{Max: f.size}.Sub(tile.Min))
	sure := func(at, from, to, size int) bool {
		return (from <= 0 || at >= from+reach) && (to >= size || at < to-reach)
	}
	for i := range p.trust {
		x, y := tile.Min.X+i%tile.Dx(), tile.Min.Y+i/tile.Dx()
		if !sure(x, tile.Min.X, tile.Max.X, f.size.X) || !sure(y, tile.Min.Y, tile.Max.Y, f.size.Y) {
			p.trust[i] = 0
		}
	}
	return p
}
