package scenario

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// conventions returns the prior of [ox.Network] with each way of counting time.
func conventions() map[string]fstest.MapFS {
	with := func(time string, parts ...ox.Message) fstest.MapFS {
		folder := edited(ox.TiledFolder(), `"noise": 1, "data": 0`, time)
		folder["model.onnx"].Data = ox.Model(18, slices.Concat(ox.Input("x", -1, 3, -1, -1), ox.Input("given", -1)),
			slices.Concat(parts...), ox.Output("y"))
		return folder
	}
	return map[string]fstest.MapFS{
		"ours": ox.TiledFolder(),
		"diffusers": with(`"noise": 1000, "data": 0`,
			ox.Initializer("k", []float32{1000}), ox.Node("t = Div given k"), ox.Network(), ox.Node("y = Identity v")),
		"torchcfm": with(`"noise": 0, "data": 1`,
			ox.Initializer("k", []float32{1}), ox.Node("t = Sub k given"), ox.Network(), ox.Node("y = Neg v")),
	}
}

// LargeActivation returns a model with a layer of 256x512x512 numbers. One step takes any sample to 0.5.
func LargeActivation() fstest.MapFS {
	return withNetwork(
		ox.Initializer("size", []int64{1, 4, 512, 512}, 4), ox.Node("wide = Expand t size"),
		ox.Initializer("w", slices.Repeat([]float32{0.125}, 256*4), 256, 4, 1, 1), ox.Node("layer = Conv wide w"),
		ox.Node("mean = ReduceMean layer"), ox.Node("y = Sub x mean"),
	)
}

// withSideFile has a factor of 1 in another file, as PyTorch's default export has its weights.
func withSideFile(location string) fstest.MapFS {
	return withNetwork(ox.External("w", location, 0, 1), ox.Node("y = Mul v w"))
}

func (do Client) folders(t *testing.T) {
	external := withSideFile("model.onnx.data")
	external["model.onnx.data"] = &fstest.MapFile{Data: binary.LittleEndian.AppendUint32(nil, math.Float32bits(1))}
	want := do.must(t, Job{Model: ox.TiledFolder(), Task: "generate"})
	for name, folder := range map[string]fstest.MapFS{
		"weights in a side file": external,
		"saved by Notepad":       edited(ox.TiledFolder(), "{\n", "\uFEFF{\r\n", "\n", "\r\n"),
		"names that are code": edited(withNetwork(ox.Initializer("*/}`;fn", []float32{1}), ox.Node("y = Mul v */}`;fn")),
			"tiny", `</script>../\"`),
	} {
		assert.Equal(t, want, do.must(t, Job{Model: folder, Task: "generate"}), name)
	}
}
