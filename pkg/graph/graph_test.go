package graph_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

func TestValuesWorkedByHand(t *testing.T) {
	x := graph.Iota(6).Reshape(2, 3)
	picture := graph.Iota(9).Reshape(1, 1, 3, 3)
	kernel := graph.Const([]int{1, 10, 100, 1000}, 1, 1, 2, 2)
	for name, c := range map[string]struct {
		v     graph.Value
		shape graph.Shape
		want  []float64
	}{
		"transpose": {x.Transpose(1, 0), graph.Shape{3, 2}, []float64{0, 3, 1, 4, 2, 5}},
		"flip":      {x.Flip(-1), graph.Shape{2, 3}, []float64{2, 1, 0, 5, 4, 3}},
		"stride":    {x.Stride(1, 0, 2, 2), graph.Shape{2, 2}, []float64{0, 2, 3, 5}},
		"pad":       {x.Pad(1, 1, 0, 9), graph.Shape{2, 4}, []float64{9, 0, 1, 2, 9, 3, 4, 5}},
		"concat": {
			graph.Concat(0, graph.Iota(1), graph.Iota(2), graph.Iota(3)), graph.Shape{6}, []float64{0, 0, 1, 0, 1, 2},
		},
		"gather": {x.Gather(1, graph.Const([]int{2, -4}, 1, 2)), graph.Shape{2, 1, 2}, []float64{2, 0, 5, 3}},
		"resample": {
			x.Resample(0, [][]graph.Tap{{{Position: 0, Weight: 0.5}, {Position: 1, Weight: 2}}, {}}), graph.Shape{2, 3},
			[]float64{6, 8.5, 11, 0, 0, 0},
		},
		"mean":          {x.Mean(0), graph.Shape{1, 3}, []float64{1.5, 2.5, 3.5}},
		"norm":          {x.Norm(), graph.Shape{2, 1}, []float64{math.Sqrt(5), math.Sqrt(50)}},
		"normalize":     {x.Normalize(1.75, 0), graph.Shape{2, 3}, []float64{-0.75, -0.75, -0.75, 0.75, 0.75, 0.75}},
		"softmax":       {graph.Const([]int{1, 3}, 2).Log().Softmax(0), graph.Shape{2}, []float64{0.25, 0.75}},
		"matrices":      {x.MatMul(x.Transpose(1, 0)), graph.Shape{2, 2}, []float64{5, 14, 14, 50}},
		"matrix vector": {x.MatMul(graph.Iota(3)), graph.Shape{2}, []float64{5, 14}},
		"vector matrix": {graph.Iota(2).MatMul(x), graph.Shape{3}, []float64{3, 4, 5}},
		"empty sum":     {x.Slice(1, 0, 0).Exp().Sum(1), graph.Shape{2, 1}, []float64{0, 0}},
		"empty part":    {graph.Concat(0, graph.Iota(0), graph.Iota(2)), graph.Shape{2}, []float64{0, 1}},
		"two vectors":   {graph.Iota(3).MatMul(graph.Iota(3)), graph.Shape{}, []float64{5}},
		"conv":          {picture.Conv(kernel, graph.Window{}), graph.Shape{1, 1, 2, 2}, []float64{4310, 5421, 7643, 8754}},
		"dilated conv": {
			picture.Conv(kernel, graph.Window{Dilation: [2]int{2, 2}}), graph.Shape{1, 1, 1, 1}, []float64{8620},
		},
		"strided conv": {
			picture.Conv(kernel, graph.Window{Stride: [2]int{2, 2}, Before: [2]int{1, 0}, After: [2]int{0, 1}}),
			graph.Shape{1, 1, 2, 2}, []float64{1000, 200, 7643, 805},
		},
	} {
		assert.True(t, c.shape.Equal(c.v.Shape()), "%s has shape %v", name, c.v.Shape())
		graphtest.RequireNear(t, c.want, graphtest.Eval(t, c.v, nil), 1e-12, name)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	x := graph.Input("x", 2, 3)
	for want, build := range map[string]func(){
		"do not broadcast":       func() { x.Add(graph.Iota(2)) },
		"does not fit in [4 -1]": func() { x.Reshape(4, -1) },
		"a negative size":        func() { x.Reshape(-2, -3) },
		"no axis 2":              func() { x.Sum(2) },
		"not an order":           func() { x.Transpose(0, 0) },
		"leave axis 1":           func() { x.Slice(1, 2, 2) },
		"inner size":             func() { x.MatMul(x) },
		"differ outside axis 0":  func() { graph.Concat(0, x, x.Transpose(1, 0)) },
		"does not fit input":     func() { x.Conv(x, graph.Window{}) },
		"needs 4 numbers":        func() { graph.Const([]int{1}, 2, 2) },
		"more than the limit":    func() { graph.Input("huge", 1<<40, 1<<40) },
		"never set":              func() { x.Add(graph.Value{}) },
	} {
		var err error
		func() {
			defer graph.Catch(&err)
			build()
		}()
		assert.ErrorContains(t, err, want)
	}
}

func TestNoiseIsStandardNormalAndUncorrelated(t *testing.T) {
	const side = 300
	draw := func(key float64) graph.Value {
		return graph.Noise(graph.Scalar(key), graph.Scalar(0), graph.Iota(side).Reshape(side, 1), graph.Iota(side))
	}
	x := draw(1)
	for name, c := range map[string]struct {
		v            graph.Value
		mean, spread float64
	}{
		"mean":        {x, 0, 1},
		"variance":    {x.Square(), 1, math.Sqrt2},
		"tail":        {graph.Scalar(1.96).Less(x.Abs()), 0.05, 0.22},
		"next column": {x.Slice(1, 0, side-1).Mul(x.Slice(1, 1, side-1)), 0, 1},
		"next row":    {x.Slice(0, 0, side-1).Mul(x.Slice(0, 1, side-1)), 0, 1},
		"next key":    {x.Mul(draw(2)), 0, 1},
	} {
		assert.InDelta(t, c.mean, graphtest.Eval(t, c.v.Mean(0, 1), nil)[0], 4*c.spread/side, name)
	}
}
