package onnx

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

var convOperators = map[string]operator{
	"Conv":          {windowAttributes + " group", conv},
	"ConvTranspose": {windowAttributes + " group output_padding output_shape", convTranspose},
}

func spatial(x graph.Value) graph.Shape { return x.Shape()[x.Axis(2):] }

func (c call) withBias(y graph.Value) []Tensor {
	if c.has(2) {
		y = y.Add(along(c.in(2), y, 1))
	}
	return c.out(y)
}

func conv(c call) []Tensor {
	x, kernel := c.in(0), c.in(1)
	return c.withBias(convolve(x, kernel, c.paddedSlides(x, spatial(kernel)), c.int("group", 1)))
}

// convolve brings any number of spatial axes to two.
func convolve(x, kernel graph.Value, slides []slide, groups int) graph.Value {
	switch s := slides[0]; len(slides) {
	case 1:
		row := func(v graph.Value) graph.Value { return v.Reshape(v.Dim(0), v.Dim(1), 1, v.Dim(2)) }
		return dropAxes(convolve(row(x), row(kernel), []slide{{taps: 1, stride: 1, dilation: 1}, s}, groups), 2)
	case 2:
		t := slides[1]
		return x.Conv(kernel, graph.Window{
			Stride: [2]int{s.stride, t.stride}, Dilation: [2]int{s.dilation, t.dilation},
			Before: [2]int{s.before, t.before}, After: [2]int{s.after, t.after}, Groups: groups,
		})
	default: // The first spatial axis joins the batch, once for each of its taps.
		checkCount("taps in all but the kernel's last two axes", spatial(kernel)[:len(slides)-2].Size(), longestList)
		swap := slices.Concat([]int{0, 2, 1}, axesFrom(x, 3))
		count, sum := s.count(x.Dim(2)), zero
		for tap := range s.taps {
			planes := x.Pad(2, s.before, s.after, 0).Stride(2, tap*s.dilation, count, s.stride).Transpose(swap...)
			planes = planes.Reshape(planes.Shape()[1:].Replace(0, -1)...)
			sum = sum.Add(convolve(planes, dropAxes(kernel.Slice(2, tap, 1), 2), slides[1:], groups))
		}
		return sum.Reshape(sum.Shape().Replace(0, x.Dim(0), count)...).Transpose(swap...)
	}
}

// convTranspose is by definition the gradient of a convolution by its input.
func convTranspose(c call) []Tensor {
	x, kernel, groups := c.in(0), c.in(1), c.int("group", 1)
	slides := c.slides(x, spatial(kernel))
	extra := c.ints("output_padding", make([]int, len(slides))...)
	wanted := c.ints("output_shape", make([]int, len(slides))...)

	// It is taken without padding, and cut to size afterwards.
	full, unpadded := graph.Shape{x.Dim(0), kernel.Dim(1) * groups}, slices.Clone(slides)
	for i, s := range slides {
		full = append(full, (x.Dim(2+i)-1)*s.stride+s.reach())
		unpadded[i].before, unpadded[i].after = 0, 0
		if wanted[i] == 0 && c.padsToSame() {
			wanted[i] = x.Dim(2+i) * s.stride
		}
		if total := full[2+i] + extra[i] - wanted[i]; wanted[i] > 0 {
			slides[i].before, _ = c.share(max(total, 0))
			slides[i].after = total - slides[i].before
		}
	}
	input := graph.Input("", full...)
	y := graph.Grad(convolve(input, kernel, unpadded, groups).Mul(x), input)
	for i, s := range slides {
		y = resized(y, 2+i, -s.before, extra[i]-s.after, 0)
	}
	return c.withBias(y)
}
