package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

func TestTabulatingKeepsTheValues(t *testing.T) {
	for seed := range 100 {
		b := graphtest.New(seed)
		embedding := b.Network(5)
		time := b.Variables[0]
		embedding = embedding.Reshape(1, -1).MatMul(b.Weight(embedding.Size(), 3)).Add(b.Normal(3))
		x := b.Normal(3)
		original := x.Mul(embedding.Tanh()).Add(time.Sum(0, 1, 2, 3).Reshape())

		others := b.Normal(append([]int{2}, time.Shape()...)...)
		table := graph.Concat(0, others, time.Reshape(append([]int{1}, time.Shape()...)...).Scale(1))
		held := b.Given(graphtest.Eval(t, table, b.Data), table.Shape()...)
		got := graph.Tabulate([]graph.Value{original}, time, held, b.Given([]float64{2}), x.Attrs().Name)[0]
		graphtest.RequireNear(t, graphtest.Eval(t, original, b.Data), graphtest.Eval(t, got, b.Data), 1e-9, seed)
	}
}

func TestTabulatedProductsDoNotDependOnTheChangingInput(t *testing.T) {
	b := graphtest.New(1)
	time, x := graph.Input("time", 1, 1), graph.Input("x", 1, 4)
	y := x.Mul(time.MatMul(b.Weight(1, 4)).Sin().MatMul(b.Weight(4, 4))).MatMul(b.Weight(4, 2))
	perStep := 0
	for _, v := range graph.Sort(graph.Tabulate([]graph.Value{y}, time, graph.Input("times", 8, 1, 1), graph.Input("row"),
		"x")...) {
		leaves := graph.Sort(v)
		if v.Op() == graph.OpMatMul && (slices.Contains(leaves, time) || slices.Contains(leaves, x)) {
			perStep++
		}
	}
	assert.Equal(t, 1, perStep)
}
