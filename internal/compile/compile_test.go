package compile

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

var gpuTarget = Target{StorageBuffers: 8, BufferBytes: 128 << 20}

func TestEachPassKeepsTheValues(t *testing.T) {
	for seed := range 150 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := graphtest.New(seed)
			original := b.WithGradients(b.Network(7))
			want := [][]float64{graphtest.Eval(t, original[0], b.Data), graphtest.Eval(t, original[1], b.Data)}
			outputs := original
			for _, p := range passes {
				outputs = p.rewrite(outputs, gpuTarget)
				for i, output := range outputs {
					require.Equal(t, original[i].Shape(), output.Shape())
					graphtest.RequireNear(t, want[i], graphtest.Eval(t, output, b.Data), 1e-9, p.name)
				}
			}
		})
	}
}

// block is a residual block as PyTorch exports it, with channels first.
func block(b *graphtest.Builder, x graph.Value) graph.Value {
	c := x.Dim(1)
	y := x.Reshape(1, 2, -1).Normalize(1e-5, 2).Reshape(x.Shape()...).Mul(b.Weight(c, 1, 1))
	same := graph.Window{Before: [2]int{1, 1}, After: [2]int{1, 1}}
	return x.Add(y.Mul(y.Sigmoid()).Conv(b.Weight(c, c, 3, 3), same).Add(b.Weight(c, 1, 1)))
}

func blocks(n int) (x, y graph.Value) {
	x = graph.Input("x", 1, 16, 16, 12)
	y = x.Transpose(0, 3, 1, 2)
	for range n {
		y = block(graphtest.New(1), y)
	}
	return x, y.Transpose(0, 2, 3, 1)
}

func kinds(dispatches []Dispatch) string {
	var words []string
	for _, d := range dispatches {
		words = append(words, strings.Fields(d.Label)[0])
	}
	return strings.Join(words, " ")
}

func TestABlockIsTwoDispatchesEachWay(t *testing.T) {
	x, y := blocks(3)
	plan, err := Compile([]graph.Value{y, graph.Grad(y.Mul(graph.Input("dy", y.Shape()...)), x)}, gpuTarget)
	require.NoError(t, err)
	assert.Equal(t, "rows conv rows conv rows conv conv rows conv rows conv rows", kinds(plan.Step))
	assert.Empty(t, plan.Setup, "weights are reordered on their way up")
}

func TestLikeLayersShareShadersAndBuffers(t *testing.T) {
	scratch := func(n int) (buffers, shaders int) {
		_, y := blocks(n)
		plan, err := Compile([]graph.Value{y}, gpuTarget)
		require.NoError(t, err)
		return len(slices.DeleteFunc(plan.Buffers, func(b Buffer) bool { return b.Weight != nil })), len(plan.Shaders)
	}
	buffers, shaders := scratch(20)
	assert.Equal(t, 4, buffers)
	assert.Equal(t, 2, shaders)
}

func TestWhatNoInputChangesRunsOnce(t *testing.T) {
	table := graphtest.New(1).Weight(200, 200).Exp()
	plan, err := Compile([]graph.Value{graph.Input("x", 200, 200).Mul(table)}, gpuTarget)
	require.NoError(t, err)
	assert.Equal(t, "map", kinds(plan.Setup))
	assert.Equal(t, "map", kinds(plan.Step))
	assert.NotContains(t, plan.Shaders[plan.Step[0].Shader], "exp(")
}

func TestWhatOnlyHeldInputsChangeIsPrepared(t *testing.T) {
	plan, err := Compile([]graph.Value{graph.Input("x", 200).Mul(graph.Input("y", 200).Exp())}, gpuTarget, "x")
	require.NoError(t, err)
	assert.Equal(t, "map", kinds(plan.Prepare))
	assert.Equal(t, map[string]bool{"x": false, "y": true}, plan.Held)
	assert.NotContains(t, plan.Shaders[plan.Step[0].Shader], "exp(")
}

func attention(x graph.Value, heads int) graph.Value {
	q := x.Reshape(x.Dim(0), x.Dim(1), heads, -1).Transpose(0, 2, 1, 3)
	return q.MatMul(q.Sin().Transpose(0, 1, 3, 2)).Scale(0.3).Softmax(3).MatMul(q.Cos())
}

