package onnx

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

var poolOperators = map[string]operator{
	"AveragePool":       {windowAttributes + " ceil_mode count_include_pad", averagePool},
	"MaxPool":           {windowAttributes + " ceil_mode storage_order", maxPool},
	"GlobalAveragePool": unary(func(x graph.Value) graph.Value { return x.Mean(axesFrom(x, 2)...) }),
	"GlobalMaxPool":     unary(func(x graph.Value) graph.Value { return x.Largest(axesFrom(x, 2)...) }),
}

// A pool's windows are boxes, so it works on one axis at a time.
func (c call) poolSlides() []slide {
	return c.paddedSlides(c.in(0), toInts(c.attributes["kernel_shape"].numbers))
}

// windows lists the positions that each window covers along an axis of n, padding included.
func (c call) windows(s slide, n int) [][]int {
	count := s.count(n)
	// With ceil_mode a last window may overhang, unless it would start beyond the input.
	if c.flag("ceil_mode") && (count-1)*s.stride+s.reach() < s.before+n+s.after && count*s.stride < s.before+n {
		count++
	}
	checkTable(count, s.taps)
	windows := make([][]int, count)
	for j := range windows {
		for tap := range s.taps {
			// PyTorch does not count the overhang as padding. It has no dilated average, for which ONNX's tests do.
			if p := j*s.stride + tap*s.dilation - s.before; p < n+s.after || s.dilation > 1 {
				windows[j] = append(windows[j], p)
			}
		}
	}
	return windows
}

func inside(window []int, n int) []int {
	return slices.DeleteFunc(slices.Clone(window), func(p int) bool { return p < 0 || p >= n })
}

// tiles reports whether the windows cover n positions exactly once, so that a reshape finds them.
func (s slide) tiles(n int) bool {
	return s == slide{taps: s.taps, stride: s.taps, dilation: 1} && n%s.taps == 0
}

func averagePool(c call) []Tensor {
	x, slides := c.in(0), c.poolSlides()
	blocks, within := slices.Clone(x.Shape()[:2]), []int{}
	for i, s := range slides {
		if n := x.Dim(2 + i); s.tiles(n) {
			blocks, within = append(blocks, n/s.taps, s.taps), append(within, len(blocks)+1)
			continue
		}
		var rows [][]graph.Tap
		for _, window := range c.windows(s, x.Dim(2+i)) {
			covered, row := inside(window, x.Dim(2+i)), []graph.Tap{}
			if !c.flag("count_include_pad") {
				window = covered
			}
			for _, p := range covered {
				row = append(row, graph.Tap{Position: p, Weight: 1 / float64(len(window))})
			}
			rows = append(rows, row)
		}
		x, blocks = x.Resample(2+i, rows), append(blocks, len(rows))
	}
	return c.out(dropAxes(x.Reshape(blocks...).Mean(within...), within...))
}

func maxPool(c call) []Tensor {
	x, slides := c.in(0), c.poolSlides()
	offsets := c.offsets(x)
	for i, s := range slides {
		axis := 2 + i
		var positions []int
		for _, window := range c.windows(s, x.Dim(axis)) {
			window = inside(window, x.Dim(axis))
			if len(window) == 0 {
				graph.Refuse("a window lies wholly in the padding")
			}
			// Reading a position twice changes no maximum, and so stands in for the padding.
			positions = append(positions, slices.Concat(window, slices.Repeat(window[:1], s.taps-len(window)))...)
		}
		table := graph.Const(positions, len(positions)/s.taps, s.taps)
		windows := x.Gather(axis, table)
		offsets = dropAxes(firstLargest(windows, offsets.Gather(axis, table), axis+1), axis+1)
		x = dropAxes(windows.Largest(axis+1), axis+1)
	}
	return []Tensor{{x, c.args[0].Element}, {offsets, Int64}}
}

// offsets returns each element's index, as MaxPool's second output counts them.
func (c call) offsets(x graph.Value) graph.Value {
	strides, offsets := x.Shape().Strides(), zero
	for axis := range strides {
		if axis >= 2 && c.flag("storage_order") {
			strides[axis] = x.Shape()[2:axis].Size()
		}
		offsets = offsets.Add(coordinate(x, axis).Scale(float64(strides[axis])))
	}
	return offsets
}
