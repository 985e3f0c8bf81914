package raster

import (
	"image"
	"math"
	"slices"
)

// Hints spread on a grid of cells, by the fast global smoother of Min and others (2014).
const (
	mostCells = 512 // along a side
	// A step in luma of this size weakens the link between two cells by a factor of e.
	edgeStep = 0.012
	// No edge stops a colour wholly, so a part with no hint of its own takes its neighbours'.
	weakestLink = 1e-5
)

// hintReaches are how far a colour goes over a flat part, as shares of the longer side.
var hintReaches = []float64{1.5, 0.3, 0.08}

// A cell has a sum of hints, and their weight.
type cell struct {
	chroma
	weight, luma float64
}

func (c *cell) add(other cell, share float64) {
	for i := range c.chroma {
		c.chroma[i] += share * other.chroma[i]
	}
	c.weight += share * other.weight
}

// Spread returns the picture in the strokes' colours, each carried as far as the edges around it.
func (h *Hints) Spread() Lazy {
	size := h.grey.Size
	side := CeilDiv(max(size.X, size.Y), mostCells)
	grid := image.Pt(CeilDiv(size.X, side), CeilDiv(size.Y, side))
	// A hint that reaches less far is denser, and so wins near its stroke.
	strokes := h.gathered(grid, side)
	cells := slices.Clone(strokes)
	for i := range cells {
		cells[i].chroma, cells[i].weight = chroma{}, 0
	}
	for _, reach := range hintReaches {
		for i, c := range smoothed(strokes, grid, reach*float64(max(grid.X, grid.Y))) {
			cells[i].add(c, 1)
		}
	}

	// A pixel takes the colour of the cells around it that are most like it.
	return h.coloured(func(x, y int, luma float64) (c chroma, weight float32) {
		var total cell
		across, down := (float64(x)+0.5)/float64(side)-0.5, (float64(y)+0.5)/float64(side)-0.5
		for i := range 4 {
			column, row := min(int(across)+i%2, grid.X-1), min(int(down)+i/2, grid.Y-1)
			near := cells[row*grid.X+column]
			share := (1 - math.Abs(across-float64(column))) * (1 - math.Abs(down-float64(row)))
			if near.weight > 0 && share > 0 {
				total.add(near, share/(edgeStep+math.Abs(near.luma-luma))/near.weight)
			}
		}
		for i := 0; i < len(c) && total.weight > 0; i++ {
			c[i] = total.chroma[i] / total.weight
		}
		return c, 1
	})
}

func (h *Hints) gathered(grid image.Point, side int) []cell {
	cells, counts, grey := make([]cell, grid.X*grid.Y), make([]float64, grid.X*grid.Y), make([]float32, 1)
	for y := range h.grey.Size.Y {
		for x := range h.grey.Size.X {
			i := y/side*grid.X + x/side
			h.grey.Read(x, y, grey)
			counts[i]++
			cells[i].luma += ((float64(grey[0])-h.grey.Range[0])/h.grey.Span() - cells[i].luma) / counts[i]
			if c, isHint := h.at(x, y); isHint {
				cells[i].add(cell{chroma: c, weight: 1}, 1)
			}
		}
	}
	return cells
}

func smoothed(cells []cell, grid image.Point, reach float64) []cell {
	const passes = 3
	cells = slices.Clone(cells)
	for range passes {
		for y := range grid.Y {
			smooth(cells[y*grid.X:], grid.X, 1, reach*reach)
		}
		for x := range grid.X {
			smooth(cells[x:], grid.Y, grid.X, reach*reach)
		}
		reach /= 2
	}
	return cells
}

// smooth solves (I + λL) u = f along a line of cells, for the Laplacian L of their links, by Thomas's algorithm.
func smooth(line []cell, count, stride int, stiffness float64) {
	carried, before := make([]float64, count), 0.0
	for i := range count {
		own, after, pivot := &line[i*stride], 0.0, 1.0
		if i+1 < count {
			after = stiffness * (weakestLink + math.Exp(-math.Abs(own.luma-line[(i+1)*stride].luma)/edgeStep))
		}
		if i > 0 {
			pivot += before * (1 - carried[i-1])
			own.add(line[(i-1)*stride], before)
		}
		pivot += after
		own.add(*own, 1/pivot-1)
		carried[i], before = after/pivot, after
	}
	for i := count - 2; i >= 0; i-- {
		line[i*stride].add(line[(i+1)*stride], carried[i])
	}
}
