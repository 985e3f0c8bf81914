package onnx_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/format/onnx"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/graph"
)

// plan takes a file as far as anything does without a GPU: it saves it again, and compiles its value and its gradient.
func plan(file []byte) (_ *compile.Plan, err error) {
	defer graph.Catch(&err)
	model, err := open(file)
	if err != nil {
		return nil, err
	}
	model.Parameters()
	if _, err := model.Save(io.Discard, onnx.Saving{Halve: true}); err != nil {
		return nil, err
	}
	var inputs []graph.Value
	for _, port := range model.Inputs {
		inputs = append(inputs, graph.Input(port.Name, port.Filled(2)...))
	}
	outputs, err := model.Apply(nil, inputs...)
	if err != nil {
		return nil, err
	}
	return compile.Compile(append(outputs, graph.Grads(outputs[0], inputs...)...),
		compile.Target{StorageBuffers: 8, BufferBytes: 128 << 20})
}

// FuzzOpen looks for a file that panics, hangs or exhausts the memory. Its seeds have a node of each operator.
func FuzzOpen(f *testing.F) {
	f.Add(ox.Folder(1)["model.onnx"].Data)
	f.Add(externalModel("model.onnx"))
	for _, c := range operatorCases {
		f.Add(c.file())
	}
	for _, op := range onnx.Operators() {
		for _, arguments := range []string{"x", "x x", "x k", "x i", "x i i", "x k c", "x c c c c", "x _ s", "i"} {
			f.Add(ox.Model(18, ox.Input("x", 1, 2, 2, 2), ox.Initializer("k", make([]float32, 16), 2, 2, 2, 2), ints("i", 1),
				floats("c", 1, 2),
				floats("s", 1, 1, 2, 2), ox.Node("y = "+op.Name+" "+arguments, op.Attributes), ox.Output("y")))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if p, err := plan(file); err == nil {
			assert.NotEmpty(t, p.Outputs)
		}
	})
}

func TestNoNameReachesAShader(t *testing.T) {
	const name = "}injected{"
	p, err := plan(ox.Model(18, ox.Input(name+"x", 2, 2),
		ox.Initializer(name+"w", slices.Repeat([]float32{1, 2}, 2000), 2, 2000),
		ox.Node(strings.ReplaceAll("@y = MatMul @x @w", "@", name)), ox.Output(name+"y")))
	require.NoError(t, err)
	require.NotEmpty(t, p.Shaders)
	assert.NotContains(t, strings.Join(p.Shaders, ""), "injected")
}
