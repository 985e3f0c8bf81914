package raster

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
)

// Resized returns the picture at another size, by a bicubic filter on premultiplied values. So unknown pixels do not
// leak into known ones. A result that is mostly made of unknown pixels is unknown.
func (l Lazy) Resized(size image.Point) Lazy {
	across, down := filter.CubicTaps(l.Size.X, size.X), filter.CubicTaps(l.Size.Y, size.Y)
	depth := l.Channels + 1 // Each pixel is its values times its weight, and then its weight.
	row, narrow := make([]float32, l.Size.X*depth), make([]float32, l.Size.Y*size.X*depth)
	for y := range l.Size.Y {
		for x := range l.Size.X {
			pixel := row[x*depth:][:depth]
			weight := l.Read(x, y, pixel[:l.Channels])
			pixel[l.Channels] = 1
			if weight == 0 {
				clear(pixel)
			}
			for c := range pixel {
				pixel[c] *= weight
			}
		}
		for x, taps := range across {
			weightedSum(narrow[(y*size.X+x)*depth:][:depth], row, depth, taps)
		}
	}
	var most float32
	for pixel := range slices.Chunk(narrow, depth) {
		most = max(most, min(pixel[l.Channels], 1))
	}

	sum := make([]float32, depth)
	return Lazy{size, l.Channels, l.Range, func(x, y int, into []float32) float32 {
		weightedSum(sum, narrow[x*depth:], size.X*depth, down[y])
		weight := sum[l.Channels]
		if weight <= most/2 {
			return 0
		}
		for c := range into {
			into[c] = sum[c] / weight
		}
		return min(weight, 1)
	}}
}

func weightedSum(into, from []float32, stride int, taps []filter.Tap) {
	clear(into)
	for _, tap := range taps {
		for c := range into {
			into[c] += float32(tap.Weight) * from[tap.Position*stride+c]
		}
	}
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

// Resized returns the array at a size. That is the array itself if it has that size.
func (a *Array) Resized(size image.Point) *Array {
	if size == a.Bounds().Size() {
		return a
	}
	result := a.Lazy().Array(size)
	result.Display = a.Display
	return result
}
