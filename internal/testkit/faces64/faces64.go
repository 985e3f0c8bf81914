// Package faces64 is a small trained model for tests and benchmarks. PyTorch's values are on record
// for it, down to each sampler's steps.
package faces64

import (
	"embed"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"
)

// Folder is the model folder, with its test case.
//
//go:embed model.json model.onnx test_data_set_0
var Folder embed.FS

//go:embed steps/*.f32
var steps embed.FS

// Reference returns one of the tensors that steps/README.md lists.
func Reference(tb testing.TB, name string) []float32 {
	tb.Helper()
	file, err := steps.ReadFile("steps/" + name + ".f32")
	require.NoError(tb, err)
	values := make([]float32, len(file)/4)
	_, err = binary.Decode(file, binary.LittleEndian, values)
	require.NoError(tb, err)
	return values
}
