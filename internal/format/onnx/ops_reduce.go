package onnx

import "github.com/fmps/fmps/pkg/graph"

var reduceOperators = map[string]operator{
	"ReduceSum":  reduction(graph.Value.Sum),
	"ReduceMean": {reduceAttributes, reduceMean},
	"ReduceMax":  reduction(graph.Value.Largest),
	"ReduceMin":  reduction(smallest),
	"ReduceProd": reduction(product),
	"ReduceL2":   {reduceAttributes, reduceL2},
	"ArgMax":     {"axis keepdims select_last_index", argMax},
}

const reduceAttributes = "axes keepdims noop_with_empty_axes"

// A reducer leaves the axes that it reduces with size 1.
type reducer func(x graph.Value, axes ...int) graph.Value

func reduction(f reducer) operator {
	return operator{reduceAttributes, func(c call) []Tensor { return c.reduce(f) }}
}

func (c call) reduce(f reducer) []Tensor {
	x, axes := c.in(0), c.intsOf("axes")
	if len(axes) == 0 && !c.flag("noop_with_empty_axes") {
		axes = axesFrom(x, 0)
	}
	x = f(x, axes...)
	if c.args[0].Element == Bool { // Over no elements, the answer is infinite.
		x = x.Max(zero).Min(one)
	}
	return c.out(c.keepDims(x, axes...))
}

func reduceMean(c call) []Tensor {
	if !c.tensor(0).Element.Whole() {
		return c.reduce(graph.Value.Mean)
	}
	return c.reduce(func(x graph.Value, axes ...int) graph.Value {
		sum := x.Sum(axes...)
		return wholeQuotient(sum, graph.Scalar(float64(x.Size())/float64(sum.Size())))
	})
}

func reduceL2(c call) []Tensor {
	if !c.tensor(0).Element.Whole() {
		return c.reduce(graph.Value.Length)
	}
	return c.reduce(func(x graph.Value, axes ...int) graph.Value {
		squares := x.Square().Sum(axes...)
		nearest := round(squares.Sqrt()) // A GPU's root may be off either way.
		return nearest.Sub(squares.Less(nearest.Square()))
	})
}

func (c call) keepDims(x graph.Value, axes ...int) graph.Value {
	if c.int("keepdims", 1) == 0 {
		return dropAxes(x, axes...)
	}
	return x
}

func smallest(x graph.Value, axes ...int) graph.Value { return x.Neg().Largest(axes...).Neg() }

// product multiplies one half of an axis by the other, until one position is left.
func product(x graph.Value, axes ...int) graph.Value {
	for _, axis := range axes {
		for n := x.Dim(axis); n != 1; n = x.Dim(axis) {
			half := max((n+1)/2, 1)
			x = x.Pad(axis, 0, 2*half-n, 1)
			x = x.Slice(axis, 0, half).Mul(x.Slice(axis, half, half))
		}
	}
	return x
}

// firstLargest returns the smallest label among the largest elements along an axis.
func firstLargest(x, labels graph.Value, axis int) graph.Value {
	return smallest(graph.Where(x.Equal(x.Largest(axis)), labels, graph.Scalar(graph.MaxSize)), axis)
}

func argMax(c call) []Tensor {
	x, axis, direction := c.in(0), c.int("axis", 0), 1.0
	if c.flag("select_last_index") {
		direction = -1
	}
	at := firstLargest(x, coordinate(x, axis).Scale(direction), axis).Abs()
	return []Tensor{{c.keepDims(at, axis), Int64}}
}
