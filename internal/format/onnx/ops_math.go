package onnx

import (
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

var zero, one = graph.Scalar(0), graph.Scalar(1)

var mathOperators = map[string]operator{
	"Identity":   unary(func(x graph.Value) graph.Value { return x }),
	"Neg":        unary(graph.Value.Neg),
	"Abs":        unary(graph.Value.Abs),
	"Sign":       unary(sign),
	"Floor":      unary(graph.Value.Floor),
	"Ceil":       unary(func(x graph.Value) graph.Value { return x.Neg().Floor().Neg() }),
	"Round":      unary(round),
	"Exp":        unary(graph.Value.Exp),
	"Log":        unary(graph.Value.Log),
	"Sqrt":       unary(graph.Value.Sqrt),
	"Reciprocal": unary(graph.Value.Reciprocal),
	"Sin":        unary(graph.Value.Sin),
	"Cos":        unary(graph.Value.Cos),
	"Erf":        unary(graph.Value.Erf),
	"Add":        variadic(graph.Value.Add),
	"Sum":        variadic(graph.Value.Add),
	"Sub":        variadic(graph.Value.Sub),
	"Mul":        variadic(graph.Value.Mul),
	"Max":        variadic(graph.Value.Max),
	"Min":        variadic(graph.Value.Min),
	"Div":        {"", div},
	"Pow":        {"", pow},
	"Mod":        {"fmod", mod},
	"Clip":       {"", clip},

	"Not":            unary(graph.Value.Complement),
	"And":            variadic(graph.Value.Min),
	"Or":             variadic(graph.Value.Max),
	"Equal":          comparison(graph.Value.Equal),
	"Less":           comparison(graph.Value.Less),
	"Greater":        comparison(func(a, b graph.Value) graph.Value { return b.Less(a) }),
	"LessOrEqual":    comparison(lessOrEqual),
	"GreaterOrEqual": comparison(func(a, b graph.Value) graph.Value { return lessOrEqual(b, a) }),
	"IsNaN":          {"", isNaN},
	"Where":          {"", where},
	"Cast": {"to=1|6|7|9|10|11|16 saturate round_mode", func(c call) []Tensor {
		return c.cast(Element(c.int("to", 0)))
	}},
	"CastLike": {"saturate round_mode", func(c call) []Tensor { return c.cast(c.tensor(1).Element) }},
}

func unary(f func(graph.Value) graph.Value) operator {
	return operator{"", func(c call) []Tensor { return c.out(f(c.in(0))) }}
}

func variadic(f func(a, b graph.Value) graph.Value) operator {
	return operator{"", func(c call) []Tensor {
		values := c.all()
		for _, v := range values[1:] {
			values[0] = f(values[0], v)
		}
		return c.out(values[0])
	}}
}

func comparison(f func(a, b graph.Value) graph.Value) operator {
	return operator{"", func(c call) []Tensor { return []Tensor{{f(c.in(0), c.in(1)), Bool}} }}
}

func lessOrEqual(a, b graph.Value) graph.Value { return a.Less(b).Max(a.Equal(b)) }
func sign(x graph.Value) graph.Value           { return zero.Less(x).Sub(x.Less(zero)) }
func truncate(x graph.Value) graph.Value       { return x.Abs().Floor().Mul(sign(x)) }

// round takes a half to the even neighbour.
func round(x graph.Value) graph.Value {
	below, half := x.Floor(), graph.Scalar(0.5)
	odd := below.Sub(below.Scale(0.5).Floor().Scale(2))
	return below.Add(graph.Where(x.Sub(below).Equal(half), odd, half.Less(x.Sub(below))))
}

// wholeQuotient rounds toward zero. It divides an exact multiple, since a GPU's division may be off either way.
func wholeQuotient(a, b graph.Value) graph.Value { return round(a.Sub(a.Rem(b)).Div(b)) }

func div(c call) []Tensor {
	if a, b := c.in(0), c.in(1); c.args[0].Element.Whole() {
		return c.out(wholeQuotient(a, b))
	}
	return c.out(c.in(0).Div(c.in(1)))
}

func pow(c call) []Tensor {
	if base, exponent := c.in(0), c.in(1); c.args[0].Element.Whole() {
		return c.out(wholePower(base, exponent))
	}
	return c.out(c.in(0).Pow(c.in(1)))
}

// wholePower rounds toward zero. A GPU's power is off by several rounding errors, so an exponent from 0 to 63
// is done by repeated squaring. Any other, such as a root, is raised a little so as not to fall short.
func wholePower(base, exponent graph.Value) graph.Value {
	product, square, rest := one, base, exponent
	for range 6 {
		half := rest.Scale(0.5).Floor()
		product = graph.Where(rest.Equal(half.Scale(2)), product, product.Mul(square))
		square, rest = square.Square(), half
	}
	exact := rest.Equal(zero).Min(exponent.Equal(exponent.Floor()))
	return graph.Where(exact, product, truncate(base.Pow(exponent).Scale(1+1e-6)))
}

func mod(c call) []Tensor {
	b := c.in(1)
	rest := c.in(0).Rem(b)
	if !c.flag("fmod") { // The result has the divisor's sign.
		rest = graph.Where(sign(rest).Mul(sign(b)).Less(zero), rest.Add(b), rest)
	}
	return c.out(rest)
}

func clip(c call) []Tensor {
	x := c.in(0)
	if c.has(1) {
		x = x.Max(c.in(1))
	}
	if c.has(2) {
		x = x.Min(c.in(2))
	}
	return c.out(x)
}

// isNaN avoids x ≠ x, which shader compilers take to be false.
func isNaN(c call) []Tensor {
	return []Tensor{{lessOrEqual(c.in(0).Abs(), graph.Scalar(math.Inf(1))).Complement(), Bool}}
}

func where(c call) []Tensor {
	return []Tensor{{graph.Where(c.in(0), c.in(1), c.in(2)), c.args[1].Element}}
}

func (c call) cast(to Element) []Tensor {
	x := c.in(0)
	switch from := c.args[0].Element; {
	case to == from:
	case to == Bool:
		x = x.Equal(zero).Complement()
	case to.Whole() && !from.Whole():
		x = truncate(x)
	case to == Float16 || to == BFloat16:
		x = x.RoundTo(encodings[to])
	}
	return []Tensor{{x, to}}
}
