package exemplar

import (
	"image"
	"math"

	"github.com/fmps/fmps/internal/raster"
)

const (
	radius  = 3 // of a patch
	colours = 3
	white   = math.MaxUint8
)

// A pixel has its colours, and then how rough the full-size picture is there, across and down. Those two keep a
// texture from being matched by a flat patch of its mean colour.
type pixel [colours + 2]uint8

// A level is the picture at one size.
type level struct {
	size   image.Point
	pixels []pixel
	depth  []uint16 // the distance to a known pixel, by the larger coordinate
	// A source is the centre of a patch in which every pixel is known.
	isSource []bool
	sources  []int32
}

func newLevel(size image.Point) *level {
	return &level{size: size, pixels: make([]pixel, size.X*size.Y), depth: make([]uint16, size.X*size.Y)}
}

func (l *level) index(p image.Point) int { return p.Y*l.size.X + p.X }
func (l *level) point(i int) image.Point { return image.Pt(i%l.size.X, i/l.size.X) }

// centres returns where the centres of whole patches lie.
func (l *level) centres() image.Rectangle { return image.Rectangle{Max: l.size}.Inset(radius) }

func read(picture raster.Lazy, area image.Rectangle) *level {
	l, values := newLevel(area.Size()), make([]float32, picture.Channels)
	black, scale := float32(picture.Range[0]), float32(white/picture.Span())
	for i := range l.pixels {
		if at := area.Min.Add(l.point(i)); picture.Read(at.X, at.Y, values) == 0 {
			l.depth[i] = far
			continue
		}
		for c := range colours {
			l.pixels[i][c] = uint8(min(max((values[c%len(values)]-black)*scale+0.5, 0), white))
		}
	}
	spread(l.depth, l.size.X)
	return l
}

const far = math.MaxUint16 - 1

// spread turns a map of zeros and [far] into the distance from a zero.
func spread(distances []uint16, width int) {
	last := len(distances) - 1
	for _, direction := range []int{1, -1} {
		start := (1 - direction) / 2 * last
		for k := range distances {
			i, x := start+direction*k, k%width
			if distances[i] == 0 {
				continue
			}
			nearest := uint16(far)
			if x > 0 {
				nearest = distances[i-direction]
			}
			for dx := -min(x, 1); k >= width && dx <= min(width-1-x, 1); dx++ {
				nearest = min(nearest, distances[i+direction*(dx-width)])
			}
			distances[i] = min(distances[i], nearest+1)
		}
	}
}

// addTexture gives the pixels of each small cell the mean size of its gradients.
func (l *level) addTexture() {
	const cell, gain = 4, 6
	for top := 0; top < l.size.Y; top += cell {
		for left := 0; left < l.size.X; left += cell {
			area := image.Rect(left, top, min(left+cell, l.size.X), min(top+cell, l.size.Y))
			for axis, step := range []image.Point{{X: 1}, {Y: 1}} {
				sum, count, pairs := 0, 0, area.Inset(-1).Intersect(image.Rectangle{Max: l.size.Sub(step)})
				l.each(pairs, func(i int) {
					if next := i + l.index(step); l.depth[i] == 0 && l.depth[next] == 0 {
						change := int(l.pixels[i][1]) - int(l.pixels[next][1])
						sum, count = sum+max(change, -change), count+1
					}
				})
				l.each(area, func(i int) { l.pixels[i][colours+axis] = uint8(min(gain*sum/max(count, 1), white)) })
			}
		}
	}
}

func (l *level) each(area image.Rectangle, do func(i int)) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			do(y*l.size.X + x)
		}
	}
}

// findSources returns their number.
func (l *level) findSources() int {
	clearance := make([]uint16, len(l.depth))
	for i, depth := range l.depth {
		if depth == 0 {
			clearance[i] = far
		}
	}
	spread(clearance, l.size.X)
	l.isSource = make([]bool, len(l.depth))
	l.each(l.centres(), func(i int) {
		if l.isSource[i] = clearance[i] > radius; l.isSource[i] {
			l.sources = append(l.sources, int32(i))
		}
	})
	return len(l.sources)
}

// halved takes the mean of the known pixels of each 2x2 block.
func (l *level) halved() *level {
	coarse := newLevel(l.size.Add(image.Pt(1, 1)).Div(2))
	for k := range coarse.pixels {
		corner, sums, count := coarse.point(k).Mul(2), [len(pixel{})]int{}, 0
		l.each(image.Rect(corner.X, corner.Y, min(corner.X+2, l.size.X), min(corner.Y+2, l.size.Y)), func(i int) {
			if l.depth[i] == 0 {
				count++
				for c, value := range l.pixels[i] {
					sums[c] += int(value)
				}
			}
		})
		if count == 0 {
			coarse.depth[k] = far
			continue
		}
		for c, sum := range sums {
			coarse.pixels[k][c] = uint8((sum + count/2) / count)
		}
	}
	spread(coarse.depth, coarse.size.X)
	return coarse
}
