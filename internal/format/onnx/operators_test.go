package onnx_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/graph"
)

// An operatorCase computes y from x = 0, 1, 2, ... in some shape. The answers are worked by hand;
// ONNX's own cases for every operator run in make conformance.
type operatorCase struct {
	opset int
	in    graph.Shape
	nodes []ox.Message
	out   graph.Shape
	want  []float64
}

func (c operatorCase) file() []byte {
	return ox.Model(c.opset, ox.Input("x", c.in...), slices.Concat(c.nodes...), ox.Output("y"))
}

func ints(name string, data ...int64) ox.Message     { return ox.Initializer(name, data, len(data)) }
func floats(name string, data ...float32) ox.Message { return ox.Initializer(name, data, len(data)) }

// resizeCase resizes a ramp of four, by each opset's default rule for coordinates.
func resizeCase(opset int, mode string, scale float32, want ...float64) operatorCase {
	line := map[bool]string{true: "y = Resize x s", false: "y = Resize x _ s"}[opset < 11]
	return operatorCase{
		opset, graph.Shape{4}, []ox.Message{floats("s", scale), ox.Node(line, ox.Attributes{"mode": mode})},
		graph.Shape{len(want)}, want,
	}
}

var operatorCases = map[string]operatorCase{
	"shape arithmetic": {18, graph.Shape{2, 3}, []ox.Message{
		ox.Node("s = Shape x"), ints("i", -1), ox.Node("w = Gather s i"), ints("two", 2), ox.Node("half = Div w two"),
		ox.Node("to = Concat half i", ox.Attributes{"axis": 0}), ox.Node("y = Reshape x to"),
	}, graph.Shape{1, 6}, []float64{0, 1, 2, 3, 4, 5}},
	"reshape copies a zero": {
		13, graph.Shape{2, 1, 2}, []ox.Message{ints("s", 0, -1), ox.Node("y = Reshape x s")}, graph.Shape{2, 2},
		[]float64{0, 1, 2, 3},
	},
	"slice backwards to the start": {13, graph.Shape{5}, []ox.Message{
		ints("start", -1), ints("end", math.MinInt64), ints("step", -2), ox.Node("y = Slice x start end _ step"),
	}, graph.Shape{3}, []float64{4, 2, 0}},
	"nodes in any order": {13, graph.Shape{3}, []ox.Message{
		ox.Node("y = Sub b a"), ox.Node("b = Mul a a"), ox.Node("a = Add x x"),
	}, graph.Shape{3}, []float64{0, 2, 12}},
	"uneven split": {
		18, graph.Shape{5}, []ox.Message{ox.Node("a y = Split x", ox.Attributes{"num_outputs": 2})}, graph.Shape{2},
		[]float64{3, 4},
	},
	"axes as attributes": {11, graph.Shape{2, 2}, []ox.Message{
		ox.Node("m = ReduceMean x", ox.Attributes{"axes": []int{0}, "keepdims": 0}),
		ox.Node("y = Unsqueeze m", ox.Attributes{"axes": []int{-1, 0}}),
	}, graph.Shape{1, 2, 1}, []float64{1, 2}},
	"softmax before opset 13": {
		11, graph.Shape{1, 2, 2}, []ox.Message{ox.Node("z = Sub x x"), ox.Node("y = Softmax z")}, graph.Shape{1, 2, 2},
		[]float64{.25, .25, .25, .25},
	},
	"softmax from opset 13": {
		13, graph.Shape{1, 2, 2}, []ox.Message{ox.Node("z = Sub x x"), ox.Node("y = Softmax z")}, graph.Shape{1, 2, 2},
		[]float64{.5, .5, .5, .5},
	},
	"softsign": {
		13, graph.Shape{4}, []ox.Message{ox.Node("y = Softsign x")}, graph.Shape{4}, []float64{0, 1.0 / 2, 2.0 / 3, 3.0 / 4},
	},
	"gemm": {13, graph.Shape{2, 2}, []ox.Message{
		floats("c", 10, 20), ox.Node("y = Gemm x x c", ox.Attributes{"transB": 1, "alpha": 2.0, "beta": 0.5}),
	}, graph.Shape{2, 2}, []float64{7, 16, 11, 36}},
	"pool that leaves out the padding": {13, graph.Shape{1, 1, 1, 3}, []ox.Message{
		ox.Node("y = AveragePool x", ox.Attributes{"kernel_shape": []int{1, 2}, "pads": []int{0, 0, 0, 1}}),
	}, graph.Shape{1, 1, 1, 3}, []float64{0.5, 1.5, 2}},
	"conv with same padding": {13, graph.Shape{1, 1, 1, 3}, []ox.Message{
		ox.Initializer("w", []float32{1, 10}, 1, 1, 1, 2), ox.Node("y = Conv x w", ox.Attributes{"auto_pad": "SAME_LOWER"}),
	}, graph.Shape{1, 1, 1, 3}, []float64{0, 10, 21}},
	"linear resize at opset 10":    resizeCase(10, "linear", 2, 0, .5, 1, 1.5, 2, 2.5, 3, 3),
	"nearest resize at opset 10":   resizeCase(10, "nearest", 1.5, 0, 0, 1, 2, 2, 3),
	"linear resize at opset 11":    resizeCase(11, "linear", 2, 0, .25, .75, 1.25, 1.75, 2.25, 2.75, 3),
	"nearest resize at opset 11":   resizeCase(11, "nearest", 1.5, 0, 0, 1, 2, 2, 3),
	"linear resize at opset 13":    resizeCase(13, "linear", 2, 0, .25, .75, 1.25, 1.75, 2.25, 2.75, 3),
	"nearest resize at opset 13":   resizeCase(13, "nearest", 1.5, 0, 0, 1, 2, 2, 3),
	"linear resize at opset 18":    resizeCase(18, "linear", 2, 0, .25, .75, 1.25, 1.75, 2.25, 2.75, 3),
	"nearest resize at opset 18":   resizeCase(18, "nearest", 1.5, 0, 0, 1, 2, 2, 3),
	"shrinking at opset 10":        resizeCase(10, "nearest", 0.25, 0),
	"uneven shrinking at opset 10": resizeCase(10, "nearest", 0.75, 0, 2, 3),
	"shrinking at opset 11":        resizeCase(11, "nearest", 0.25, 1),
	// With this epsilon, four neighbours normalise to (-3, -1, 1, 3)/4.
	"a scale for each group at opset 18": {18, graph.Shape{1, 8, 1}, []ox.Message{
		floats("s", 4, 40), floats("b", 0, 1),
		ox.Node("y = GroupNormalization x s b", ox.Attributes{"num_groups": 2, "epsilon": 2.75}),
	}, graph.Shape{1, 8, 1}, []float64{-3, -1, 1, 3, -29, -9, 11, 31}},
	"a scale for each channel at opset 21": {21, graph.Shape{1, 8, 1}, []ox.Message{
		floats("s", 4, 8, 12, 16, 20, 24, 28, 32), floats("b", 0, 0, 0, 0, 0, 0, 0, 1),
		ox.Node("y = GroupNormalization x s b", ox.Attributes{"num_groups": 2, "epsilon": 2.75}),
	}, graph.Shape{1, 8, 1}, []float64{-3, -2, 3, 12, -15, -6, 7, 25}},
}

func TestOperators(t *testing.T) {
	for name, c := range operatorCases {
		t.Run(name, func(t *testing.T) {
			model, err := open(c.file())
			require.NoError(t, err)
			outputs, err := model.Apply(nil, graph.Iota(c.in.Size()).Reshape(c.in...))
			require.NoError(t, err)
			assert.Equal(t, c.out, outputs[0].Shape())
			graphtest.RequireNear(t, c.want, graphtest.Eval(t, outputs[0], nil), 1e-7)
		})
	}
}
