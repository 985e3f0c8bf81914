// Package tiling cuts a picture into overlapping tiles, whose results blend into one.
package tiling

import (
	"fmt"
	"image"
)

// Rules say which tiles a network and an operator can work on.
type Rules struct {
	// Largest is the size of the largest tile.
	Largest image.Point
	// Unit divides every tile's corners. So a tile may overhang the picture's right and bottom.
	Unit int
	// Margin is how far from a cut a tile's results are unsure. Seams are blended over that width.
	Margin int
	// Reach is how much further from a cut the measurements are useless.
	Reach int
}

// A Region is a part of the picture, with the tiles that make it. Regions do not overlap.
type Region struct {
	Bounds image.Rectangle
	Tiles  []Tile
}

// A Tile is computed by itself.
type Tile struct {
	image.Rectangle
	across, down span
}

// Weight returns the tile's share of a pixel. The shares of a region's tiles add up to 1.
func (t Tile) Weight(x, y int) float32 { return t.across.weight(x) * t.down.weight(y) }

// Share returns the part of the tile outside which its weight is 0.
func (t Tile) Share() image.Rectangle {
	return image.Rect(t.across.rise.from, t.down.rise.from, t.across.fall.to, t.down.fall.to)
}

// Single returns one tile for the whole of a rectangle.
func Single(bounds image.Rectangle) Region {
	return grid(bounds, []span{spanOf(bounds.Min.X, bounds.Max.X)}, []span{spanOf(bounds.Min.Y, bounds.Max.Y)})
}

// Whole covers a picture with the fewest tiles, all of one size.
func (r Rules) Whole(size image.Point) (Region, error) {
	return r.cover(image.Rectangle{Max: size}, image.Rect(0, 0, r.roundUp(size.X), r.roundUp(size.Y)))
}

// cover returns the tiles of a window, whose corners the unit divides.
func (r Rules) cover(bounds, window image.Rectangle) (Region, error) {
	across, down := r.cut(window.Min.X, window.Max.X, r.Largest.X), r.cut(window.Min.Y, window.Max.Y, r.Largest.Y)
	if across == nil || down == nil {
		return Region{}, fmt.Errorf("tiles of %dx%d pixels are too small for this: they would overlap by %d",
			r.Largest.X, r.Largest.Y, r.overlap())
	}
	return grid(bounds, across, down), nil
}

func grid(bounds image.Rectangle, across, down []span) Region {
	region := Region{Bounds: bounds}
	for _, d := range down {
		for _, a := range across {
			region.Tiles = append(region.Tiles, Tile{image.Rect(a.from, d.from, a.to, d.to), a, d})
		}
	}
	return region
}

// cut returns nil if the tiles would be mostly overlap.
func (r Rules) cut(from, to, largest int) []span {
	length, overlap, longest := (to-from)/r.Unit, r.overlap()/r.Unit, largest/r.Unit
	if length <= longest {
		return []span{spanOf(from, to)}
	}
	if longest < 2*overlap || longest <= overlap {
		return nil
	}
	spans := make([]span, ceilDiv(length-overlap, longest-overlap))
	side := ceilDiv(length+(len(spans)-1)*overlap, len(spans))
	for i := range spans {
		start := from + i*(length-side)/(len(spans)-1)*r.Unit
		spans[i] = spanOf(start, start+side*r.Unit)
		if i > 0 {
			seam := (start + spans[i-1].to - r.Margin) / 2
			spans[i].rise = interval{seam, seam + r.Margin}
			spans[i-1].fall = spans[i].rise
		}
	}
	return spans
}

func (r Rules) overlap() int      { return r.roundUp(2 * (r.Margin + r.Reach)) }
func (r Rules) roundUp(n int) int { return ceilDiv(n, r.Unit) * r.Unit }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

type interval struct{ from, to int }

// passed returns how much of the interval lies before a pixel's centre, from 0 to 1.
func (i interval) passed(p int) float32 {
	switch {
	case p < i.from:
		return 0
	case p >= i.to:
		return 1
	default:
		return (float32(p-i.from) + 0.5) / float32(i.to-i.from)
	}
}

// A span is a tile along one axis. Its weight goes from 0 to 1 over rise, and back over fall.
type span struct {
	interval
	rise, fall interval
}

func spanOf(from, to int) span {
	return span{interval{from, to}, interval{from, from}, interval{to, to}}
}

func (s span) weight(p int) float32 { return s.rise.passed(p) - s.fall.passed(p) }
