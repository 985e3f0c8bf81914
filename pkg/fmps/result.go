package fmps

import (
	"image"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/fmps/fmps/internal/tiling"
)

// Sample is one result.
type Sample struct {
	bounds image.Rectangle // all of the result, but for a preview
	parts  []part          // one for all of the bounds, or else one around each hole
	source *source         // nil if nothing is kept
	grain  uint64          // seeds the noise in a hole
}

// A part is the sampler's numbers for a rectangle of a result.
type part struct {
	bounds image.Rectangle
	*Array
}

// blend adds a tile's share.
func (p part) blend(tile tiling.Tile, numbers *Array) {
	area := tile.Share().Intersect(p.bounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			weight := tile.Weight(x, y)
			for c := range p.Shape[0] {
				*p.at(c, y-p.bounds.Min.Y, x-p.bounds.Min.X) += weight * *numbers.at(c, y-tile.Min.Y, x-tile.Min.X)
			}
		}
	}
}

// Raw returns the sampler's own numbers, with nothing pasted back. Where it has worked only around
// the holes, that is [Sample.Array].
func (s Sample) Raw() *Array {
	if s.parts[0].bounds != s.bounds {
		return s.Array()
	}
	return s.parts[0].Array
}

// Array returns the sample's numbers, neither clamped nor rounded. Outside a hole they are the input's.
func (s Sample) Array() *Array {
	if !s.hasHole() {
		return s.parts[0].clone()
	}
	result := s.source.numbers.copy(s.bounds).Array
	result.Display = slices.Clone(s.parts[0].Display)
	for at, pixel := range s.pixels() {
		for c, value := range pixel.Values {
			*result.at(c, at.Y-s.bounds.Min.Y, at.X-s.bounds.Min.X) = value
		}
	}
	return result
}

// Picture returns the sample in 8 bits. Where the conditions restore one picture, its alpha is
// kept, and so are its pixels outside a hole.
func (s Sample) Picture() *image.NRGBA {
	var result *image.NRGBA
	switch _, isArray := s.picture().(*Array); {
	case !s.hasHole():
		result = image.NewNRGBA(image.Rectangle{Max: s.bounds.Size()})
	case isArray:
		return toNRGBA(s.Array(), image.Rectangle{Max: s.bounds.Size()})
	default:
		result = toNRGBA(s.picture(), s.bounds)
	}
	for at, pixel := range s.pixels() {
		shown := pixel.shown(0, 0)
		if s.source != nil && s.source.alpha != nil {
			shown.A = s.source.alpha(at.X, at.Y)
		}
		result.SetNRGBA(at.X-s.bounds.Min.X, at.Y-s.bounds.Min.Y, shown)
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

// pixels yields each pixel that is the sampler's, as an array of 1x1. In a hole it adds the
// picture's noise, which the sampler leaves out and the surroundings keep.
func (s Sample) pixels() iter.Seq2[image.Point, *Array] {
	return func(yield func(image.Point, *Array) bool) {
		random := rand.New(rand.NewPCG(s.grain, 0))
		for _, p := range s.parts {
			pixel := newArray(p.Shape[0], image.Pt(1, 1), p.Range)
			pixel.Display = p.Display
			for i := range p.bounds.Dx() * p.bounds.Dy() {
				x, y := i%p.bounds.Dx(), i/p.bounds.Dx()
				at := p.bounds.Min.Add(image.Pt(x, y))
				if s.hasHole() && !s.source.inHole(at.X, at.Y) {
					continue
				}
				for c := range pixel.Values {
					if pixel.Values[c] = *p.at(c, y, x); s.hasHole() {
						pixel.Values[c] += float32(s.source.noise * random.NormFloat64())
					}
				}
				if !yield(at, pixel) {
					return
				}
			}
		}
	}
}
