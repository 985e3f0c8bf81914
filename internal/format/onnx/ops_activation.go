package onnx

import (
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

var activationOperators = map[string]operator{
	"Relu":      unary(func(x graph.Value) graph.Value { return x.Max(zero) }),
	"Tanh":      unary(graph.Value.Tanh),
	"Sigmoid":   unary(graph.Value.Sigmoid),
	"Softplus":  unary(softplus),
	"Softsign":  unary(func(x graph.Value) graph.Value { return x.Div(x.Abs().Shift(1)) }),
	"Mish":      unary(func(x graph.Value) graph.Value { return x.Mul(softplus(x).Tanh()) }),
	"HardSwish": unary(func(x graph.Value) graph.Value { return x.Mul(hardSigmoid(x, 1.0/6, 0.5)) }),
	"PRelu":     variadic(leaky),
	"LeakyRelu": withAlpha(0.01, func(x graph.Value, alpha float64) graph.Value {
		return leaky(x, graph.Scalar(alpha))
	}),
	"Swish": withAlpha(1, func(x graph.Value, alpha float64) graph.Value { return x.Mul(x.Scale(alpha).Sigmoid()) }),
	"Elu":   withAlpha(1, elu),
	"HardSigmoid": {"alpha beta", func(c call) []Tensor {
		return c.out(hardSigmoid(c.in(0), c.float("alpha", 0.2), c.float("beta", 0.5)))
	}},
	"Gelu":       {"approximate=none|tanh", gelu},
	"Softmax":    {"axis", func(c call) []Tensor { return c.out(c.in(0).Softmax(c.softmaxAxes()...)) }},
	"LogSoftmax": {"axis", logSoftmax},
}

func withAlpha(fallback float64, f func(x graph.Value, alpha float64) graph.Value) operator {
	return operator{"alpha", func(c call) []Tensor { return c.out(f(c.in(0), c.float("alpha", fallback))) }}
}

func leaky(x, slope graph.Value) graph.Value { return graph.Where(zero.Less(x), x, x.Mul(slope)) }

func elu(x graph.Value, alpha float64) graph.Value {
	return graph.Where(x.Less(zero), x.Min(zero).Exp().Shift(-1).Scale(alpha), x)
}

func hardSigmoid(x graph.Value, alpha, beta float64) graph.Value {
	return x.Scale(alpha).Shift(beta).Max(zero).Min(one)
}

// softplus is x itself from 20 on, where exp is on its way to overflow.
func softplus(x graph.Value) graph.Value {
	limit := graph.Scalar(20)
	return graph.Where(x.Less(limit), x.Min(limit).Exp().Shift(1).Log(), x)
}

func gelu(c call) []Tensor {
	x := c.in(0)
	gate := x.Scale(1 / math.Sqrt2).Erf()
	if c.text("approximate", "none") == "tanh" {
		gate = x.Mul(x.Square().Scale(0.044715).Shift(1)).Scale(math.Sqrt(2 / math.Pi)).Tanh()
	}
	return c.out(x.Mul(gate.Shift(1).Scale(0.5)))
}

func (c call) softmaxAxes() []int {
	if x := c.in(0); c.opset < 13 { // It flattened all the axes from this one on.
		return axesFrom(x, x.Axis(c.int("axis", 1)))
	}
	return []int{c.int("axis", -1)}
}

func logSoftmax(c call) []Tensor {
	axes := c.softmaxAxes()
	x := c.in(0).Sub(c.in(0).Largest(axes...))
	return c.out(x.Sub(x.Exp().Sum(axes...).Log()))
}
