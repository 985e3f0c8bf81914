package e2e_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
)

// The model is 64 layers of 16 MiB. Each is transposed on its way to the GPU, and moves every
// number on by one place.
func TestAGigabyteModelRunsInASmallHeap(t *testing.T) {
	const layers, size = 64, 2048
	layer := make([]byte, 4*size*size)
	for i := range size {
		binary.LittleEndian.PutUint32(layer[4*(i*size+(i+1)%size):], math.Float32bits(1))
	}
	folder := func(parts ...ox.Message) http.Handler {
		return http.FileServerFS(fstest.MapFS{
			"model.json": {Data: []byte(strings.Replace(ox.Config, "3, 16, 16", "2, 32, 32", 1))},
			"model.onnx": {Data: ox.Model(18, append(parts, ox.Input("x", 1, 2, 32, 32), ox.Input("t", 1), ox.Output("v"))...)},
		})
	}
	parts := []ox.Message{ox.Node("h0 = Flatten x")}
	for i := range layers {
		parts = append(parts, ox.External(fmt.Sprint("w", i), "weights", i*len(layer), size, size),
			ox.Node(fmt.Sprintf("h%d = Gemm h%d w%[2]d", i+1, i), ox.Attributes{"transB": 1}))
	}
	parts = append(parts, ox.Node("shape = Shape x"), ox.Node(fmt.Sprintf("v = Reshape h%d shape", layers)))

	mux, address := newHost(t)
	mux.Handle("/large/", http.StripPrefix("/large", folder(parts...)))
	mux.Handle("/still/", http.StripPrefix("/still", folder(ox.Node("v = Sub x x"))))
	mux.HandleFunc("/large/weights", func(w http.ResponseWriter, _ *http.Request) {
		for range layers {
			_, _ = w.Write(layer)
		}
	})
	prependToWorker(t, mux, meterScript)

	got := await[struct {
		Start, End []float64
		Heap       int
	}](visit(t, browser.SwiftShader, address), t, `import("/docs/fmps.js").then(async ({ load }) => {
		const step = async (folder) =>
			[...(await (await load(folder, { device: "gpu" })).sample({ steps: 1, output: "array" }))[0]];
		return { start: await step("/still/"), end: await step("/large/"), heap: (await `+askMeter+`).goHeap };
	})`)
	t.Logf("the heap grew to %d MiB", got.Heap>>20)
	assert.Less(t, got.Heap, 256_000_000)
	require.Len(t, got.End, size)
	for i, x := range got.Start {
		require.InDelta(t, x-got.Start[(i+layers)%size], got.End[i], 1e-5)
	}
}
