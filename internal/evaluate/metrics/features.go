package metrics

import (
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/fmps"
)

// Perceptual returns the distance between two pictures' features, each [channels, 1, places]. At each
// place the channels are scaled to length 1, and their squared difference is averaged over places and
// layers. That is LPIPS (Zhang and others, 2018) without its learned weights.
func Perceptual(a, b []*fmps.Array) float64 {
	total := 0.0
	for layer := range a {
		channels, places := a[layer].Shape[0], a[layer].Shape[2]
		for place := range places {
			var aa, bb, ab float64
			for c := range channels {
				x, y := float64(a[layer].Values[c*places+place]), float64(b[layer].Values[c*places+place])
				aa, bb, ab = aa+x*x, bb+y*y, ab+x*y
			}
			const tiny = 1e-20
			total += (aa/(aa+tiny) + bb/(bb+tiny) - 2*ab/math.Sqrt((aa+tiny)*(bb+tiny))) / float64(places)
		}
	}
	return total / float64(len(a))
}

// Embedding returns the mean of each channel of the last layer.
func Embedding(features []*fmps.Array) (means []float64) {
	last := features[len(features)-1]
	for channel := range slices.Chunk(last.Values, last.Shape[2]) {
		sum := 0.0
		for _, x := range channel {
			sum += float64(x)
		}
		means = append(means, sum/float64(len(channel)))
	}
	return means
}

// An Item is an embedding, and the name of the picture that it is of or was made from.
type Item struct {
	Source    string
	Embedding []float64
}

// KID returns the kernel distance of Bińkowski and others (2018) between two sets: their unbiased
// squared discrepancy under a cubic kernel. Pairs with one source are left out, since they are not
// independent. It is NaN if that leaves none.
func KID(a, b []Item) float64 { return meanKernel(a, a) + meanKernel(b, b) - 2*meanKernel(a, b) }

func meanKernel(a, b []Item) float64 {
	var total, pairs float64
	for _, x := range a {
		for _, y := range b {
			if x.Source == y.Source {
				continue
			}
			dot := 0.0
			for i := range x.Embedding {
				dot += x.Embedding[i] * y.Embedding[i]
			}
			total, pairs = total+math.Pow(dot/float64(len(x.Embedding))+1, 3), pairs+1
		}
	}
	return total / pairs
}

// Oddness returns how far items lie from the nearest real one, on average, over how far the real ones lie
// from each other. It is near 1 for clean pictures, however few kinds there are among them, where KID
// also asks for every kind. It is NaN for fewer than two real items.
func Oddness(items, reals []Item) float64 {
	return meanNearest(items, reals) / meanNearest(reals, reals)
}

func meanNearest(items, reals []Item) float64 {
	total := 0.0
	for _, x := range items {
		least := math.Inf(1)
		for _, y := range reals {
			squares := 0.0
			for i := range x.Embedding {
				squares += (x.Embedding[i] - y.Embedding[i]) * (x.Embedding[i] - y.Embedding[i])
			}
			if x.Source != y.Source {
				least = min(least, squares)
			}
		}
		total += math.Sqrt(least)
	}
	return total / float64(len(items))
}
