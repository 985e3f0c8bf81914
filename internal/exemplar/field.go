package exemplar

import (
	"cmp"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fmps/fmps/internal/raster"
)

// A field matches the patches that touch a level's hole with sources, by PatchMatch (Barnes and others, 2009).
type field struct {
	*level
	pixels []pixel // the level's, with the hole as it is filled so far
	random *rand.Rand
	// Patches are centred on a lattice with this spacing, which is wider where the hole has many pixels.
	spacing, rounds int
	lattice         image.Point
	matches         []match // by the lattice's rows
}

// A match is empty for a patch that does not touch the hole.
type match struct {
	offset   image.Point // to the source
	distance int
	isTarget bool
}

func newField(l *level, random *rand.Rand) *field {
	f, missing := &field{level: l, pixels: slices.Clone(l.pixels), random: random, spacing: 1, rounds: 12}, 0
	for _, depth := range l.depth {
		missing += min(int(depth), 1)
	}
	switch {
	case missing > 60_000:
		f.spacing, f.rounds = 3, 3
	case missing > 4_000:
		f.spacing, f.rounds = 2, 6
	}
	inner := l.centres().Size()
	f.lattice = image.Pt(raster.CeilDiv(inner.X-1, f.spacing)+1, raster.CeilDiv(inner.Y-1, f.spacing)+1)
	f.matches = make([]match, f.lattice.X*f.lattice.Y)
	for k := range f.matches {
		if centre := f.centre(k); !l.isSource[l.index(centre)] {
			f.matches[k] = match{offset: f.anySource().Sub(centre), isTarget: true}
		}
	}
	return f
}

func (f *field) centre(k int) image.Point {
	return f.inside(image.Pt(radius+k%f.lattice.X*f.spacing, radius+k/f.lattice.X*f.spacing))
}

// inside returns the nearest centre of a whole patch.
func (f *field) inside(p image.Point) image.Point {
	return image.Pt(min(max(p.X, radius), f.size.X-radius-1), min(max(p.Y, radius), f.size.Y-radius-1))
}

func (f *field) anySource() image.Point {
	return f.point(int(f.sources[f.random.IntN(len(f.sources))]))
}

func (f *field) hasSource(p image.Point) bool { return p.In(f.centres()) && f.isSource[f.index(p)] }

// distance compares the pixels of a patch that are less deep than a limit with a source's. It stops at a bound.
func (f *field) distance(centre, offset image.Point, limit uint16, bound int) (sum int) {
	const side = 2*radius + 1
	first, shift := f.index(centre.Sub(image.Pt(radius, radius))), f.index(offset)
	for y := 0; y < side && sum < bound; y++ {
		i := first + y*f.size.X
		own, other, depth := f.pixels[i:][:side], f.pixels[i+shift:][:side], f.depth[i:][:side]
		for x := range own {
			if depth[x] < limit {
				for c := range own[x] {
					d := int(own[x][c]) - int(other[x][c])
					sum += d * d
				}
			}
		}
	}
	return sum
}

// peel fills the hole ring by ring from its rim, matching only what is filled already.
func (f *field) peel() {
	const tries = 300
	var hole []int
	for i, depth := range f.depth {
		if depth > 0 {
			hole = append(hole, i)
		}
	}
	slices.SortStableFunc(hole, func(a, b int) int { return cmp.Compare(f.depth[a], f.depth[b]) })
	for _, i := range hole {
		centre, best := f.inside(f.point(i)), math.MaxInt
		for range tries {
			offset := f.anySource().Sub(centre)
			if d := f.distance(centre, offset, f.depth[i], best); d < best {
				best, f.pixels[i] = d, f.pixels[i+f.index(offset)]
			}
		}
	}
}

// inherit doubles a coarser level's offsets. Enlarging its pixels would lose the texture.
func (f *field) inherit(coarse *field) {
	for k := range f.matches {
		centre := f.centre(k)
		cell := coarse.inside(centre.Div(2)).Sub(image.Pt(radius, radius)).Div(coarse.spacing)
		parent := coarse.matches[cell.Y*coarse.lattice.X+cell.X]
		m, offset := &f.matches[k], parent.offset.Mul(2)
		if m.distance = math.MaxInt32; m.isTarget && f.hasSource(centre.Add(offset)) {
			m.offset, m.distance = offset, parent.distance
		}
	}
}

// search tries the offsets of each patch's neighbours, and random ones ever nearer to its own.
func (f *field) search(backward bool) {
	for n := range f.matches {
		k := n
		if backward {
			k = len(f.matches) - 1 - n
		}
		m, centre := &f.matches[k], f.centre(k)
		if !m.isTarget {
			continue
		}
		m.distance = f.distance(centre, m.offset, far, math.MaxInt)
		try := func(offset image.Point) {
			if offset == m.offset || !f.hasSource(centre.Add(offset)) {
				return
			}
			if d := f.distance(centre, offset, far, m.distance); d < m.distance {
				m.offset, m.distance = offset, d
			}
		}
		for _, neighbour := range [...]int{k - 1, k + 1, k - f.lattice.X, k + f.lattice.X} {
			if neighbour >= 0 && neighbour < len(f.matches) {
				try(f.matches[neighbour].offset)
			}
		}
		for reach := max(f.size.X, f.size.Y); reach > 0; reach /= 2 {
			try(m.offset.Add(image.Pt(f.random.IntN(2*reach+1)-reach, f.random.IntN(2*reach+1)-reach)))
		}
	}
}