func TestAttentionOver4096TokensFitsTheDefaultLimits(t *testing.T) {
	x := graph.Input("x", 2, 4096, 256)
	y := attention(x, 4)
	_, err := Compile([]graph.Value{y, graph.Grad(y.Square(), x)}, gpuTarget)
	require.NoError(t, err)

	plan, err := Compile([]graph.Value{y}, gpuTarget)
	require.NoError(t, err)
	total := 0
	for _, b := range plan.Buffers {
		total += b.Bytes()
	}
	assert.Less(t, total, 256<<20, "the heads take turns in the same buffers")
}

func TestSeparateHeadsKeepTheValues(t *testing.T) {
	for windows, limit := range map[int]int{2: 200, 100: 9000} {
		b := graphtest.New(1)
		original := b.WithGradients(attention(b.Normal(windows, 10, 6), 3))
		separate := separateHeads(expand(original, Target{}), Target{BufferBytes: 4 * limit})
		for i, output := range separate {
			graphtest.RequireNear(t, graphtest.Eval(t, original[i], b.Data), graphtest.Eval(t, output, b.Data), 1e-9)
		}
		products := slices.DeleteFunc(graph.Sort(separate...), func(v graph.Value) bool { return v.Op() != graph.OpMatMul })
		assert.LessOrEqual(t, len(products), 6*6, "many small heads go in groups")
		for _, v := range products {
			assert.LessOrEqual(t, v.Size(), limit)
		}
	}
}

func TestGPUTilesKeepToTheDefaultLimits(t *testing.T) {
	b := graphtest.New(1)
	for range 3000 {
		size, stride := 1+b.IntN(5), 1+b.IntN(3)
		x := graph.Input("x", 1, 1+b.IntN(600), 5+b.IntN(300), 5+b.IntN(300))
		y := x.Conv(graph.Input("k", 1+b.IntN(600), x.Dim(1), size, size), graph.Window{Stride: [2]int{stride, stride}})
		c := contractionOf(underStrides(y))
		tile := gpuTile(c)
		_, span := c.span(tile)
		require.LessOrEqual(t, tile.invocations(), 256)
		require.LessOrEqual(t, tile.Depth*(span*tile.Down+4*c.taps()*tile.Across*tile.Blocks), workgroupVectors)
		require.True(t, tile.Slices == 1 || tile.invocations()*tile.Pixels*tile.Blocks <= workgroupVectors)
	}
}

func TestNoDispatchOutlastsASubmit(t *testing.T) {
	x := graph.Input("x", 1, 256, 1024, 1024) // as in the decoder of Stable Diffusion 3
	y := x.Conv(graph.Input("k", 256, 256, 3, 3), graph.Window{Before: [2]int{1, 1}, After: [2]int{1, 1}})
	plan, err := Compile([]graph.Value{y}, Target{StorageBuffers: 8, BufferBytes: 2 << 30})
	require.NoError(t, err)
	flops := 0
	for _, dispatch := range plan.Step {
		require.LessOrEqual(t, dispatch.Time(), LongestSubmit)
		require.LessOrEqual(t, dispatch.Workgroups, 65535)
		flops += dispatch.FLOPs
	}
	assert.InEpsilon(t, 2*9*256*y.Size(), flops, 1e-6)
	assert.LessOrEqual(t, len(plan.Shaders), 4, "the parts of a kernel share its shader")
}

func TestWhatNoDeviceCanRunIsRefused(t *testing.T) {
	for want, v := range map[string]graph.Value{
		"256 MiB is larger than this device's limit of 128 MiB": graph.Input("x", 256, 512, 512).Exp(),
		"the kernel is too large": graph.Input("x", 1, 1, 300,
			300).Conv(graph.Input("k", 1, 1, 299, 299), graph.Window{}),
	} {
		_, err := Compile([]graph.Value{v}, gpuTarget)
		assert.ErrorContains(t, err, want)
	}
}

// The snapshots make a change to the kernels show as a diff of WGSL.
func TestShadersMatchTheirSnapshots(t *testing.T) {
	_, y := blocks(1)
	plan, err := Compile([]graph.Value{y}, gpuTarget)
	require.NoError(t, err)
	for _, dispatch := range plan.Step {
		name, source := filepath.Join("testdata", kinds([]Dispatch{dispatch})+".wgsl"), plan.Shaders[dispatch.Shader]
		if *update {
			require.NoError(t, os.WriteFile(name, []byte(source), 0o644))
		}
		want, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, string(want), source, "if the change is meant, run go test ./internal/compile -update")
	}
}
