package device

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/graph"
)

var (
	benchModel = flag.String("model", models.Faces, "a bundled model, or a folder with model.onnx")
	benchBatch = flag.Int("batch", 1, "the batch, where the model leaves it open")
	benchTrain = flag.Bool("train", false, "take the gradient by the weights, and not by the input")
	benchSide  = flag.Int("side", 256, "the rows and columns, where the model leaves them open")
)

// BenchmarkKernels times the forward and backward pass of a model, and then each of its
// dispatches alone. The first run of a dispatch is shown too, since software adapters compile it then.
func BenchmarkKernels(b *testing.B) {
	device, start := testDevice(b), time.Now()
	plan, err := compile.Compile(passesOf(b, *benchModel), device.Target)
	require.NoError(b, err)
	planned := time.Now()
	cache := device.NewCache()
	defer cache.Close()
	program, err := cache.Load(b.Context(), plan)
	require.NoError(b, err)
	defer program.Close()
	fmt.Printf("%s: %d dispatches, %d shaders, planned in %v, loaded in %v\n",
		device.Adapter, len(plan.Step), len(plan.Shaders), planned.Sub(start), time.Since(planned))

	all, random := program.step, randomInputs(plan)
	// seconds leaves out the time that it takes to encode the commands.
	seconds := func(commands []command, times int) float64 {
		program.step = slices.Repeat(commands, times)
		reading, start := program.Start(Request{Inputs: random, Read: []int{0}}), time.Now()
		_, err := reading.Wait(b.Context())
		require.NoError(b, err)
		random = nil
		return time.Since(start).Seconds() / float64(times)
	}
	repeats := 100
	if device.Target.Software {
		repeats = 4
	}
	for start := time.Now(); !device.Target.Software && time.Since(start) < time.Second; {
		seconds(all, 10) // An idle GPU takes a while to raise its clock.
	}
	var rows []*profileRow
	for i, dispatch := range plan.Step {
		at := slices.IndexFunc(rows, func(r *profileRow) bool { return r.label == dispatch.Label })
		if at < 0 {
			at, rows = len(rows), append(rows, &profileRow{label: dispatch.Label})
		}
		rows[at].add(dispatch, seconds(all[i:i+1], 1), seconds(all[i:i+1], repeats))
	}
	printProfile(rows)
	for b.Loop() {
		seconds(all, 1)
	}
}

// passesOf returns a small output to wait for, the value and the gradients.
func passesOf(b *testing.B, model string) []graph.Value {
	b.Helper()
	folder := os.DirFS(model)
	if slices.Contains(models.Names(), model) {
		folder = models.Folder(model)
	}
	network, err := onnx.Open(folder, "model.onnx")
	require.NoError(b, err)
	b.Cleanup(network.Close)
	var inputs []graph.Value
	for _, port := range network.Inputs {
		shape := port.Filled(*benchSide)
		if len(shape) > 0 && port.Shape[0] == onnx.Dynamic {
			shape[0] = *benchBatch
		}
		inputs = append(inputs, graph.Input(port.Name, shape...))
	}
	by := inputs[:1]
	if *benchTrain {
		weights := network.Parameters()
		for name, value := range weights {
			weights[name] = graph.Input("weight "+name, value.Shape()...)
		}
		network, by = network.With(weights), slices.Collect(maps.Values(weights))
	}
	v, err := network.Apply(nil, inputs...)
	require.NoError(b, err)
	return append([]graph.Value{graph.Input("nothing"), v[0]},
		graph.Grads(v[0].Mul(graph.Input("dv", v[0].Shape()...)), by...)...)
}

// randomInputs are between 0 and 1, which suits a time too.
func randomInputs(plan *compile.Plan) map[string][]float32 {
	inputs := map[string][]float32{}
	for name, id := range plan.Inputs {
		for range plan.Buffers[id].Len {
			inputs[name] = append(inputs[name], rand.Float32())
		}
	}
	return inputs
}

// A profileRow adds up the dispatches that have one label.
type profileRow struct {
	label               string
	count, flops, bytes int
	first, seconds      float64
}

func (r *profileRow) add(d compile.Dispatch, first, seconds float64) {
	r.count, r.flops, r.bytes = r.count+1, r.flops+d.FLOPs, r.bytes+d.Bytes
	r.first, r.seconds = r.first+first, r.seconds+seconds
}

func printProfile(rows []*profileRow) {
	slices.SortFunc(rows, func(a, b *profileRow) int { return cmp.Compare(b.seconds, a.seconds) })
	fmt.Println("      ms  GFLOP/s       MB     GB/s  first ms  kernels")
	for _, r := range rows {
		fmt.Printf("%8.3f %8.1f %8.2f %8.1f %9.0f  %d x %s\n",
			r.seconds*1e3, float64(r.flops)/r.seconds/1e9, float64(r.bytes)/1e6, float64(r.bytes)/r.seconds/1e9, r.first*1e3,
			r.count, r.label)
	}
}
