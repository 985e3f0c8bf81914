package graph_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

// requireGradients compares each variable's gradient with central differences in random directions.
func requireGradients(t *testing.T, b *graphtest.Builder, v graph.Value) {
	t.Helper()
	const h = 1e-7
	loss := b.Loss(v).Reshape(-1).Sum(0)
	for _, x := range b.Variables {
		gradient := graph.Grad(loss, x)
		require.Equal(t, x.Shape(), gradient.Shape())
		direction := graph.Const(graphtest.Numbers(x.Size(), b.NormFloat64), x.Shape()...)
		moved := func(step float64) float64 {
			inputs := maps.Clone(b.Data)
			inputs[x.Attrs().Name] = graphtest.Eval(t, x.Add(direction.Scale(step)), b.Data)
			return graphtest.Eval(t, loss, inputs)[0]
		}
		slope := graphtest.Eval(t, gradient.Mul(direction).Reshape(-1).Sum(0), b.Data)
		graphtest.RequireNear(t, []float64{(moved(h) - moved(-h)) / (2 * h)}, slope, 1e-5, x.Attrs().Name)
	}
}

func TestEachGradientMatchesFiniteDifferences(t *testing.T) {
	for op, build := range graphtest.Primitives {
		if op == graph.OpF16 || op == graph.OpBF16 {
			continue // These are staircases, whose gradient is 1 by convention.
		}
		for seed := range 25 {
			t.Run(fmt.Sprint(op, "/", seed), func(t *testing.T) {
				b := graphtest.New(seed)
				requireGradients(t, b, build(b))
			})
		}
	}
}

func TestGradientsOfNetworksMatchFiniteDifferences(t *testing.T) {
	for seed := range 60 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := graphtest.New(seed)
			requireGradients(t, b, b.Network(6))
		})
	}
}

func TestGradientsCanBeDifferentiated(t *testing.T) {
	for seed := range 15 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := graphtest.New(seed)
			loss := b.Loss(b.Network(4))
			requireGradients(t, b, graph.Grad(loss, b.Variables[0]))
		})
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	assert.Subset(t, slices.Collect(maps.Keys(graphtest.Primitives)), graph.DifferentiableOps())
}

func TestGradientsAtSpecialPoints(t *testing.T) {
	x := graph.Input("x", 1, 3)
	for name, c := range map[string]struct {
		y        graph.Value
		at, want []float64
	}{
		"the length of zero":      {x.Norm(), []float64{0, 0, 0}, []float64{0, 0, 0}},
		"a rectifier":             {x.Max(graph.Scalar(0)), []float64{-1, 0, 1}, []float64{0, 0, 1}},
		"a tie for the largest":   {x.Largest(1), []float64{2, 1, 2}, []float64{0.5, 0, 0.5}},
		"rounding to float16":     {x.RoundTo(graph.Float16), []float64{-3, 0, 0.1}, []float64{1, 1, 1}},
		"rounding to bfloat16":    {x.RoundTo(graph.BFloat16), []float64{-3, 0, 0.1}, []float64{1, 1, 1}},
		"a cube":                  {x.Pow(graph.Scalar(3)), []float64{-3, 0, 2}, []float64{27, 0, 12}},
		"a power of zero":         {x.Pow(graph.Scalar(0)), []float64{-3, 0, 2}, []float64{0, 0, 0}},
		"something independent":   {graph.Scalar(4), []float64{1, 2, 3}, []float64{0, 0, 0}},
		"the variable on its own": {x, []float64{1, 2, 3}, []float64{1, 1, 1}},
	} {
		assert.Equal(t, c.want, graphtest.Eval(t, graph.Grad(c.y, x), interp.Inputs{"x": c.at}), name)
	}
}

func TestGradientByAnInnerValue(t *testing.T) {
	inner := graph.Input("x", 2).Scale(10)
	gradient := graph.Grad(inner.Square(), inner)
	assert.Equal(t, []float64{20, 40}, graphtest.Eval(t, gradient, interp.Inputs{"x": {1, 2}}))
}

func TestTryGradFailsOnlyWhereEveryGradientIsZero(t *testing.T) {
	x, matrix := graph.Input("x", 1, 3), graph.Input("matrix", 3, 3)
	weights, zero := graph.Const([]int{1, 2, 4}, 1, 3), graph.Scalar(0)
	straightThrough := func(x graph.Value) graph.Value { return x.Add(x.Floor().Sub(x)) }
	levels := func() graph.Value { return x.Max(zero).Scale(255).Div(graph.Scalar(8)) }
	for name, y := range map[string]graph.Value{
		"no path":                     x.Floor(),
		"a straight-through estimate": straightThrough(x),
		"one between layers":          straightThrough(x.Pad(1, 1, 1, 0).Slice(1, 0, 3).MatMul(matrix)).Softmax(1),
		"one that repeats its input":  levels().Add(levels().Floor().Sub(levels())),
		"a factor of zero":            x.Exp().Scale(0),
	} {
		_, ok := graph.TryGrad(y, x)
		assert.False(t, ok, name)
	}
	for name, y := range map[string]graph.Value{
		"a path around the estimate":     straightThrough(x).Add(x),
		"terms with other factors":       x.Scale(2).Sub(x.Scale(3)),
		"terms from other places":        x.Slice(1, 0, 2).Sub(x.Slice(1, 1, 2)),
		"elements whose sum is constant": x.Flip(1).Mul(weights).Sub(x.Mul(weights.Flip(1))),
		"one branch":                     graph.Where(x.Less(zero), x, x.Floor()),
	} {
		_, ok := graph.TryGrad(y, x)
		assert.True(t, ok, name)
	}
}
