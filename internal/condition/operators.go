package condition

import (
	"image"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// An Operator is a forward operator on NCHW batches. The built-in ones follow the code of Diffusion Posterior Sampling,
// as the paper's do.
type Operator = func(x graph.Value) graph.Value

// Unchanged is the identity.
func Unchanged(x graph.Value) graph.Value { return x }

// Luma turns RGB to grey.
func Luma(x graph.Value) graph.Value {
	if x.Dim(1) != 3 {
		graph.Refuse("colourising needs a model with 3 channels, but this one has %d", x.Dim(1))
	}
	return x.Mul(graph.Const(raster.LumaWeights, 3, 1, 1)).Sum(1)
}

// Downscale is antialiased bicubic downsampling by a whole factor.
func Downscale(factor int) Operator {
	return func(x graph.Value) graph.Value {
		if factor < 1 || x.Dim(2)%factor != 0 || x.Dim(3)%factor != 0 {
			graph.Refuse("factor must divide the size, %dx%d, but is %d", x.Dim(3), x.Dim(2), factor)
		}
		return resize(resize(x, 2, x.Dim(2)/factor), 3, x.Dim(3)/factor)
	}
}

func resize(x graph.Value, axis, size int) graph.Value {
	return x.Resample(axis, filter.CubicTaps(x.Dim(axis), size))
}

// correlate filters each channel by itself, with reflection padding.
func correlate(x graph.Value, weights []float64, size image.Point) graph.Value {
	channels := x.Dim(1)
	for i, taps := range []int{size.Y, size.X} {
		x = x.Extend(2+i, (taps-1)/2, taps/2, graph.Reflect)
	}
	kernel := graph.Const(slices.Repeat(weights, channels), channels, 1, size.Y, size.X)
	return x.Conv(kernel, graph.Window{Groups: channels})
}

// correlateDown is [correlate] along the columns alone. It makes them the channels, which fill vectors better than
// three colours do.
func correlateDown(x graph.Value, weights []float64) graph.Value {
	taps, width := len(weights), x.Dim(3)
	columns := x.Extend(2, (taps-1)/2, taps/2, graph.Reflect).Reshape(x.Dim(0)*x.Dim(1), -1, 1, width)
	kernel := graph.Const(weights, 1, 1, taps, 1).Broadcast(width, 1, taps, 1)
	filtered := columns.Transpose(0, 3, 1, 2).Conv(kernel, graph.Window{Groups: width})
	return filtered.Transpose(0, 2, 3, 1).Reshape(x.Shape()...)
}
