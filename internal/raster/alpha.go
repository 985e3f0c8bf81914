package raster

import (
	"image"
	"image/color"
	"math"
)

// A model draws no alpha, so a result's is made from its picture's.

// alphaFor returns the alpha of a result of some size, or nil if that is opaque.
func alphaFor(picture image.Image, missing Hole, size image.Point) *image.Alpha16 {
	if IsOpaque(picture) {
		return nil
	}
	alpha, at := plane{image.NewAlpha16(image.Rectangle{Max: picture.Bounds().Size()})}, ReaderOf(picture)
	for y := range alpha.Rect.Dy() {
		for x := range alpha.Rect.Dx() {
			alpha.SetAlpha16(x, y, color.Alpha16{at(x, y).A})
		}
	}
	if missing != nil {
		alpha.fill(missing)
	}
	if size != alpha.Rect.Size() {
		alpha = alpha.enlarged(size)
	}
	return alpha.Alpha16
}

// A plane is alpha, from 0 to 1.
type plane struct{ *image.Alpha16 }

func (p plane) at(x, y int) float64         { return float64(p.Alpha16At(x, y).A) / math.MaxUint16 }
func (p plane) set(x, y int, alpha float64) { p.SetAlpha16(x, y, color.Alpha16{Level(alpha)}) }

// A gap is a run of a hole along a row or a column. Its ends are the pixels just outside it.
type gap struct{ before, after int }

// fill interpolates a hole's alpha from the nearest known pixel in each of four directions.
func (p plane) fill(missing Hole) {
	size := p.Rect.Size()
	gapFrom := func(first, length int, inHole func(int) bool) gap {
		g := gap{first - 1, first}
		for g.after < length && inHole(g.after) {
			g.after++
		}
		return g
	}
	columns := make([]gap, size.X)
	for y := range size.Y {
		var row gap
		for x := range size.X {
			if !missing[y*size.X+x] {
				continue
			}
			if x >= row.after {
				row = gapFrom(x, size.X, func(x int) bool { return missing[y*size.X+x] })
			}
			if y >= columns[x].after {
				columns[x] = gapFrom(y, size.Y, func(y int) bool { return missing[y*size.X+x] })
			}
			p.set(x, y, p.between(image.Pt(x, y), row, columns[x]))
		}
	}
}

// between weighs the ends of two gaps by their nearness. Where they differ much, an outline crosses the hole, and
// the slope is steepened to keep it about a pixel wide.
func (p plane) between(at image.Point, row, column gap) float64 {
	var sum, weights, highest float64
	lowest := 1.0
	for _, end := range []image.Point{{row.before, at.Y}, {row.after, at.Y}, {at.X, column.before}, {at.X, column.after}} {
		if end.In(p.Rect) {
			alpha, weight := p.at(end.X, end.Y), 1/math.Abs(float64(end.X-at.X+end.Y-at.Y))
			sum, weights, lowest, highest = sum+weight*alpha, weights+weight, min(lowest, alpha), max(highest, alpha)
		}
	}
	if weights == 0 {
		return 1
	}
	if highest-lowest < 0.75 {
		return sum / weights
	}
	return steepen(sum/weights, lowest, highest, float64(min(row.after-row.before, column.after-column.before))/2)
}

// steepen spreads a level from the middle of a range, and keeps it within that.
func steepen(level, lowest, highest, gain float64) float64 {
	middle := (lowest + highest) / 2
	return min(max(middle+gain*(level-middle), lowest), highest)
}

// enlarged resizes by a cubic, and steepens each pixel by the contrast around it. So a cut-out's outline stays
// sharp, and a shadow soft.
func (p plane) enlarged(size image.Point) plane {
	from := p.Rect.Size()
	cubic := Lazy{Size: from, Channels: 1, Read: func(x, y int, into []float32) float32 {
		into[0] = float32(p.at(x, y))
		return 1
	}}.Resized(size)
	out, factor, level := plane{image.NewAlpha16(image.Rectangle{Max: size})}, size.X/from.X, make([]float32, 1)
	for i := range from.X * from.Y {
		centre := image.Pt(i%from.X, i/from.X)
		lowest, highest := p.extremes(image.Rectangle{centre.Sub(image.Pt(1, 1)), centre.Add(image.Pt(2, 2))})
		for k := range factor * factor {
			x, y := centre.X*factor+k%factor, centre.Y*factor+k/factor
			if lowest < highest {
				cubic.Read(x, y, level)
			}
			out.set(x, y, steepen(float64(level[0]), lowest, highest, 1+(highest-lowest)*(highest-lowest)))
		}
	}
	return out
}

func (p plane) extremes(area image.Rectangle) (lowest, highest float64) {
	area, lowest = area.Intersect(p.Rect), 1
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			lowest, highest = min(lowest, p.at(x, y)), max(highest, p.at(x, y))
		}
	}
	return lowest, highest
}
