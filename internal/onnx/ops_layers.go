package onnx

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

const windowAttributes = "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations kernel_shape pads strides"

var layerOperators = map[string]operator{
	"Conv":                  {windowAttributes + " group", conv},
	"AveragePool":           {windowAttributes + " count_include_pad ceil_mode=0", averagePool},
	"InstanceNormalization": {"epsilon", instanceNormalization},
	"LayerNormalization":    {"axis epsilon stash_type", layerNormalization},
	"Softmax":               {"axis", softmax},
}

// window reads how a kernel of this size slides over x.
func (c call) window(x graph.Value, kernel [2]int) graph.Window {
	pads := c.ints("pads", 0, 0, 0, 0)
	w := graph.Window{
		Stride: [2]int(c.ints("strides", 1, 1)), Dilation: [2]int(c.ints("dilations", 1, 1)),
		Before: [2]int(pads[:2]), After: [2]int(pads[2:]), Groups: c.int("group", 1),
	}
	if slices.Min(slices.Concat(w.Stride[:], w.Dilation[:], kernel[:])) < 1 || slices.Min(pads) < 0 {
		graph.Refuse("window %+v of size %v is out of range", w, kernel)
	}
	if mode := c.text("auto_pad", ""); mode == "SAME_UPPER" || mode == "SAME_LOWER" {
		for i, stride := range w.Stride {
			n := x.Dim(2 + i)
			total := max((n-1)/stride*stride+(kernel[i]-1)*w.Dilation[i]+1-n, 0)
			if w.Before[i] = total / 2; mode == "SAME_LOWER" {
				w.Before[i] = total - total/2
			}
			w.After[i] = total - w.Before[i]
		}
	}
	return w
}

// perChannel shapes a vector to broadcast along the second axis of x.
func perChannel(v, x graph.Value) graph.Value {
	return v.Reshape(slices.Concat([]int{x.Dim(1)}, slices.Repeat([]int{1}, x.Rank()-2))...)
}

func conv(c call) []Tensor {
	x, kernel := c.image(), c.in(1)
	y := x.Conv(kernel, c.window(x, [2]int{kernel.Dim(2), kernel.Dim(3)}))
	if c.has(2) {
		y = y.Add(perChannel(c.in(2), y))
	}
	return c.out(y)
}

func averagePool(c call) []Tensor {
	x, kernel := c.image(), [2]int(c.ints("kernel_shape", 1, 1))
	w := c.window(x, kernel)
	h, width := x.Dim(2), x.Dim(3)
	if w == (graph.Window{Stride: kernel, Dilation: [2]int{1, 1}, Groups: 1}) && h%kernel[0] == 0 && width%kernel[1] == 0 {
		blocks := x.Reshape(x.Dim(0), x.Dim(1), h/kernel[0], kernel[0], width/kernel[1], kernel[1])
		return c.out(dropAxes(blocks.Mean(3, 5), []int{3, 5}))
	}
	// Otherwise it is a convolution of each channel with ones.
	ones := func(shape ...int) graph.Value { return graph.Scalar(1).Broadcast(shape...) }
	count := graph.Scalar(float64(kernel[0] * kernel[1]))
	if c.int("count_include_pad", 0) == 0 {
		count = ones(1, 1, h, width).Conv(ones(1, 1, kernel[0], kernel[1]), w)
	}
	w.Groups = x.Dim(1)
	return c.out(x.Conv(ones(w.Groups, 1, kernel[0], kernel[1]), w).Div(count))
}

func instanceNormalization(c call) []Tensor {
	x := c.in(0)
	y := x.Normalize(c.float("epsilon", 1e-5), axesFrom(x, 2)...)
	return c.out(y.Mul(perChannel(c.in(1), x)).Add(perChannel(c.in(2), x)))
}

func layerNormalization(c call) []Tensor {
	x, epsilon := c.in(0), c.float("epsilon", 1e-5)
	axes := axesFrom(x, x.Axis(c.int("axis", -1)))
	y := x.Normalize(epsilon, axes...).Mul(c.in(1))
	if c.has(2) {
		y = y.Add(c.in(2))
	}
	mean, factor := x.Moments(epsilon, axes...)
	return c.out(y, mean, factor)
}

func softmax(c call) []Tensor {
	x := c.in(0)
	if c.opset < 13 { // It flattened all the axes from this one on.
		return c.out(x.Softmax(axesFrom(x, x.Axis(c.int("axis", 1)))...))
	}
	return c.out(x.Softmax(c.int("axis", -1)))
}
