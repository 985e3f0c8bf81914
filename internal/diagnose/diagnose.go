// Package diagnose finds, from a picture's pixels alone, what has happened to it: its noise, its JPEG compression and
// its blur. Each estimate reads a bounded sample, whatever the picture's size.
package diagnose

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/raster"
)

// Block is the side of JPEG's blocks.
const Block = 8

// knownSquares samples about so many squares in which every pixel is known. Their corners are the origin plus
// multiples of a step.
func knownSquares(picture raster.Lazy, side int, origin image.Point, step, most int) (squares []*raster.Array) {
	spacing := math.Sqrt(float64(picture.Size.X*picture.Size.Y) / float64(most))
	stride := step * int(math.Ceil(spacing/float64(step)))
	for y := origin.Y; y+side <= picture.Size.Y; y += stride {
		for x := origin.X; x+side <= picture.Size.X; x += stride {
			square := picture.Copy(image.Rect(x, y, x+side, y+side))
			if !slices.Contains(square.Weights, 0) && raster.AllFinite(square.Values) {
				squares = append(squares, square.Array)
			}
		}
	}
	return squares
}

// A plane is one channel, by row and column.
type plane [][]float64

// mixed returns a weighted sum of the channels.
func mixed(a *raster.Array, mix []float64) plane {
	p := plane(slices.Collect(slices.Chunk(make([]float64, a.Shape[1]*a.Shape[2]), a.Shape[2])))
	for c, weight := range mix {
		for y, row := range p {
			for x, value := range a.Row(c, y) {
				row[x] += weight * float64(value)
			}
		}
	}
	return p
}

// lumaMix returns the weights of luma, or of the mean of channels that are no colours.
func lumaMix(channels int) []float64 {
	if channels == len(raster.LumaWeights) {
		return raster.LumaWeights
	}
	return slices.Repeat([]float64{1 / float64(channels)}, channels)
}

// separable returns B p Bᵀ row by row, for a basis B and the square of the plane at a corner.
func separable(p plane, corner image.Point, basis [][]float64) []float64 {
	n := len(basis)
	columns, result := make([]float64, n*n), make([]float64, n*n)
	for u, wave := range basis {
		for y := range n {
			columns[u*n+y] = dot(wave, p[corner.Y+y][corner.X:])
		}
		for v, other := range basis {
			result[v*n+u] = dot(other, columns[u*n:])
		}
	}
	return result
}

var blockCosines = filter.Cosines(Block)

// transformed returns the DCT of the block at a corner.
func transformed(p plane, corner image.Point) []float64 { return separable(p, corner, blockCosines) }

func dot(a, b []float64) float64 {
	total := 0.0
	for i := range a {
		total += a[i] * b[i]
	}
	return total
}
