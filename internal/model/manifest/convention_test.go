package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

func TestClampKeepsTheEstimateInRange(t *testing.T) {
	c := Config{Prediction: "clean", Clamp: true, Range: []float64{0, 1}}
	x := graph.Const([]float64{-3, 0.5, 3}, 3)
	v := Velocity(c, x, graph.Scalar(0.5), func(x graph.Value) graph.Value { return x })
	assert.Equal(t, []float64{0, 0.5, 1}, graphtest.Eval(t, x.Sub(v.Scale(0.5)), interp.Inputs{}))
}
