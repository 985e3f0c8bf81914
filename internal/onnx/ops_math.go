package onnx

import "github.com/fmps/fmps/pkg/graph"

var mathOperators = map[string]operator{
	"Identity":   unary(func(x graph.Value) graph.Value { return x }),
	"Neg":        unary(graph.Value.Neg),
	"Abs":        unary(graph.Value.Abs),
	"Floor":      unary(graph.Value.Floor),
	"Exp":        unary(graph.Value.Exp),
	"Log":        unary(graph.Value.Log),
	"Sqrt":       unary(graph.Value.Sqrt),
	"Reciprocal": unary(graph.Value.Reciprocal),
	"Sin":        unary(graph.Value.Sin),
	"Cos":        unary(graph.Value.Cos),
	"Tanh":       unary(graph.Value.Tanh),
	"Sigmoid":    unary(graph.Value.Sigmoid),
	"Erf":        unary(graph.Value.Erf),
	"Relu":       unary(func(x graph.Value) graph.Value { return x.Max(graph.Scalar(0)) }),
	"Add":        binaryOp(graph.Value.Add),
	"Sub":        binaryOp(graph.Value.Sub),
	"Mul":        binaryOp(graph.Value.Mul),
	"Pow":        {"", func(c call) []Tensor { return c.rounded(c.in(0).Pow(c.in(1))) }},
	"Div":        {"", func(c call) []Tensor { return c.rounded(c.in(0).Div(c.in(1))) }},
	"MatMul":     binaryOp(graph.Value.MatMul),
	"Gemm":       {"alpha beta transA transB", gemm},
	"ReduceSum":  reduction(graph.Value.Sum),
	"ReduceMean": reduction(graph.Value.Mean),
	"ReduceMax":  reduction(graph.Value.Largest),
	"Cast":       {"to=1|6|7|9|11 saturate", cast},
}

func unary(f func(graph.Value) graph.Value) operator {
	return operator{"", func(c call) []Tensor { return c.out(f(c.in(0))) }}
}

func binaryOp(f func(a, b graph.Value) graph.Value) operator {
	return operator{"", func(c call) []Tensor { return c.out(f(c.in(0), c.in(1))) }}
}

// rounded is out, for a result that integer inputs make whole.
func (c call) rounded(v graph.Value) []Tensor {
	if c.args[0].Whole {
		// A GPU's division and power may fall a rounding error short of an exact result.
		v = truncate(v.Scale(1 + 1.0/(1<<21)))
	}
	return c.out(v)
}

func truncate(v graph.Value) graph.Value {
	magnitude := v.Abs().Floor()
	return graph.Where(v.Less(graph.Scalar(0)), magnitude.Neg(), magnitude)
}

func cast(c call) []Tensor {
	const boolean = 9
	x, to := c.in(0), c.int("to", float32Type)
	whole := elementTypes[uint64(to)].whole
	if to == boolean {
		x = x.Equal(graph.Scalar(0)).Complement()
	} else if whole && !c.args[0].Whole {
		x = truncate(x)
	}
	return []Tensor{{x, whole}}
}

func gemm(c call) []Tensor {
	a, b := c.in(0), c.in(1)
	if c.int("transA", 0) != 0 {
		a = a.Transpose(1, 0)
	}
	if c.int("transB", 0) != 0 {
		b = b.Transpose(1, 0)
	}
	y := a.MatMul(b).Scale(c.float("alpha", 1))
	if c.has(2) {
		y = y.Add(c.in(2).Scale(c.float("beta", 1)))
	}
	return c.out(y)
}

func reduction(f func(graph.Value, ...int) graph.Value) operator {
	return operator{"axes keepdims noop_with_empty_axes", func(c call) []Tensor {
		x, axes := c.in(0), c.intsOf("axes")
		if len(axes) == 0 && c.int("noop_with_empty_axes", 0) == 0 {
			axes = axesFrom(x, 0)
		}
		if x = f(x, axes...); c.int("keepdims", 1) == 0 {
			x = dropAxes(x, axes)
		}
		return c.rounded(x)
	}}
}
