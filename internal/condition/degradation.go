package condition

import (
	"slices"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// blurIterations of conjugate gradients undo a blur about as well as the exact inverse does.
const blurIterations = 12

// A degradation is a forward operator A, with what the samplers and the tiling need to know of it.
type degradation struct {
	operator Operator
	// factor is the number of the model's pixels along a side of a measured one.
	factor int
	// reach is the radius of its receptive field, in measured pixels.
	reach int
	// inverseNorm and iterations are those of a sampler.Measurement.
	inverseNorm float64
	iterations  int
	// averages is set if each measured value is a weighted mean of pixels.
	averages     bool
	grey, chroma bool
	nonlinear    bool
}

func downscaling(factor int) degradation {
	if factor == 1 {
		return degradation{operator: Unchanged, factor: 1, inverseNorm: 1, averages: true}
	}
	return degradation{
		operator: Downscale(factor), factor: factor, reach: 2,
		inverseNorm: float64(factor * factor), iterations: 3, averages: true,
	}
}

func (d degradation) isIdentity() bool { return d.iterations == 0 }

func (d degradation) then(next Operator) degradation {
	first := d.operator
	d.operator = func(x graph.Value) graph.Value { return next(first(x)) }
	return d
}

func (d degradation) blurred(blur Blur) degradation {
	d.reach, d.iterations = d.reach+blur.radius(), blurIterations
	return d.then(blur.Apply)
}

func (d degradation) greyed() degradation {
	squares := 0.0
	for _, w := range raster.LumaWeights {
		squares += w * w
	}
	d.grey, d.inverseNorm, d.iterations = true, d.inverseNorm/squares, max(d.iterations, 2)
	return d.then(Luma)
}

// degradationOf examines a user's operator on the input x. It is linear if its gradient does not depend on x.
func degradationOf(operator Operator, x graph.Value) degradation {
	y := operator(x)
	gradient := graph.Grad(y.Mul(graph.Input("dy", y.Shape()...)), x)
	return degradation{
		operator: operator, factor: 1, inverseNorm: 1, iterations: blurIterations,
		nonlinear: slices.Contains(graph.Sort(gradient), x),
	}
}
