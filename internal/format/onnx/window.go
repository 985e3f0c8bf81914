package onnx

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

const windowAttributes = "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations kernel_shape pads strides"

// A slide is how a window moves along one spatial axis.
type slide struct{ taps, stride, dilation, before, after int }

// reach returns how many positions a window spans.
func (s slide) reach() int { return (s.taps-1)*s.dilation + 1 }

// count returns how many windows fit along n positions and their padding.
func (s slide) count(n int) int {
	if room := s.before + n + s.after - s.reach(); room >= 0 {
		return room/s.stride + 1
	}
	return 0
}

// slides reads the window's attributes, for a kernel with these sizes. It leaves auto_pad to the caller.
func (c call) slides(x graph.Value, kernel []int) []slide {
	rank := len(kernel)
	if rank == 0 || x.Rank() != rank+2 {
		graph.Refuse("a window of size %v does not fit input %v", kernel, x.Shape())
	}
	ones := slices.Repeat([]int{1}, rank)
	strides := c.ints("strides", ones...)
	dilations, pads := c.ints("dilations", ones...), c.ints("pads", make([]int, 2*rank)...)
	sizes := slices.Concat(strides, dilations, kernel)
	if slices.Min(sizes) < 1 || slices.Max(sizes) > longestTable || slices.Min(pads) < 0 {
		graph.Refuse("kernel %v, strides %v, dilations %v or pads %v are out of range", kernel, strides, dilations, pads)
	}
	slides := make([]slide, rank)
	for i := range slides {
		slides[i] = slide{kernel[i], strides[i], dilations[i], pads[i], pads[rank+i]}
	}
	return slides
}

func (c call) padsToSame() bool {
	mode := c.text("auto_pad", "")
	return mode == "SAME_UPPER" || mode == "SAME_LOWER"
}

// share divides padding between the two ends.
func (c call) share(total int) (before, after int) {
	if c.text("auto_pad", "") == "SAME_UPPER" {
		return total >> 1, total - total>>1
	}
	return total - total>>1, total >> 1
}

// paddedSlides is slides with auto_pad applied, for a convolution or a pool.
func (c call) paddedSlides(x graph.Value, kernel []int) []slide {
	slides := c.slides(x, kernel)
	for i, s := range slides {
		if n := x.Dim(2 + i); c.padsToSame() {
			slides[i].before, slides[i].after = c.share(max((n-1)/s.stride*s.stride+s.reach()-n, 0))
		}
	}
	return slides
}
