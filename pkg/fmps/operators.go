package fmps

import "github.com/fmps/fmps/pkg/graph"

// Operator is how a measurement comes about. It takes and returns a batch, of shape
// [n, channels, rows, columns]. The ones here follow the code of Diffusion Posterior Sampling, as
// the paper's do.
type Operator func(x graph.Value) graph.Value

// Unchanged measures every number.
func Unchanged(x graph.Value) graph.Value { return x }

// lumaWeights are those of ITU-R BT.601.
var lumaWeights = []float64{0.299, 0.587, 0.114}

// Luma measures the brightness of red, green and blue.
func Luma(x graph.Value) graph.Value {
	if x.Dim(1) != 3 {
		graph.Refuse("colourising needs a model with 3 channels, but this one has %d", x.Dim(1))
	}
	return x.Mul(graph.Const(lumaWeights, 3, 1, 1)).Sum(1)
}

// Downscale shrinks by a whole factor, with a cubic filter widened by that factor.
func Downscale(factor int) Operator {
	return func(x graph.Value) graph.Value {
		if factor < 1 || x.Dim(2)%factor != 0 || x.Dim(3)%factor != 0 {
			graph.Refuse("factor must divide the size, %dx%d, but is %d", x.Dim(3), x.Dim(2), factor)
		}
		for _, axis := range []int{2, 3} {
			x = x.Resample(axis, cubicTaps(x.Dim(axis), x.Dim(axis)/factor))
		}
		return x
	}
}

// normalized returns n weights that sum to 1.
func normalized(n int, weight func(i int) float64) []float64 {
	weights, total := make([]float64, n), 0.0
	for i := range weights {
		weights[i] = weight(i)
		total += weights[i]
	}
	if !(total > 0) {
		graph.Refuse("the kernel is all black; draw the blur in white on black")
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}
