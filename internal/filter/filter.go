// Package filter has the interpolation kernels and border rules that graphs and host arrays both resize with.
package filter

import "math"

// Tap is one term of a weighted sum of positions along an axis.
type Tap struct {
	Position int
	Weight   float64
}

// Wrap maps a position onto an axis of n by continuing from the other end.
func Wrap(p, n int) int { return (p%n + n) % n }

// Reflect mirrors about the outermost position, so that -1 reads 1.
func Reflect(p, n int) int {
	period := max(2*n-2, 1)
	p = Wrap(p, period)
	return min(p, period-p)
}

// Mirror mirrors and repeats the outermost position, so that -1 reads 0.
func Mirror(p, n int) int {
	p = Wrap(p, 2*n)
	return min(p, 2*n-1-p)
}

// Cubic returns Keys's interpolation kernel, as a function of distance.
func Cubic(a float64) func(d float64) float64 {
	return func(d float64) float64 {
		d = math.Abs(d)
		switch {
		case d < 1:
			return ((a+2)*d-(a+3))*d*d + 1
		case d < 2:
			return a * (((d-5)*d+8)*d - 4)
		default:
			return 0
		}
	}
}

// CubicTaps returns the antialiased bicubic filter that resizes one axis, with half-pixel centres.
func CubicTaps(from, to int) [][]Tap {
	step := float64(from) / float64(to)
	width, cubic, rows := max(step, 1), Cubic(-0.5), make([][]Tap, to)
	for j := range rows {
		centre := (float64(j)+0.5)*step - 0.5
		first := int(math.Floor(centre-2*width)) + 1
		weights := Normalized(int(math.Ceil(4*width)), func(i int) float64 {
			return cubic((float64(first+i) - centre) / width)
		})
		for i, weight := range weights {
			rows[j] = append(rows[j], Tap{Mirror(first+i, from), weight})
		}
	}
	return rows
}

// Normalized returns n weights, scaled to sum to 1.
func Normalized(n int, weight func(i int) float64) []float64 {
	weights, total := make([]float64, n), 0.0
	for i := range weights {
		weights[i] = weight(i)
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// Lerp interpolates linearly.
func Lerp(from, to, fraction float64) float64 { return from + fraction*(to-from) }

// Cosines returns the orthonormal basis of the discrete cosine transform.
func Cosines(n int) [][]float64 {
	basis := make([][]float64, n)
	for k := range basis {
		for i := range n {
			scale := math.Sqrt(float64(min(k+1, 2)) / float64(n))
			basis[k] = append(basis[k], scale*math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/float64(n)))
		}
	}
	return basis
}
