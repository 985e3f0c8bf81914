package fmps

import (
	"fmt"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// blurIterations of conjugate gradients undo a blur about as well as the exact inverse does.
const blurIterations = 12

// A degradation is an operator, with what the samplers and the tiling need to know of it.
type degradation struct {
	operator Operator
	// description is equal for equal operators, and empty for a user's own.
	description string
	// factor is the number of the model's pixels along a side of a measured one.
	factor int
	// reach is how many measured pixels beside a cut depend on what lies beyond it.
	reach int
	// gain is the inverse of the largest eigenvalue of AᵀA.
	gain float64
	// iterations is how many of conjugate gradients invert it. The identity needs none.
	iterations int
	// averages is set if each measured number is a weighted mean.
	averages  bool
	grey      bool
	nonlinear bool
}

func shrinking(factor int) degradation {
	if factor == 1 {
		return degradation{operator: Unchanged, description: "identity", factor: 1, gain: 1, averages: true}
	}
	return degradation{
		operator: Downscale(factor), description: fmt.Sprint("shrunk by ", factor),
		factor: factor, reach: 2, gain: float64(factor * factor), iterations: 3, averages: true,
	}
}

func (d degradation) isIdentity() bool { return d.iterations == 0 }

func (d degradation) then(description string, next Operator) degradation {
	first := d.operator
	d.description += ", " + description
	d.operator = func(x graph.Value) graph.Value { return next(first(x)) }
	return d
}

func (d degradation) blurred(blur Blur) degradation {
	d.reach, d.iterations = d.reach+blur.reach(), blurIterations
	return d.then(blur.description(), blur.Apply)
}

func (d degradation) greyed() degradation {
	squares := 0.0
	for _, w := range lumaWeights {
		squares += w * w
	}
	d.grey, d.gain, d.iterations = true, d.gain/squares, max(d.iterations, 2)
	return d.then("grey", Luma)
}

// degradationOf examines a user's operator on the input x. It is linear if its gradient does not depend on x.
func degradationOf(operator Operator, x graph.Value) degradation {
	y := operator(x)
	gradient := graph.Grad(y.Mul(graph.Input("dy", y.Shape()...)), x)
	return degradation{operator: operator, factor: 1, gain: 1, iterations: blurIterations, nonlinear: slices.Contains(graph.Sort(gradient), x)}
}

func (d degradation) mustBeLinear() {
	if d.nonlinear {
		graph.Refuse("the operator is not linear, or comes after a decoder, so it cannot go with piflow, a flower method or a start below 1")
	}
}

// transposed returns Aᵀy, for a linear operator on samples of a shape.
func transposed(operator Operator, y graph.Value, shape graph.Shape) graph.Value {
	x := graph.Input("any", shape...)
	return graph.Pullback(operator(x), x, y)
}
