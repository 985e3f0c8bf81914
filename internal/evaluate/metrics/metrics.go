// Package metrics scores a restored picture against the true one, as scikit-image does.
// Both are first clamped to the true one's range.
package metrics

import (
	"math"

	"github.com/fmps/fmps/pkg/fmps"
)

// PSNR returns the peak signal-to-noise ratio in decibels.
func PSNR(truth, result *fmps.Array) float64 {
	a, b := unit(truth, truth.Range), unit(result, truth.Range)
	squares := 0.0
	for i := range a {
		squares += (a[i] - b[i]) * (a[i] - b[i])
	}
	return -10 * math.Log10(squares/float64(len(a)))
}

// Window is the side of SSIM's window, and so of the smallest picture that it can score.
const Window = 11

// SSIM returns the structural similarity of Wang and others (2004): with a Gaussian window of
// deviation 1.5, averaged over the channels and over every window that lies inside the picture.
func SSIM(truth, result *fmps.Array) float64 {
	const c1, c2 = 0.01 * 0.01, 0.03 * 0.03
	a, b := unit(truth, truth.Range), unit(result, truth.Range)
	channels, rows, columns := truth.Shape[0], truth.Shape[1], truth.Shape[2]
	weights := gaussianWindow()
	total, windows := 0.0, 0
	for channel := range channels {
		for top := range rows - Window + 1 {
			for left := range columns - Window + 1 {
				var meanA, meanB, aa, bb, ab float64
				for i, w := range weights {
					at := (channel*rows+top+i/Window)*columns + left + i%Window
					meanA, meanB = meanA+w*a[at], meanB+w*b[at]
					aa, bb, ab = aa+w*a[at]*a[at], bb+w*b[at]*b[at], ab+w*a[at]*b[at]
				}
				squares := meanA*meanA + meanB*meanB
				total += (2*meanA*meanB + c1) * (2*(ab-meanA*meanB) + c2) / ((squares + c1) * (aa + bb - squares + c2))
				windows++
			}
		}
	}
	return total / float64(windows)
}

func gaussianWindow() []float64 {
	weights, total := make([]float64, Window*Window), 0.0
	for i := range weights {
		y, x := float64(i/Window-Window/2), float64(i%Window-Window/2)
		weights[i] = math.Exp(-(x*x + y*y) / (2 * 1.5 * 1.5))
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// unit returns the values on a scale from 0 to 1.
func unit(a *fmps.Array, valueRange [2]float64) []float64 {
	levels := make([]float64, len(a.Values))
	for i, x := range a.Values {
		levels[i] = min(max((float64(x)-valueRange[0])/(valueRange[1]-valueRange[0]), 0), 1)
	}
	return levels
}
