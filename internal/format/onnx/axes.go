package onnx

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// axesFrom lists the axes of x from one on.
func axesFrom(x graph.Value, first int) []int {
	var axes []int
	for axis := first; axis < x.Rank(); axis++ {
		axes = append(axes, axis)
	}
	return axes
}

// dropAxes removes axes of size 1.
func dropAxes(x graph.Value, axes ...int) graph.Value {
	var sizes []int
	for axis, n := range x.Shape() {
		if !slices.ContainsFunc(axes, func(a int) bool { return x.Axis(a) == axis }) {
			sizes = append(sizes, n)
		}
	}
	return x.Reshape(sizes...)
}

// along shapes a vector so that it broadcasts along one axis of x.
func along(vector, x graph.Value, axis int) graph.Value {
	return vector.Reshape(slices.Concat([]int{-1}, slices.Repeat([]int{1}, x.Rank()-1-x.Axis(axis)))...)
}

// coordinate returns each element's position along an axis of x.
func coordinate(x graph.Value, axis int) graph.Value { return along(graph.Iota(x.Dim(axis)), x, axis) }

// repeat says each position along an axis so many times in a row.
func repeat(x graph.Value, axis, times int) graph.Value {
	shape, n := x.Shape(), x.Dim(axis)
	return x.Reshape(shape.Replace(axis, n, 1)...).Broadcast(shape.Replace(axis, n, times)...).
		Reshape(shape.Replace(axis, n*times)...)
}

// resized adds a number before and after an axis. A negative amount cuts positions off.
func resized(x graph.Value, axis, before, after int, fill float64) graph.Value {
	x = x.Pad(axis, max(before, 0), max(after, 0), fill)
	return x.Slice(axis, max(-before, 0), x.Dim(axis)+min(before, 0)+min(after, 0))
}

// position counts a negative position from the end of n, and clamps it.
func position(p, n, low, high int) int {
	if p < 0 {
		p += n
	}
	return min(max(p, low), high)
}
