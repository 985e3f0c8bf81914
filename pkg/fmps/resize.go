package fmps

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// resized returns the field at another size, by a cubic filter. What has no trust does not leak
// into the rest, and a pixel that is mostly of that gets none.
func (f field) resized(size image.Point) field {
	across, down := cubicTaps(f.size.X, size.X), cubicTaps(f.size.Y, size.Y)
	depth := f.channels + 1 // Each pixel is its numbers times its trust, and then its trust.
	row, narrow := make([]float32, f.size.X*depth), make([]float32, f.size.Y*size.X*depth)
	for y := range f.size.Y {
		for x := range f.size.X {
			pixel := row[x*depth:][:depth]
			trust := f.read(x, y, pixel[:f.channels])
			if pixel[f.channels] = 1; trust == 0 {
				clear(pixel)
			}
			for c := range pixel {
				pixel[c] *= trust
			}
		}
		for x, taps := range across {
			weightedSum(narrow[(y*size.X+x)*depth:][:depth], row, depth, taps)
		}
	}
	var most float32
	for pixel := range slices.Chunk(narrow, depth) {
		most = max(most, min(pixel[f.channels], 1))
	}

	sum := make([]float32, depth)
	return field{size, f.channels, f.limits, func(x, y int, into []float32) float32 {
		weightedSum(sum, narrow[x*depth:], size.X*depth, down[y])
		trust := sum[f.channels]
		if trust <= most/2 {
			return 0
		}
		for c := range into {
			into[c] = sum[c] / trust
		}
		return min(trust, 1)
	}}
}

func weightedSum(into, from []float32, stride int, taps []graph.Tap) {
	clear(into)
	for _, tap := range taps {
		for c := range into {
			into[c] += float32(tap.Weight) * from[tap.Position*stride+c]
		}
	}
}

// cubicTaps returns the filter that resizes one axis, with half-pixel centres. To shrink, it is widened.
func cubicTaps(from, to int) [][]graph.Tap {
	step := float64(from) / float64(to)
	width, cubic, rows := max(step, 1), graph.Cubic(-0.5), make([][]graph.Tap, to)
	for j := range rows {
		centre := (float64(j)+0.5)*step - 0.5
		first := int(math.Floor(centre-2*width)) + 1
		weights := normalized(int(math.Ceil(4*width)), func(i int) float64 { return cubic((float64(first+i) - centre) / width) })
		for i, weight := range weights {
			rows[j] = append(rows[j], graph.Tap{Position: graph.Mirror(first+i, from), Weight: weight})
		}
	}
	return rows
}

// interpolate returns a pixel of a plane that is stretched, linearly, from one size to another.
func interpolate(at func(x, y int) float32, p, from, to image.Point) float32 {
	locate := func(p, from, to int) (near, far int, fraction float32) {
		whole, rest := math.Modf(max((float64(p)+0.5)*float64(from)/float64(to)-0.5, 0))
		return int(whole), min(int(whole)+1, from-1), float32(rest)
	}
	left, right, across := locate(p.X, from.X, to.X)
	top, bottom, down := locate(p.Y, from.Y, to.Y)
	row := func(y int) float32 { return (1-across)*at(left, y) + across*at(right, y) }
	return (1-down)*row(top) + down*row(bottom)
}

// cropped returns a copy of an area of the array.
func (a *Array) cropped(area image.Rectangle) *Array {
	result := newArray(a.Shape[0], area.Size(), a.Range)
	for c := range a.Shape[0] {
		for y := range area.Dy() {
			copy(result.row(c, y), a.row(c, area.Min.Y+y)[area.Min.X:])
		}
	}
	result.Display = a.Display
	return result
}

func (a *Array) resized(size image.Point) *Array {
	if size == a.Bounds().Size() {
		return a
	}
	result := a.field().array(size)
	result.Display = a.Display
	return result
}
