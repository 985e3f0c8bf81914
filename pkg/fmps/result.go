package fmps

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/raster/tiling"
)

// Sample is one result.
type Sample struct {
	Effort Effort

	bounds image.Rectangle // all of the result, but for a preview
	parts  []part          // one for all of the bounds, or else one around each hole
	source *source         // nil if nothing is kept
}

// Effort says how a sample was made, and at what cost.
type Effort struct {
	// Settings are those that were used, with none left open.
	Settings
	// Passes counts the forward and backward passes of the model's network, for one tile of one sample.
	Passes int `json:"passes"`
	// Bytes is the GPU memory that the steps took, with the weights.
	Bytes int `json:"bytes"`
}

// A part is the sampler's numbers for a rectangle of a result.
type part struct {
	bounds image.Rectangle
	*Array
}

// blend adds a tile's share.
func (p part) blend(tile tiling.Tile, numbers *Array) {
	if p.Values == nil { // By now the GPU has shown that it has room for the job.
		p.Values = make([]float32, p.Shape[0]*p.Shape[1]*p.Shape[2])
	}
	area := tile.Share().Intersect(p.bounds)
	weights := make([]float32, area.Dx())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := range weights {
			weights[x] = tile.Weight(area.Min.X+x, y)
		}
		for c := range p.Shape[0] {
			into, from := p.row(c, y-p.bounds.Min.Y)[area.Min.X-p.bounds.Min.X:], numbers.row(c, y-tile.Min.Y)[area.Min.X-tile.Min.X:]
			for x, weight := range weights {
				into[x] += weight * from[x]
			}
		}
	}
}

// Raw returns the sampler's own numbers, with nothing pasted back. Where it has worked only around
// the holes, that is [Sample.Array].
func (s Sample) Raw() *Array {
	if len(s.parts) == 0 || s.parts[0].bounds != s.bounds {
		return s.Array()
	}
	return s.parts[0].Array
}

// Array returns the sample's numbers, neither clamped nor rounded. Outside a hole they are the input's.
func (s Sample) Array() *Array {
	if len(s.parts) == 0 {
		return &Array{}
	}
	if !s.hasHole() {
		return s.parts[0].clone()
	}
	result := s.source.numbers.copy(s.bounds).Array
	result.Display = slices.Clone(s.parts[0].Display)
	for at, p := range s.pixels() {
		for c := range p.Shape[0] {
			*result.at(c, at.Y-s.bounds.Min.Y, at.X-s.bounds.Min.X) = *p.at(c, at.Y-p.bounds.Min.Y, at.X-p.bounds.Min.X)
		}
	}
	return result
}

// Picture returns the sample in 8 bits. Where the conditions restore one picture, its alpha is
// kept, and so are its pixels outside a hole.
func (s Sample) Picture() *image.NRGBA { return s.render(raster.Layout{}).(*image.NRGBA) }

// Image is [Sample.Picture] in the layout of the picture that was restored. It is an [*image.NRGBA64] if that had
// 16 bits, and an [*image.Gray] or [*image.Gray16] if that was one and has not been given colours.
func (s Sample) Image() image.Image {
	if s.source == nil {
		return s.Picture()
	}
	layout := raster.LayoutOf(s.source.picture)
	layout.Grey = layout.Grey && s.source.grey
	return s.render(layout)
}

func (s Sample) render(layout raster.Layout) image.Image {
	var result image.Image
	var set raster.Writer
	switch _, isArray := s.picture().(*Array); {
	case !s.hasHole():
		result, set = layout.New(s.bounds.Size())
	case isArray:
		return raster.NRGBA(s.Array())
	default:
		result, set = layout.Copy(s.picture(), s.bounds)
	}
	steps := uint16(math.MaxUint8)
	if layout.Deep {
		steps = math.MaxUint16
	}
	for at, p := range s.pixels() {
		shown := p.shown(at.X-p.bounds.Min.X, at.Y-p.bounds.Min.Y, steps)
		if s.source != nil && s.source.alpha != nil {
			shown.A = s.source.alpha.Alpha16At(at.X, at.Y).A
		}
		set(at.X-s.bounds.Min.X, at.Y-s.bounds.Min.Y, shown)
	}
	return result
}

func (s Sample) hasHole() bool { return s.source != nil && s.source.hole != nil }

func (s Sample) picture() image.Image {
	if s.source == nil {
		return nil
	}
	return s.source.picture
}

// pixels yields each pixel that is the sampler's, and the part that has it.
func (s Sample) pixels() iter.Seq2[image.Point, part] {
	return func(yield func(image.Point, part) bool) {
		for _, p := range s.parts {
			for y := p.bounds.Min.Y; y < p.bounds.Max.Y; y++ {
				for x := p.bounds.Min.X; x < p.bounds.Max.X; x++ {
					if (!s.hasHole() || s.source.inHole(x, y)) && !yield(image.Pt(x, y), p) {
						return
					}
				}
			}
		}
	}
}
