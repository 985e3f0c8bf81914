package gpu

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/onnx"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/graph"
)

var benchModel = flag.String("model", "", "a folder with model.onnx, in place of the default model")

// BenchmarkKernels times the forward and backward pass of a model, and then each of its
// dispatches alone. The first run of a dispatch is shown too, since drivers compile it then.
func BenchmarkKernels(b *testing.B) {
	device := testDevice(b)
	folder := models.Folder(models.Faces)
	if *benchModel != "" {
		folder = os.DirFS(*benchModel)
	}
	network, err := onnx.Open(folder, "model.onnx")
	require.NoError(b, err)
	defer network.Close()
	var inputs []graph.Value
	for _, port := range network.Inputs {
		inputs = append(inputs, graph.Input(port.Name, port.Filled(1)...))
	}
	v, err := network.Apply(nil, inputs...)
	require.NoError(b, err)

	start := time.Now()
	plan, err := compile.Compile([]graph.Value{graph.Grad(v[0].Mul(graph.Input("dv", v[0].Shape()...)), inputs[0]), v[0]}, device.Target)
	require.NoError(b, err)
	planned := time.Now()
	cache := device.NewCache()
	defer cache.Close()
	program, err := cache.Load(b.Context(), plan)
	require.NoError(b, err)
	defer program.Close()
	fmt.Printf("%s: %d dispatches, %d shaders, planned in %v, loaded in %v\n",
		device.Adapter, len(plan.Step), len(plan.Shaders), planned.Sub(start), time.Since(planned))

	all := program.step
	milliseconds := func(commands []command, times int) float64 {
		program.step = slices.Repeat(commands, times)
		start := time.Now()
		_, err := program.Start(Run{Inputs: map[string][]float32{"t": {0.5}}, Read: []int{0}}).Wait(b.Context())
		require.NoError(b, err)
		return time.Since(start).Seconds() * 1000 / float64(times)
	}
	type row struct {
		label       string
		count       int
		first, each float64
	}
	rows := map[string]*row{}
	var order []*row
	for i, dispatch := range plan.Step {
		if rows[dispatch.Label] == nil {
			rows[dispatch.Label] = &row{label: dispatch.Label}
			order = append(order, rows[dispatch.Label])
		}
		r := rows[dispatch.Label]
		r.count, r.first, r.each = r.count+1, r.first+milliseconds(all[i:i+1], 1), r.each+milliseconds(all[i:i+1], 10)
	}
	slices.SortFunc(order, func(a, b *row) int { return cmp.Compare(b.each, a.each) })
	for _, r := range order {
		fmt.Printf("%8.2f ms %8.0f ms first %3d x %s\n", r.each, r.first, r.count, r.label)
	}
	for b.Loop() {
		milliseconds(all, 1)
	}
}
