package raster

import (
	"image"
	"iter"
	"math"
	"slices"
)

// coverage says, row by row and from 0 to 255, how far each pixel of a mask is in the hole.
type coverage struct {
	levels []uint8
	size   image.Point
}

const halfCovered = 128

// hole returns what is at least half covered, and the soft rim that falls away from that. A rim's pixels hold some of
// what is to be removed, and a fill would continue them.
//
// A JPEG's ringing falls away from an edge too. But it also leaves specks that no rim leads down to, and pits in the
// white. So a rim ends at three times the height of the ripples near it.
func (c coverage) hole() Hole {
	background := c.background()
	h := c.downhill(background)

	specks, pits := newRippleMap(c.size), newRippleMap(c.size)
	for i, level := range c.levels {
		if h[i] {
			pits.note(i, c.pit(i))
		} else {
			specks.note(i, max(level, background)-min(level, background))
		}
	}
	for i, level := range c.levels {
		if !h[i] || level >= halfCovered {
			continue
		}
		if speck := specks.near(i); speck > 0 { // Pits alone are where soft strokes meet.
			h[i] = int(level-background) > 3*int(max(speck, pits.near(i)))
		}
	}
	return h
}

// background returns the commonest level below half. The darkest might be one speck, or an edge's undershoot.
func (c coverage) background() uint8 {
	var counts [1 << 8]int
	for _, level := range c.levels {
		counts[level]++
	}
	return uint8(slices.Index(counts[:], slices.Max(counts[:halfCovered])))
}

// A rippleMap has the highest ripple in each cell of a mask.
type rippleMap struct {
	cells *image.Gray
	width int // of the mask
}

const rippleCell = 16

func newRippleMap(size image.Point) rippleMap {
	return rippleMap{image.NewGray(image.Rect(0, 0, CeilDiv(size.X, rippleCell), CeilDiv(size.Y, rippleCell))), size.X}
}

func (m rippleMap) note(pixel int, height uint8) {
	if height > 0 {
		cell := &m.cells.Pix[m.cells.PixOffset(pixel%m.width/rippleCell, pixel/m.width/rippleCell)]
		*cell = max(*cell, height)
	}
}

// near returns the highest within two cells.
func (m rippleMap) near(pixel int) (highest uint8) {
	x, y := pixel%m.width/rippleCell, pixel/m.width/rippleCell
	for i := range 5 * 5 {
		highest = max(highest, m.cells.GrayAt(x+i%5-2, y+i/5-2).Y)
	}
	return highest
}

// pit returns how far a pixel that is nearly white lies below all its neighbours.
func (c coverage) pit(i int) uint8 {
	level, lowest := c.levels[i], uint8(math.MaxUint8)
	if level < 3*halfCovered/2 || level == lowest {
		return 0
	}
	for neighbour := range c.neighbours(i) {
		lowest = min(lowest, c.levels[neighbour])
	}
	return max(lowest, level) - level
}

func (c coverage) neighbours(of int) iter.Seq[int] {
	return func(yield func(int) bool) {
		x, y := of%c.size.X, of/c.size.X
		for row := max(y-1, 0); row <= min(y+1, c.size.Y-1); row++ {
			for i := row*c.size.X + max(x-1, 0); i <= row*c.size.X+min(x+1, c.size.X-1); i++ {
				if i != of && !yield(i) {
					return
				}
			}
		}
	}
}

// downhill marks what is at least half covered, and all above the background that can be reached from there without
// a step up. A rim keeps falling, so a path ends once it has been level for a few pixels.
func (c coverage) downhill(background uint8) Hole {
	const longestLevelRun = 8
	type visit struct{ pixel, levelRun int }
	h := make(Hole, len(c.levels))
	var queue []visit
	spread := func(from visit) {
		for to := range c.neighbours(from.pixel) {
			level, next := c.levels[to], visit{pixel: to}
			if level == c.levels[from.pixel] {
				next.levelRun = from.levelRun + 1
			}
			falls := level <= min(c.levels[from.pixel], halfCovered-1) && next.levelRun <= longestLevelRun
			if !h[to] && level > background && falls {
				h[to], queue = true, append(queue, next)
			}
		}
	}
	for i, level := range c.levels {
		if level >= halfCovered {
			h[i] = true
			spread(visit{pixel: i})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		spread(queue[0])
	}
	return h
}
