package onnx_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/graph"
)

func open(file []byte) (*onnx.Model, error) {
	return onnx.Open(fstest.MapFS{"model.onnx": {Data: file}}, "model.onnx")
}

func TestFilesThatAreNoModelSayWhatTheyAre(t *testing.T) {
	for want, file := range map[string]string{
		"empty":                "",
		"HTML page":            "\n<!DOCTYPE html><html>",
		"Git LFS pointer":      "version https://git-lfs.github.com/spec/v1\noid sha256:00",
		"PyTorch checkpoint":   "PK\x03\x04archive/data.pkl",
		"cut short or damaged": "\x89PNG\r\n\x1a\n",
		"does not match":       string(ox.Model(18, ox.Initializer("w", []float32{1}, 1<<20), ox.Output("w"))),
		"more than the limit":  string(ox.Model(18, ox.Initializer("w", []float32{}, 1<<32, 1<<32), ox.Output("w"))),
	} {
		_, err := open([]byte(file))
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	file := ox.Folder(1)["model.onnx"].Data
	for n := 1; n < len(file); n++ {
		_, err := open(file[:n])
		require.ErrorContains(t, err, "cut short", "at %d bytes", n)
	}
}

func TestAllThatIsUnsupportedIsListedAtOnce(t *testing.T) {
	_, err := open(ox.Model(18,
		ox.Node("a = Loop x"), ox.Node("b = Loop x"), ox.Node("c = Relu x", ox.Attributes{"alpha": 0.1}),
		ox.Node("y = DepthToSpace x", ox.Attributes{"mode": "RDC"}), ox.Output("y"),
	))
	require.ErrorIs(t, err, onnx.ErrUnsupported)
	assert.EqualError(t, err,
		`model.onnx: unsupported operators: DepthToSpace with mode=RDC (node "y"), Loop (node "a" and 1 more), `+
			`Relu with alpha (node "c")`)
}

func TestABadNodeIsNamed(t *testing.T) {
	cycle := slices.Concat(ox.Node("y = Relu z"), ox.Node("z = Relu y"))
	for want, node := range map[string]ox.Message{
		`MatMul (node "y"): matmul: [2 3] and [2 3] differ`: ox.Node("y = MatMul x x"),
		`nothing before it computes its input "z"`:          ox.Node("y = Add x z"),
		`nothing before it computes its input "y"`:          cycle,
		"input 1 is missing":                                ox.Node("y = Div x"),
		"input 1 must be a constant":                        ox.Node("y = Reshape x x"),
		`nothing computes the output "y"`:                   ox.Node("z = Relu x"),
	} {
		model, err := open(ox.Model(18, ox.Input("x", 2, 3), node, ox.Output("y")))
		require.NoError(t, err)
		_, err = model.Apply(nil, graph.Input("x", 2, 3))
		assert.ErrorContains(t, err, want)
	}
}

func externalModel(location string) []byte {
	return ox.Model(18, ox.External("w", location, 4, 2000), ox.Output("w"))
}

func TestExternalData(t *testing.T) {
	numbers := graphtest.Eval(t, graph.Iota(2001), nil)
	data, err := binary.Append(nil, binary.LittleEndian, interp.Convert[float32](numbers))
	require.NoError(t, err)
	folder := fstest.MapFS{
		"m/model.onnx": {Data: externalModel("model.onnx.data")}, "m/model.onnx.data": {Data: data}, "secret": {Data: data},
	}

	model, err := onnx.Open(folder, "m/model.onnx")
	require.NoError(t, err)
	outputs, err := model.Apply(nil)
	require.NoError(t, err)
	assert.Equal(t, graph.OpWeight, outputs[0].Op(), "a large tensor stays in its file")
	assert.Equal(t, numbers[1:], graphtest.Eval(t, outputs[0], nil))

	folder["m/half.data"] = &fstest.MapFile{Data: data[:4000]}
	for location, want := range map[string]string{
		"../secret": "outside the model's folder", "/secret": "outside the model's folder",
		`..\secret`:   "outside the model's folder",
		"absent.data": "absent.data: file does not exist", "half.data": "half.data: the file is cut short",
	} {
		folder["m/model.onnx"].Data = externalModel(location)
		_, err := onnx.Open(folder, "m/model.onnx")
		assert.ErrorContains(t, err, want)
	}
}
