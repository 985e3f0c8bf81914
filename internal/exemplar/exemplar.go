// Package exemplar fills large holes with a picture's own patches, by the method of Newson and others (2014). From a
// coarse level to a fine one, each patch that touches the hole is matched with a known one, and the matches vote.
package exemplar

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/fmps/fmps/internal/raster"
)

const (
	// A hole is large if some pixel of it is further than this from a known one.
	largeDepth = 20
	// The coarsest level's hole is at most this deep.
	coarsestDepth = 10
	// A level needs this many known patches to choose from.
	fewestSources = 64
	// Patches are taken from this many depths around the hole.
	surroundings = 2
)

// A Hole is ready to be filled, any number of times.
type Hole struct {
	area     image.Rectangle // of the picture, that the levels show
	channels int
	values   [2]float64 // black and white
	levels   []*level   // the finest first
}

// IsLarge reports whether a hole of a picture of some size, which lies within bounds, is too thick for a local prior.
func IsLarge(hole raster.Hole, size image.Point, bounds image.Rectangle) bool {
	whole := image.Rectangle{Max: size}
	area := bounds.Inset(-1).Intersect(whole)
	at := func(i int) image.Point { return area.Min.Add(image.Pt(i%area.Dx(), i/area.Dx())) }
	depths := make([]uint16, area.Dx()*area.Dy())
	for i := range depths {
		if p := at(i); hole[p.Y*size.X+p.X] {
			depths[i] = far
		}
	}
	spread(depths, area.Dx())
	for i, depth := range depths {
		// At the picture's edge, only one side of a hole is known.
		if depth > largeDepth || depth > largeDepth/2 && !at(i).In(whole.Inset(1)) {
			return true
		}
	}
	return false
}

// Find returns the hole within some bounds of a picture, in which unknown pixels have weight 0. It returns nil if too
// little is known, or if the picture has more than three channels.
func Find(picture raster.Lazy, bounds image.Rectangle) *Hole {
	if picture.Channels > colours {
		return nil
	}
	whole := image.Rectangle{Max: picture.Size}
	depth := int(slices.Max(read(picture, bounds.Inset(-1).Intersect(whole)).depth))
	area := bounds.Inset(-surroundings * max(depth, largeDepth)).Intersect(whole)
	h := &Hole{area: area, channels: picture.Channels, values: picture.Range}
	l := read(picture, h.area)
	l.addTexture()
	for ; l.findSources() >= fewestSources; l = l.halved() {
		if h.levels = append(h.levels, l); depth>>(len(h.levels)-1) <= coarsestDepth {
			break
		}
	}
	if h.levels == nil {
		return nil
	}
	return h
}

// Fill returns values for the hole, in an array of some bounds. Each seed gives another fill.
func (h *Hole) Fill(ctx context.Context, bounds image.Rectangle, seed, stream uint64) (*raster.Array, error) {
	random := rand.New(rand.NewPCG(seed, stream))
	var f *field
	for _, l := range slices.Backward(h.levels) {
		coarse := f
		if f = newField(l, random); coarse == nil {
			f.peel()
		} else {
			f.inherit(coarse)
			f.vote()
		}
		for round := range f.rounds {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			f.search(round%2 == 1)
			f.vote()
		}
	}
	// The rim may lie just outside the bounds.
	wider := bounds.Inset(-radius).Intersect(h.area).Sub(h.area.Min)
	result := f.shading(wider, h.channels).Cropped(bounds.Sub(h.area.Min).Sub(wider.Min))
	black, step := float32(h.values[0]), float32(h.values[1]-h.values[0])/white
	for c := range h.channels {
		for y := range bounds.Dy() {
			from := f.pixels[f.index(bounds.Min.Sub(h.area.Min).Add(image.Pt(0, y))):]
			for x, shade := range result.Row(c, y) {
				result.Row(c, y)[x] = black + step*(float32(from[x][c])+shade)
			}
		}
	}
	return result, nil
}
