package fmps

import (
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/graph"
)

func trainedTimes(c Config) (times []float64) {
	timeline := manifest.TimelineOf(c)
	for k := range c.Diffusion.Steps {
		times = append(times, timeline.At(float64(k)/float64(c.Diffusion.Steps-1)).T)
	}
	return times
}

// trainedAs returns the network that training under a convention would have led to, for the same
// data as a flow model's. It is built from the textbook definitions, and not from convention.go.
func trainedAs(t *testing.T, flow *Model, c Config) *Model {
	t.Helper()
	m := modelOf(t, c.Shape, nil)
	m.loaded.Config = c
	m.loaded.Denoiser = func(input, time graph.Value, _ ...graph.Value) graph.Value {
		now := time.Shift(-c.Time.Data).Scale(1 / (c.Time.Noise - c.Time.Data))
		signal, noise := now.Complement(), now
		if c.Diffusion != nil {
			now = graph.Const(trainedTimes(c), c.Diffusion.Steps).Gather(0, now.Scale(float64(c.Diffusion.Steps-1)).Shift(0.5))
			ratio := now.Div(now.Complement())
			signal = ratio.Square().Shift(1).Sqrt().Reciprocal()
			noise = signal.Mul(ratio)
		}
		x := input.Div(signal.Add(noise))
		v := flow.loaded.Denoiser(x, now)
		clean, epsilon := x.Sub(v.Mul(now)), x.Add(v.Mul(now.Complement()))
		return map[string]graph.Value{
			"velocity": v.Scale(math.Copysign(1, c.Time.Noise-c.Time.Data)),
			"clean":    clean,
			"noise":    epsilon,
			"v":        epsilon.Mul(signal).Sub(clean.Mul(noise)),
		}[c.Prediction]
	}
	return m
}

// For a Gaussian prior, the flow from x at time t ends at μ + √(λ/((1-t)²λ + t²)) (x - (1-t)μ),
// along each eigenvector of variance λ.
func TestEveryConventionFollowsTheExactFlow(t *testing.T) {
	flow := gaussianModel(t)
	still := modelOf(t, flow.loaded.Config.Shape, func(x, _ graph.Value) graph.Value { return x.Scale(0) })
	noise := graph.Const(sampleValues(t, still, Options{Steps: new(1)})[0], priorSize)
	basis, variance := priorEigensystem(t)
	shifted := flow.loaded.Config
	shifted.Shift = 3
	for _, c := range append(manifest.UsualConventions(flow.loaded.Config), shifted) {
		start := 1.0
		if c.Diffusion != nil {
			start = slices.Max(trainedTimes(c))
		}
		centred := noise.Scale(math.Hypot(start, 1-start)).Shift(-(1 - start) * priorMean)
		gain := variance.Div(variance.Scale((1 - start) * (1 - start)).Shift(start * start)).Sqrt()
		want := graphtest.Eval(t, centred.MatMul(basis).Mul(gain).MatMul(basis.Transpose(1, 0)).Shift(priorMean), nil)
		got := sampleValues(t, trainedAs(t, flow, c), Options{Steps: new(1000)})[0]
		assert.InDeltaSlice(t, want, got, 0.02, c.Convention()) // the error of Euler's method
	}
}

func TestIdentifyFindsEachConvention(t *testing.T) {
	flow := gaussianModel(t)
	example, err := flow.Sample(t.Context(), Options{Seed: 5})
	require.NoError(t, err)
	for _, c := range manifest.UsualConventions(flow.loaded.Config) {
		if c.Diffusion != nil && c.Diffusion.Betas != "linear" {
			continue // 64 pixels are too few to tell such similar schedules apart.
		}
		m := trainedAs(t, flow, c)
		m.loaded.Config = flow.loaded.Config
		guesses, err := m.Identify(t.Context(), example[0].Raw())
		require.NoError(t, err)
		assert.Equal(t, c.Convention(), guesses[0].Config.Convention())
	}
}

func TestAnUnusualConventionIsNotMistakenForAUsualOne(t *testing.T) {
	example, odd := referenceArray(t, "clean", 64), faces(t).Config()
	odd.Time.Noise = 100
	m := trainedAs(t, faces(t), odd)
	m.loaded.Config = faces(t).Config()
	guesses, err := m.Identify(t.Context(), example)
	require.NoError(t, err)
	_, err = Convincing(guesses)
	require.Error(t, err)
}

func TestLabelsChooseTheClass(t *testing.T) {
	// The network's clean estimate is 10, 20 or 30, by the label. It appends a variance, as DiT does.
	folder := func(labels string) fstest.MapFS {
		return withConfig(withNetwork(
			ox.Input("x", -1, 3, 16, 16), ox.Input("t", -1), ox.Input("label", -1),
			ox.Initializer("table", []float32{10, 20, 30}, 3, 1, 1, 1), ox.Node("level = Gather table label"),
			ox.Node("none = Sub x x"),
			ox.Node("clean = Add none level"), ox.Node("both = Concat clean x", ox.Attributes{"axis": 1}), ox.Output("both"),
		), `"prediction": "velocity"`, `"prediction": "clean", "labels": `+labels)
	}
	labelled := func(labels string) *Model { return load(t, folder(labels)) }
	_, err := Load(folder(`{"count": 4}`))
	require.ErrorContains(t, err, "the network has only 3")
	classes := func(m *Model, label Label) []int {
		var seen []int
		for _, values := range sampleValues(t, m, Options{Label: label, Count: new(20), Steps: new(2)}) {
			seen = append(seen, int(math.Round(float64(values[0]))))
		}
		slices.Sort(seen)
		return slices.Compact(seen)
	}
	m := labelled(`{"count": 3, "names": ["cat", "dog", "owl"]}`)
	assert.Equal(t, []int{20}, classes(m, "Dog"))
	assert.Equal(t, []int{30}, classes(m, "2"))
	assert.Equal(t, []int{10, 20, 30}, classes(m, ""))
	assert.Equal(t, []int{20}, classes(labelled(`{"count": 3, "default": 1}`), ""))
	for _, label := range []Label{"3", "-1", "fox"} {
		_, err := m.Sample(t.Context(), Options{Label: label})
		assert.ErrorContains(t, err, "from 0 to 2, or a name such as cat")
	}
}
