package device

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/compile/cpu"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

var deviceKind = flag.String("device", string(GPU), "the device of the benchmark")

func cpuDevice(tb testing.TB) *Device {
	tb.Helper()
	device, err := Shared(tb.Context(), CPU)
	require.NoError(tb, err)
	return device
}

func testDevice(tb testing.TB) *Device {
	tb.Helper()
	device, err := Shared(tb.Context(), Kind(*deviceKind))
	require.NoError(tb, err)
	return device
}

// eachSchedule runs a test for the CPU, with and without its engine's features, and for GPUs and software adapters,
// within WebGPU's default limits. The latter have one schedule natively, and another in Chromium.
func eachSchedule(t *testing.T, name string, test func(*testing.T, compile.Target)) {
	t.Helper()
	t.Run(name+"/cpu", func(t *testing.T) { test(t, cpuDevice(t).Target) })
	t.Run(name+"/plain cpu", func(t *testing.T) {
		target := cpuDevice(t).Target
		target.CPU = cpu.Features{}.Print
		test(t, target)
	})
	for _, software := range []bool{true, false} {
		t.Run(fmt.Sprintf("%s/software=%v", name, software), func(t *testing.T) {
			test(t, compile.Target{
				Software: software, SwiftShader: software && testDevice(t).Target.SwiftShader, StorageBuffers: 8,
				BufferBytes: 128 << 20,
			})
		})
	}
}

// run fills every buffer with NaN first, so that a kernel which skips an element cannot pass.
func run(t *testing.T, target compile.Target, inputs map[string][]float32, outputs ...graph.Value) [][]float32 {
	t.Helper()
	plan, err := compile.Compile(outputs, target)
	require.NoError(t, err)
	for i, b := range plan.Buffers {
		if b.Data == nil && b.Weight == nil && b.Uniform == nil {
			plan.Buffers[i].Data = slices.Repeat([]float64{math.NaN()}, b.Bytes()/4)
		}
	}
	for _, dispatch := range slices.Concat(plan.Setup, plan.Prepare, plan.Step) {
		storage := slices.DeleteFunc(slices.Clone(dispatch.Buffers), func(id int) bool {
			return plan.Buffers[id].Uniform != nil
		})
		require.LessOrEqual(t, len(storage), target.StorageBuffers, dispatch.Label)
	}
	device := testDevice
	if target.CPU != nil {
		device = cpuDevice
	}
	cache := device(t).NewCache()
	defer cache.Close()
	results, err := cache.Once(t.Context(), plan, inputs)
	require.NoError(t, err)
	return results
}

func requireMatchesHost(
	t *testing.T, target compile.Target, b *graphtest.Builder, tolerance float64, outputs ...graph.Value,
) {
	t.Helper()
	for i, got := range run(t, target, b.Float32(), outputs...) {
		graphtest.RequireNear(t, graphtest.Eval(t, outputs[i], b.Data), got, tolerance, "output", i)
	}
}

func TestEachPrimitiveMatchesTheHost(t *testing.T) {
	seeds := map[graph.Kind]int{
		graph.Elementwise: 3, graph.View: 6, graph.Reduction: 8, graph.Normalization: 8, graph.Contraction: 18,
	}
	for _, op := range slices.Sorted(maps.Keys(graphtest.Primitives)) {
		for seed := range seeds[op.Kind()] {
			eachSchedule(t, fmt.Sprint(op, "/", seed), func(t *testing.T, target compile.Target) {
				b := graphtest.New(seed)
				tolerance := 2e-5
				if op == graph.OpTanh || op == graph.OpNoise {
					tolerance = 2e-4 // WGSL bounds tanh, and log near 1, more loosely.
				}
				requireMatchesHost(t, target, b, tolerance, b.WithGradients(graphtest.Primitives[op](b))...)
			})
		}
	}
}

func TestLargeAndAwkwardShapes(t *testing.T) {
	same := graph.Window{Before: [2]int{1, 1}, After: [2]int{1, 1}}
	for name, build := range map[string]func(b *graphtest.Builder) graph.Value{
		"the largest tiles": func(b *graphtest.Builder) graph.Value {
			return b.Normal(1, 2, 67, 63).Conv(b.Weight(69, 2, 3, 3), same)
		},
		"a long product": func(b *graphtest.Builder) graph.Value {
			return b.Normal(2, 300_007).MatMul(b.Normal(300_007, 3))
		},
		"a long sum":     func(b *graphtest.Builder) graph.Value { return b.Positive(300_007).Sum(0) },
		"a long maximum": func(b *graphtest.Builder) graph.Value { return b.Positive(2, 100_003).Neg().Largest(1) },
		"a long normalisation": func(b *graphtest.Builder) graph.Value {
			return b.Normal(20_000, 2, 4).Normalize(1e-5, 0, 2)
		},
		"a single element":  func(b *graphtest.Builder) graph.Value { return b.Normal(1, 1).MatMul(b.Normal(1, 1)).Exp() },
		"an input as it is": func(b *graphtest.Builder) graph.Value { return b.Normal(5) },
		"nine parts": func(b *graphtest.Builder) graph.Value {
			parts := make([]graph.Value, 9)
			for i := range parts {
				parts[i] = b.Normal(2, i+1)
			}
			return graph.Concat(1, parts...)
		},
		"nine readers": func(b *graphtest.Builder) graph.Value {
			x, total := b.Normal(3, 4), graph.Scalar(0)
			for range 9 {
				total = total.Add(x.MatMul(b.Weight(4, 4)))
			}
			return total
		},
	} {
		eachSchedule(t, name, func(t *testing.T, target compile.Target) {
			b := graphtest.New(1)
			requireMatchesHost(t, target, b, 2e-5, b.WithGradients(build(b))...)
		})
	}
}

