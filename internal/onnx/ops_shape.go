package onnx

import (
	"slices"

	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/pkg/graph"
)

var shapeOperators = map[string]operator{
	"Constant":     {"value", func(c call) []Tensor { return []Tensor{c.attributes["value"].tensor} }},
	"Shape":        {"start end", shape},
	"Reshape":      {"allowzero", reshape},
	"Flatten":      {"axis", flatten},
	"Squeeze":      {"axes", squeeze},
	"Unsqueeze":    {"axes", unsqueeze},
	"Transpose":    {"perm", transpose},
	"Expand":       {"", expand},
	"Concat":       {"axis", concat},
	"Split":        {"axis split num_outputs", split},
	"Slice":        {"", slice},
	"Gather":       {"axis", gather},
	"DepthToSpace": {"blocksize mode=DCR|CRD", depthToSpace},
}

// position counts a negative position from the end of n, and clamps it.
func position(p, n, low, high int) int {
	if p < 0 {
		p += n
	}
	return min(max(p, low), high)
}

func shape(c call) []Tensor {
	sizes := c.in(0).Shape()
	rank := len(sizes)
	start := position(c.int("start", 0), rank, 0, rank)
	sizes = sizes[start:position(c.int("end", rank), rank, start, rank)]
	return []Tensor{{graph.Const(sizes, len(sizes)), true}}
}

func reshape(c call) []Tensor {
	sizes := c.intsIn(1)
	for axis, n := range sizes {
		if n == 0 && c.int("allowzero", 0) == 0 {
			sizes[axis] = c.in(0).Dim(axis)
		}
	}
	return c.out(c.in(0).Reshape(sizes...))
}

func flatten(c call) []Tensor {
	x := c.in(0)
	return c.out(x.Reshape(x.Shape()[:position(c.int("axis", 1), x.Rank(), 0, x.Rank())].Size(), -1))
}

// dropAxes removes axes of size 1.
func dropAxes(x graph.Value, axes []int) graph.Value {
	var sizes []int
	for axis, n := range x.Shape() {
		if !slices.ContainsFunc(axes, func(a int) bool { return x.Axis(a) == axis }) {
			sizes = append(sizes, n)
		}
	}
	return x.Reshape(sizes...)
}

func squeeze(c call) []Tensor {
	x, axes := c.in(0), c.intsOf("axes")
	if len(axes) == 0 {
		axes = slices.DeleteFunc(axesFrom(x, 0), func(axis int) bool { return x.Dim(axis) != 1 })
	}
	return c.out(dropAxes(x, axes))
}

func unsqueeze(c call) []Tensor {
	sizes, axes := slices.Clone(c.in(0).Shape()), c.intsOf("axes")
	rank := len(sizes) + len(axes)
	for i, axis := range axes {
		axes[i] = position(axis, rank, 0, rank)
	}
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		if axis > len(sizes) {
			graph.Refuse("axes %v do not fit shape %v", axes, c.in(0).Shape())
		}
		sizes = slices.Insert(sizes, axis, 1)
	}
	return c.out(c.in(0).Reshape(sizes...))
}

func transpose(c call) []Tensor {
	reversed := axesFrom(c.in(0), 0)
	slices.Reverse(reversed)
	return c.out(c.in(0).Transpose(c.ints("perm", reversed...)...))
}

func expand(c call) []Tensor {
	return c.out(c.in(0).Broadcast(graph.BroadcastShapes(c.in(0).Shape(), c.intsIn(1))...))
}

func concat(c call) []Tensor {
	var parts []graph.Value
	for i := range c.args {
		if c.has(i) {
			parts = append(parts, c.in(i))
		}
	}
	return c.out(graph.Concat(c.int("axis", 0), parts...))
}

func split(c call) []Tensor {
	x, axis, sizes := c.in(0), c.int("axis", 0), c.intsOf("split")
	if n := x.Dim(axis); len(sizes) == 0 {
		for i := range c.outputs {
			each := (n + len(c.outputs) - 1) / len(c.outputs)
			sizes = append(sizes, min(each, n-i*each))
		}
	}
	var parts []graph.Value
	start := 0
	for _, size := range sizes {
		parts = append(parts, x.Slice(axis, start, size))
		start += size
	}
	return c.out(parts...)
}

func slice(c call) []Tensor {
	x, starts, ends, axes, steps := c.in(0), c.intsIn(1), c.intsIn(2), c.intsIn(3), c.intsIn(4)
	if len(axes) == 0 {
		axes = axesFrom(x, 0)[:min(len(starts), x.Rank())]
	}
	if len(steps) == 0 {
		steps = slices.Repeat([]int{1}, len(axes))
	}
	if n := len(axes); len(starts) != n || len(ends) != n || len(steps) != n || slices.Contains(steps, 0) {
		graph.Refuse("starts %v, ends %v, axes %v and steps %v do not go together", starts, ends, axes, steps)
	}
	for i, axis := range axes {
		n, step := x.Dim(axis), steps[i]
		start := position(starts[i], n, 0, n)
		count := (position(ends[i], n, 0, n) - start + step - 1) / step
		if step < 0 {
			start = position(starts[i], n, 0, n-1)
			count = (position(ends[i], n, -1, n-1) - start + step + 1) / step
		}
		if count <= 0 {
			graph.Refuse("%w empty result", ErrUnsupported)
		}
		x = x.Stride(axis, start, count, step)
	}
	return c.out(x)
}

func gather(c call) []Tensor {
	x, at, axis := c.in(0), c.in(1), c.int("axis", 0)
	at = graph.Where(at.Less(graph.Scalar(0)), at.Shift(float64(x.Dim(axis))), at)
	if data, err := eval.Run(at, nil); err == nil {
		at = graph.Const(data, at.Shape()...) // Known positions have a cheaper gradient.
	}
	return c.out(x.Gather(axis, at))
}

func depthToSpace(c call) []Tensor {
	x, b := c.image(), c.int("blocksize", 1)
	n, h, w := x.Dim(0), x.Dim(2), x.Dim(3)
	if c.text("mode", "DCR") == "DCR" {
		x = x.Reshape(n, b, b, -1, h, w).Transpose(0, 3, 4, 1, 5, 2)
	} else {
		x = x.Reshape(n, -1, b, b, h, w).Transpose(0, 1, 4, 2, 5, 3)
	}
	return c.out(x.Reshape(n, -1, h*b, w*b))
}
