package onnx

import (
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

var shapeOperators = map[string]operator{
	"Constant":        {"value value_float value_floats value_int value_ints", constant},
	"ConstantOfShape": {"value", constantOfShape},
	"Range":           {"stash_type", numberRange},
	"Shape":           {"start end", shape},
	"Size":            {"", func(c call) []Tensor { return []Tensor{{graph.Scalar(float64(c.in(0).Size())), Int64}} }},
	"Reshape":         {"allowzero", reshape},
	"Flatten":         {"axis", flatten},
	"Squeeze":         {"axes", squeeze},
	"Unsqueeze":       {"axes", unsqueeze},
	"Transpose":       {"perm", transpose},
	"Expand":          {"", expand},
	"Tile":            {"", tile},
	"Concat":          {"axis", func(c call) []Tensor { return c.out(graph.Concat(c.int("axis", 0), c.all()...)) }},
	"Split":           {"axis split num_outputs", split},
	"DepthToSpace":    {"blocksize mode=DCR|CRD", depthToSpace},
	"SpaceToDepth":    {"blocksize mode=DCR|CRD", spaceToDepth},
}

func constant(c call) []Tensor {
	for name, a := range c.attributes {
		element := map[string]Element{
			"value_float": Float32, "value_floats": Float32, "value_int": Int64, "value_ints": Int64,
		}[name]
		switch name {
		case "value_float", "value_int":
			return []Tensor{{graph.Const(a.numbers), element}}
		case "value_floats", "value_ints":
			return []Tensor{{graph.Const(a.numbers, len(a.numbers)), element}}
		}
	}
	return []Tensor{c.attributes["value"].tensor}
}

func constantOfShape(c call) []Tensor {
	fill := Tensor{zero, Float32}
	if a, ok := c.attributes["value"]; ok {
		fill = a.tensor
	}
	return []Tensor{{fill.Reshape().Broadcast(c.intsIn(0)...), fill.Element}}
}

func numberRange(c call) []Tensor {
	start, limit, step := c.number(0, 0), c.number(1, 0), c.number(2, 1)
	count := toInt(max(math.Ceil((limit-start)/step), 0))
	checkTable(count)
	return c.out(graph.Iota(count).Scale(step).Shift(start))
}

func shape(c call) []Tensor {
	sizes := c.in(0).Shape()
	rank := len(sizes)
	start := position(c.int("start", 0), rank, 0, rank)
	sizes = sizes[start:position(c.int("end", rank), rank, start, rank)]
	return []Tensor{{graph.Const(sizes, len(sizes)), Int64}}
}

func reshape(c call) []Tensor {
	sizes := c.intsIn(1)
	for axis, n := range sizes {
		if n == 0 && !c.flag("allowzero") {
			sizes[axis] = c.in(0).Dim(axis)
		}
	}
	return c.out(c.in(0).Reshape(sizes...))
}

func flatten(c call) []Tensor {
	x := c.in(0)
	axis := position(c.int("axis", 1), x.Rank(), 0, x.Rank())
	return c.out(x.Reshape(x.Shape()[:axis].Size(), x.Shape()[axis:].Size()))
}

func squeeze(c call) []Tensor {
	x, axes := c.in(0), c.intsOf("axes")
	if len(axes) == 0 {
		axes = slices.DeleteFunc(axesFrom(x, 0), func(axis int) bool { return x.Dim(axis) != 1 })
	}
	return c.out(dropAxes(x, axes...))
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

func tile(c call) []Tensor {
	x := c.in(0)
	for axis, times := range c.intsIn(1) {
		n, shape := x.Dim(axis), x.Shape()
		x = repeat(x.Reshape(shape.Replace(axis, 1, n)...), axis, times).Reshape(shape.Replace(axis, times*n)...)
	}
	return c.out(x)
}

func split(c call) []Tensor {
	x, axis, sizes := c.in(0), c.int("axis", 0), c.intsOf("split")
	if n := x.Dim(axis); len(sizes) == 0 {
		for i := range c.outputs {
			each := (n + len(c.outputs) - 1) / len(c.outputs)
			sizes = append(sizes, max(min(each, n-i*each), 0))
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

// blockOrders take the axes (batch, split channels..., rows, columns) to (batch, channels, rows, b, columns, b).
var blockOrders = map[string][]int{"DCR": {0, 3, 4, 1, 5, 2}, "CRD": {0, 1, 4, 2, 5, 3}}

func depthToSpace(c call) []Tensor {
	x, b, mode := c.in(0), c.int("blocksize", 1), c.text("mode", "DCR")
	n, h, w := x.Dim(0), x.Dim(2), x.Dim(3)
	split := map[string][]int{"DCR": {n, b, b, -1, h, w}, "CRD": {n, -1, b, b, h, w}}[mode]
	return c.out(x.Reshape(split...).Transpose(blockOrders[mode]...).Reshape(n, -1, h*b, w*b))
}

func spaceToDepth(c call) []Tensor {
	x, b := c.in(0), max(c.int("blocksize", 1), 1)
	n, h, w := x.Dim(0), x.Dim(2)/b, x.Dim(3)/b
	order := graph.InverseOrder(blockOrders[c.text("mode", "DCR")])
	return c.out(x.Reshape(n, x.Dim(1), h, b, w, b).Transpose(order...).Reshape(n, -1, h, w))
}
