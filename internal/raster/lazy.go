package raster

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
)

// Lazy is a picture's values, computed a pixel at a time, so that a large picture needs no copy in floats.
type Lazy struct {
	Size     image.Point
	Channels int
	Range    [2]float64 // black and white
	// Read fills in a pixel's values and returns its weight, from 0 for unknown to 1. The weight starts as alpha, so
	// invisible pixels do not steer the sampler.
	Read func(x, y int, into []float32) (weight float32)
}

// LazyOf reads a picture in a range: as RGB for three channels, and as luma for one. An [*Array] keeps its values,
// unless it states another range.
func LazyOf(picture image.Image, channels int, valueRange [2]float64) (Lazy, error) {
	if a, isArray := picture.(*Array); isArray {
		return a.lazyIn(valueRange), a.checkFits(channels, valueRange)
	}
	if channels != 1 && channels != 3 {
		return Lazy{}, fmt.Errorf("a picture cannot give %d channels; pass an array", channels)
	}
	at := ReaderOf(picture)
	return Lazy{picture.Bounds().Size(), channels, valueRange, func(x, y int, into []float32) float32 {
		p := at(x, y)
		levels := [3]float64{float64(p.R), float64(p.G), float64(p.B)}
		if channels == 1 {
			levels[0] = Luma(levels[0], levels[1], levels[2])
		}
		for c := range into {
			into[c] = float32(filter.Lerp(valueRange[0], valueRange[1], levels[c]/math.MaxUint16))
		}
		return float32(p.A) / math.MaxUint16
	}}, nil
}

// Lazy returns the array's values as they are.
func (a *Array) Lazy() Lazy { return a.lazyIn(a.Range) }

func (a *Array) lazyIn(valueRange [2]float64) Lazy {
	converted := a.Range != valueRange && a.Range != [2]float64{}
	return Lazy{a.Bounds().Size(), a.Shape[0], valueRange, func(x, y int, into []float32) float32 {
		for c := range into {
			into[c] = *a.Cell(c, y, x)
			if converted {
				into[c] = float32(filter.Lerp(valueRange[0], valueRange[1], a.fraction(into[c])))
			}
		}
		return 1
	}}
}

func (a *Array) checkFits(channels int, valueRange [2]float64) error {
	if a.Shape[0] != channels {
		return fmt.Errorf("the array has %d channels, but %d are needed", a.Shape[0], channels)
	}
	if !a.Integers {
		return nil
	}
	low, high := float64(slices.Min(a.Values)), float64(slices.Max(a.Values))
	if low < valueRange[0] || high > valueRange[1] { // They are most likely unscaled levels from 0 to 255.
		return fmt.Errorf("the array holds integers from %v to %v, but the model's range is %v; "+
			"scale them to that, as floats", low, high, valueRange)
	}
	return nil
}

// Span is the difference between white and black.
func (l Lazy) Span() float64 { return l.Range[1] - l.Range[0] }

// OnWhite composites the picture over white.
func (l Lazy) OnWhite() Lazy {
	read, white := l.Read, float32(l.Range[1])
	l.Read = func(x, y int, into []float32) float32 {
		alpha := read(x, y, into)
		for c := range into {
			into[c] = alpha*into[c] + (1-alpha)*white
		}
		return 1
	}
	return l
}

// Over returns the picture with an array under it, at a corner, to show through its unknown pixels.
func (l Lazy) Over(under *Array, corner image.Point) Lazy {
	read := l.Read
	l.Read = func(x, y int, into []float32) float32 {
		weight, at := read(x, y, into), image.Pt(x, y).Sub(corner)
		if weight > 0 || !at.In(under.Bounds()) {
			return weight
		}
		for c := range into {
			into[c] = *under.Cell(c, at.Y, at.X)
		}
		return 1
	}
	return l
}

// Array returns the whole picture, resized to a size.
func (l Lazy) Array(size image.Point) *Array {
	if size != l.Size {
		l = l.Resized(size)
	}
	return l.Copy(image.Rectangle{Max: size}).Array
}

// Centred letterboxes the picture: it is scaled to fit a canvas, and the rest is filled with one value.
func (l Lazy) Centred(canvas image.Point, fill float32) *Array {
	scale := FitScale(l.Size, canvas)
	fit := func(side int) int { return max(int(math.Round(float64(side)*scale)), 1) }
	content, result := l.Array(image.Pt(fit(l.Size.X), fit(l.Size.Y))), NewArray(l.Channels, canvas, l.Range)
	for i := range result.Values {
		result.Values[i] = fill
	}
	corner := canvas.Sub(content.Bounds().Size()).Div(2)
	for c := range l.Channels {
		for y := range content.Shape[1] {
			copy(result.Row(c, corner.Y+y)[corner.X:], content.Row(c, y))
		}
	}
	return result
}

// FitScale returns the largest scale at which a size fits a canvas.
func FitScale(size, canvas image.Point) float64 {
	return min(float64(canvas.X)/float64(size.X), float64(canvas.Y)/float64(size.Y))
}

// Copy returns a rectangle. Outside the picture, values are reflected and have weight 0.
func (l Lazy) Copy(area image.Rectangle) Patch {
	p := Patch{NewArray(l.Channels, area.Size(), l.Range), make([]float32, area.Dx()*area.Dy())}
	pixel, inside := make([]float32, l.Channels), image.Rectangle{Max: l.Size}
	midGrey := float32(l.Range[0]+l.Range[1]) / 2
	for y := range area.Dy() {
		for x := range area.Dx() {
			at := area.Min.Add(image.Pt(x, y))
			if at.In(inside) {
				p.Weights[y*area.Dx()+x] = l.Read(at.X, at.Y, pixel)
			} else if l.Read(filter.Reflect(at.X, l.Size.X), filter.Reflect(at.Y, l.Size.Y), pixel) == 0 {
				for c := range pixel {
					pixel[c] = midGrey
				}
			}
			for c, value := range pixel {
				*p.Cell(c, y, x) = value
			}
		}
	}
	return p
}

// Cut returns a tile's measurement, with unknown pixels filled smoothly. A forward operator reflects the tile at a
// cut, which is wrong there, so pixels within its reach of a cut get weight 0.
func (l Lazy) Cut(tile image.Rectangle, reach int) Patch {
	p := l.Copy(tile)
	p.fill(image.Rectangle{Max: l.Size}.Sub(tile.Min))
	clearOfCuts := func(at, from, to, size int) bool {
		return (from <= 0 || at >= from+reach) && (to >= size || at < to-reach)
	}
	for i := range p.Weights {
		x, y := tile.Min.X+i%tile.Dx(), tile.Min.Y+i/tile.Dx()
		if !clearOfCuts(x, tile.Min.X, tile.Max.X, l.Size.X) || !clearOfCuts(y, tile.Min.Y, tile.Max.Y, l.Size.Y) {
			p.Weights[i] = 0
		}
	}
	return p
}
