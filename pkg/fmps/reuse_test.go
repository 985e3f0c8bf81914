package fmps

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/graph"
)

func TestGPUMemoryStopsGrowingWithThePicture(t *testing.T) {
	m, err := Load(models.Folder(models.Photo))
	require.NoError(t, err)
	defer m.Close()
	bytes := map[int]int{}
	for _, side := range []int{256, 512, 1024, 2048} {
		options := Options{Conditions: []Condition{Upscale(waves(side/4, side/4), 4)}}
		bytes[side] = gpuBytes(t, m, options, compile.Target{StorageBuffers: 8, BufferBytes: 128 << 20})
	}
	t.Log("bytes by the result's side:", bytes)
	assert.Less(t, bytes[256], bytes[512])
	assert.LessOrEqual(t, max(bytes[1024], bytes[2048]), bytes[512])
}

// A kept plan must serve every run that differs only in its numbers, and no other.
func TestAPlanIsKeptAcrossRuns(t *testing.T) {
	velocity := func(x, t graph.Value) graph.Value { return x.Sub(Blur{Sigma: new(1.0)}.Apply(x).Scale(0.5)).Mul(t) }
	plans := 0
	m := modelOf(t, []int{3, 16, 16}, func(x, t graph.Value) graph.Value { plans++; return velocity(x, t) })
	picture := waves(16, 16)
	with := func(c Condition, o Options) Options { o.Conditions = []Condition{c}; return o }
	hole := Inpaint(picture, pictures.CentreHole(16))
	other := Inpaint(pictures.Random(16, 1), pictures.Mask(picture.Rect, image.Rect(1, 2, 3, 4)))
	toward := func(level float64) Condition {
		return Distance(func(x graph.Value) graph.Value { return x.Shift(-level).Norm() })
	}
	for i, c := range []struct {
		options Options
		planned bool
	}{
		{with(hole, Options{}), true},
		{with(other, Options{Seed: 5, Strength: new(1.0), Steps: new(40), Noise: new(0.1), Texture: new(0.5)}), false},
		{with(hole, Options{Start: new(0.5)}), true},
		{with(hole, Options{Method: "flower"}), true},
		{with(hole.Weighted(2), Options{}), true},
		{with(Denoise(picture), Options{}), true},
		{with(hole, Options{}), false},
		{with(Deblur(picture, Blur{Kernel: pictures.Random(3, 1)}), Options{}), true},
		{with(Deblur(picture, Blur{Kernel: pictures.Random(3, 2)}), Options{}), true},
		{with(toward(0.5), Options{}), true},
		{with(toward(0.5), Options{}), false},
		{with(toward(0.25), Options{}), true},
		{with(hole, Options{Count: new(2)}), true},
		{with(hole, Options{}), false},
	} {
		before := plans
		got := sampleValues(t, m, c.options)
		assert.Equal(t, c.planned, plans > before, i)
		assert.Equal(t, sampleValues(t, modelOf(t, []int{3, 16, 16}, velocity), c.options), got, i)
	}
}

func TestTheTimesEmbeddingIsRightAtEveryStep(t *testing.T) {
	double := graph.Const([]float64{2, 2}, 1, 2)
	m := modelOf(t, []int{1, 1, 2}, func(x, t graph.Value) graph.Value {
		return t.Reshape(1, 1).MatMul(double).Add(x.Scale(0))
	})
	const steps = 2*timeRows + 5
	one, many := sampleValues(t, m, Options{Steps: new(1)}), sampleValues(t, m, Options{Steps: new(steps)})
	assert.InDelta(t, 2-(steps+1.0)/steps, many[0][0]-one[0][0], 1e-4, "Euler's sums of 2t")
}

// gpuBytes returns the memory of a run's first program, weights and all.
func gpuBytes(tb testing.TB, m *Model, options Options, target compile.Target) int {
	tb.Helper()
	r, err := prepared(tb, m, options)
	require.NoError(tb, err)
	first := r.jobsBySize()[0][0]
	recipe := r.stepRecipe(first.batch, first.tile.Size())
	plan, err := compile.Compile(recipe.Outputs(m.loaded.Denoiser), target, recipe.Changing...)
	require.NoError(tb, err)
	return plan.Bytes()
}
