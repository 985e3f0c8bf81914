package raster

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster/tiling"
)

// A Result is a sample's values, with what is needed to paste them into the original. fmps.Sample wraps it.
type Result struct {
	bounds   image.Rectangle // the whole result, except in a preview
	pieces   []piece         // one for all of the bounds, or else one around each hole
	original *Original       // nil if nothing is kept
}

// A piece is the sampler's values for a rectangle of a result.
type piece struct {
	bounds image.Rectangle
	*Array
}

// Blend adds a tile of one of the frame's regions, weighted by the tile's window.
func (r Result) Blend(region int, tile tiling.Tile, values *Array) {
	p := &r.pieces[region]
	if p.Array == nil { // It is allocated late, once the device has shown that it has room for the job.
		p.Array = NewArray(values.Shape[0], p.bounds.Size(), values.Range)
		p.Display = slices.Clone(values.Display)
	}
	area := tile.Share().Intersect(p.bounds)
	weights := make([]float32, area.Dx())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := range weights {
			weights[x] = tile.Weight(area.Min.X+x, y)
		}
		for c := range p.Shape[0] {
			into := p.Row(c, y-p.bounds.Min.Y)[area.Min.X-p.bounds.Min.X:]
			from := values.Row(c, y-tile.Min.Y)[area.Min.X-tile.Min.X:]
			for x, weight := range weights {
				into[x] += weight * from[x]
			}
		}
	}
}

// Raw returns the sampler's own values if they cover the result, and otherwise [Result.Array].
func (r Result) Raw() *Array {
	if len(r.pieces) == 0 || r.pieces[0].bounds != r.bounds {
		return r.Array()
	}
	return r.pieces[0].Array
}

// Array returns a copy of the values, which outside a hole are the original's.
func (r Result) Array() *Array {
	if len(r.pieces) == 0 {
		return &Array{}
	}
	if !r.hasHole() {
		return r.pieces[0].Clone()
	}
	result := r.original.values.Copy(r.bounds).Array
	result.Display = slices.Clone(r.pieces[0].Display)
	for at, p := range r.sampled() {
		to, from := at.Sub(r.bounds.Min), at.Sub(p.bounds.Min)
		for c := range p.Shape[0] {
			*result.Cell(c, to.Y, to.X) = *p.Cell(c, from.Y, from.X)
		}
	}
	return result
}

// Layout returns the original's, or a colour one if a grey original has been given colours.
func (r Result) Layout() Layout {
	if r.original == nil {
		return Layout{}
	}
	layout := LayoutOf(r.original.picture)
	layout.Grey = layout.Grey && r.original.grey
	return layout
}

// Render returns the result as a picture, with the original's alpha and its pixels outside a hole.
func (r Result) Render(layout Layout) image.Image {
	var result image.Image
	var set Writer
	switch {
	case !r.hasHole():
		result, set = layout.New(r.bounds.Size())
	case r.original.IsArray():
		return NRGBA(r.Array())
	default:
		result, set = layout.Copy(r.original.picture, r.bounds)
	}
	steps := uint16(math.MaxUint8)
	if layout.Deep {
		steps = math.MaxUint16
	}
	white := uint16(math.MaxUint16)
	if r.original != nil {
		white /= uint16(r.original.Gain) // Data of 12 bits stays within 12 bits.
	}
	for at, p := range r.sampled() {
		shown := p.shown(at.X-p.bounds.Min.X, at.Y-p.bounds.Min.Y, steps)
		shown.R, shown.G, shown.B = min(shown.R, white), min(shown.G, white), min(shown.B, white)
		if r.original != nil && r.original.alpha != nil {
			shown.A = r.original.alpha.Alpha16At(at.X, at.Y).A
		}
		set(at.X-r.bounds.Min.X, at.Y-r.bounds.Min.Y, shown)
	}
	return result
}

func (r Result) hasHole() bool { return r.original != nil && r.original.Hole != nil }

// sampled yields each pixel that comes from the sampler, and the piece that holds it.
func (r Result) sampled() iter.Seq2[image.Point, piece] {
	return func(yield func(image.Point, piece) bool) {
		for _, p := range r.pieces {
			for y := p.bounds.Min.Y; y < p.bounds.Max.Y; y++ {
				for x := p.bounds.Min.X; x < p.bounds.Max.X; x++ {
					if (!r.hasHole() || r.original.inHole(x, y)) && !yield(image.Pt(x, y), p) {
						return
					}
				}
			}
		}
	}
}
