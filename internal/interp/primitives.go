package interp

import (
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// primitives holds all that are not elementwise. Each fills out, which starts as zeros.
var primitives = map[graph.Op]func(out tensor, args []tensor, attrs *graph.Attrs){
	graph.OpReshape:   func(out tensor, args []tensor, _ *graph.Attrs) { copy(out.data, args[0].data) },
	graph.OpTranspose: transpose,
	graph.OpBroadcast: broadcast,
	graph.OpSlice:     slice,
	graph.OpPad:       pad,
	graph.OpGather:    gather,
	graph.OpSum:       sum,
	graph.OpLargest:   largest,
	graph.OpNormalize: normalize,
	graph.OpSoftmax:   softmax,
	graph.OpMatMul:    matMul,
	graph.OpConv:      conv,
}

func transpose(out tensor, args []tensor, attrs *graph.Attrs) {
	source := make([]int, len(out.shape))
	for i, p := range out.positions() {
		for axis, from := range attrs.Axes {
			source[from] = p[axis]
		}
		out.data[i] = *args[0].at(source...)
	}
}

func broadcast(out tensor, args []tensor, _ *graph.Attrs) {
	for i, p := range out.positions() {
		out.data[i] = *args[0].at(p...)
	}
}

func slice(out tensor, args []tensor, attrs *graph.Attrs) {
	for i, p := range out.positions() {
		p[attrs.Axis] = attrs.Start + p[attrs.Axis]*attrs.Step
		out.data[i] = *args[0].at(p...)
	}
}

func pad(out tensor, args []tensor, attrs *graph.Attrs) {
	for i := range out.data {
		out.data[i] = attrs.Number
	}
	for i, p := range args[0].positions() {
		p[attrs.Axis] += attrs.Start
		*out.at(p...) = args[0].data[i]
	}
}

func gather(out tensor, args []tensor, attrs *graph.Attrs) {
	for i, p := range out.positions() {
		p[attrs.Axis] = min(max(int(args[1].data[p[attrs.Axis]]), 0), args[0].shape[attrs.Axis]-1)
		out.data[i] = *args[0].at(p...)
	}
}

func sum(out tensor, args []tensor, _ *graph.Attrs) {
	for i, p := range args[0].positions() {
		*out.at(p...) += args[0].data[i]
	}
}

func largest(out tensor, args []tensor, _ *graph.Attrs) {
	for i := range out.data {
		out.data[i] = math.Inf(-1)
	}
	for i, p := range args[0].positions() {
		*out.at(p...) = max(*out.at(p...), args[0].data[i])
	}
}

// reduced returns zeros in t's shape, with size 1 along the given axes.
func (t tensor) reduced(axes []int) tensor {
	shape := slices.Clone(t.shape)
	for _, axis := range axes {
		shape[axis] = 1
	}
	return zeros(shape)
}

func normalize(out tensor, args []tensor, attrs *graph.Attrs) {
	x := args[0]
	total, squares := x.reduced(attrs.Axes), x.reduced(attrs.Axes)
	count := float64(len(x.data) / len(total.data))
	sum(total, args, nil)
	for i, p := range x.positions() {
		out.data[i] = x.data[i] - *total.at(p...)/count
		*squares.at(p...) += out.data[i] * out.data[i]
	}
	for i, p := range out.positions() {
		out.data[i] /= math.Sqrt(*squares.at(p...)/count + attrs.Number)
	}
}

func softmax(out tensor, args []tensor, attrs *graph.Attrs) {
	x := args[0]
	peak, total := x.reduced(attrs.Axes), x.reduced(attrs.Axes)
	largest(peak, args, nil)
	for i, p := range x.positions() {
		out.data[i] = math.Exp(x.data[i] - *peak.at(p...))
		*total.at(p...) += out.data[i]
	}
	for i, p := range out.positions() {
		out.data[i] /= *total.at(p...)
	}
}

func matMul(out tensor, args []tensor, _ *graph.Attrs) {
	a, b := args[0], args[1]
	for i, p := range out.positions() {
		for k := range a.shape[2] {
			out.data[i] += *a.at(p[0], p[1], k) * *b.at(p[0], k, p[2])
		}
	}
}

func conv(out tensor, args []tensor, attrs *graph.Attrs) {
	x, kernel, window := args[0], args[1], attrs.Window
	depth := kernel.shape[2]
	for i, p := range out.positions() {
		group := p[3] / (out.shape[3] / window.Groups)
		for ky := range kernel.shape[0] {
			for kx := range kernel.shape[1] {
				row := p[1]*window.Stride[0] + ky*window.Dilation[0] - window.Before[0]
				column := p[2]*window.Stride[1] + kx*window.Dilation[1] - window.Before[1]
				if row < 0 || row >= x.shape[1] || column < 0 || column >= x.shape[2] {
					continue
				}
				for c := range depth {
					out.data[i] += *x.at(p[0], row, column, group*depth+c) * *kernel.at(ky, kx, c, p[3])
				}
			}
		}
	}
}