func TestMoreWorkgroupsThanOneAxisHolds(t *testing.T) {
	const n = 64*65536 - 1 // odd, so that an invocation takes one element, and there are exactly 65,536 workgroups
	x := graph.Input("x", n)
	data := make([]float32, n)
	for i := range data {
		data[i] = float32(i)
	}
	eachSchedule(t, "", func(t *testing.T, target compile.Target) {
		pairs := x.Reshape(n, 1).Pad(1, 0, 1, 1)
		results := run(t, target, map[string][]float32{"x": data}, x.Shift(1), pairs.Sum(1),
			pairs.MatMul(graph.Const([]int{1, 1}, 2)))
		for kernel, got := range results {
			for i, y := range got {
				if y != float32(i+1) {
					t.Fatalf("kernel %d: element %d is %v", kernel, i, y)
				}
			}
		}
	})
}

func TestHardNumbers(t *testing.T) {
	b := graphtest.New(1)
	variable := func(data ...float64) graph.Value { return b.Given(data, len(data)) }
	large := variable(-100, -45, -12, 0, 12, 45, 100)
	angles := variable(-999.9, 31.4159, 1000, 12345.678)
	bases := variable(-3, -3, -2, 0, 0, 2)
	flat := b.Given(slices.Repeat([]float64{10000.7}, 6000), 2, 3000)
	offset := b.Given(graphtest.Numbers(6000, func() float64 { return 1e4 + 0.5*b.NormFloat64() }), 2, 3000)
	for name, c := range map[string]struct {
		x, y      graph.Value
		tolerance float64
	}{
		"tanh": {large, large.Tanh(), 1e-6},
		"silu": {large, large.Mul(large.Sigmoid()), 1e-6},
		"gelu": {large, large.Mul(large.Scale(math.Sqrt2 / 2).Erf().Shift(1)), 1e-6},
		"gelu by tanh": {
			large, large.Mul(large.Mul(large.Square().Scale(0.044715).Shift(1)).Scale(0.8).Tanh().Shift(1)), 1e-6,
		},
		"softmax":              {large, large.Softmax(0), 1e-6},
		"large angles":         {angles, angles.Sin().Add(angles.Cos()), 1e-6},
		"negative bases":       {bases, bases.Pow(variable(2, 3, -1, 0, 2, 0.5)), 1e-6},
		"a flat picture":       {flat, flat.Normalize(1e-5, 1), 1e-6},
		"a large mean":         {offset, offset.Normalize(1e-5, 1), 5e-4}, // float32 holds the mean to 1e-3 deviations
		"a length that is nil": {flat, flat.Sub(flat).Norm(), 0},
	} {
		gradient := graph.Grad(b.Loss(c.y), c.x)
		eachSchedule(t, name, func(t *testing.T, target compile.Target) {
			requireMatchesHost(t, target, b, c.tolerance, c.y, gradient)
		})
	}
}

func TestEachKindOfTileMatchesTheHost(t *testing.T) {
	for name, tile := range map[string]compile.Tile{
		"split":  {Pixels: 2, Blocks: 2, Across: 2, Down: 3, Slices: 3},
		"staged": {Pixels: 3, Blocks: 2, Across: 2, Down: 5, Slices: 1, Depth: 2},
	} {
		t.Run(name, func(t *testing.T) {
			b, target := graphtest.New(1), compile.Target{StorageBuffers: 8, BufferBytes: 128 << 20, Tile: &tile}
			padded := graph.Window{Before: [2]int{1, 1}, After: [2]int{1, 1}}
			strided := graph.Window{Before: [2]int{0, 2}, Stride: [2]int{2, 2}, Dilation: [2]int{1, 2}, Groups: 2}
			requireMatchesHost(t, target, b, 2e-5,
				b.Normal(2, 15, 5, 7).Conv(b.Weight(21, 15, 3, 3), padded),
				b.Normal(1, 16, 6, 11).Conv(b.Weight(8, 8, 2, 3), strided),
				b.Normal(3, 17, 30).MatMul(b.Normal(3, 30, 20)),
			)
		})
	}
}
