package fmps

import (
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

// matrixOf returns a linear operator on 8x8 grey pictures.
func matrixOf(t *testing.T, operator Operator) mat.Matrix {
	t.Helper()
	identity := graph.Iota(64).Equal(graph.Iota(64).Reshape(64, 1))
	columns := graphtest.Eval(t, operator(identity.Reshape(64, 1, 8, 8)), nil)
	return mat.NewDense(64, len(columns)/64, columns).T()
}

// One step from pure noise projects the prior's mean, 0, with ν² = 1. That gives (I + Σ AᵀA/σ²)⁻¹ Σ Aᵀy/σ².
func TestTheProjectionMatchesADirectSolution(t *testing.T) {
	const noise, sigma = 0.05, 0.1
	m := modelOf(t, []int{1, 8, 8}, func(x, _ graph.Value) graph.Value { return x })
	large := whiteNoise(1, image.Pt(8, 8), 1)
	small := whiteNoise(1, image.Pt(4, 4), 1)
	blur, mask := Blur{Sigma: new(0.6)}, pictures.CentreHole(8)
	erase := func(x graph.Value) graph.Value {
		return x.Mul(graph.Const(levelsOf(t, mask), 8, 8).Equal(graph.Scalar(0)))
	}
	flip := func(x graph.Value) graph.Value { return x.Sub(x.Flip(3).Scale(0.5)) }
	type term struct {
		condition Condition
		operator  Operator
		y         *Array
		weight    float64
	}
	for name, terms := range map[string][]term{
		"a hole":    {{Inpaint(large, mask), erase, large, 1}},
		"upscaling": {{Upscale(small, 2), Downscale(2), small, 1}},
		"a blur":    {{Deblur(large, blur), blur.Apply, large, 1}},
		"an own operator": {{Measured(func(x graph.Value) graph.Value {
			return flip(x).Shift(3)
		}, shifted(large, 3)), flip, large, 1}},
		"two with weights": {
			{Deblur(large, blur).Weighted(0.2), blur.Apply, large, 0.2},
			{Upscale(small, 2).Weighted(0.5), Downscale(2), small, 0.5},
		},
	} {
		system := mat.DenseCopyOf(matrixOf(t, Unchanged))
		right, options := mat.NewVecDense(64, nil), Options{Method: "flower", Steps: new(1), Noise: new(noise)}
		for _, term := range terms {
			a, precision := matrixOf(t, term.operator), term.weight*term.weight/(sigma*sigma)
			var normal mat.Dense
			var back mat.VecDense
			normal.Mul(a.T(), a)
			normal.Scale(precision, &normal)
			system.Add(system, &normal)
			back.MulVec(a.T(), mat.NewVecDense(len(term.y.Values), interp.Convert[float64](term.y.Values)))
			right.AddScaledVec(right, precision, &back)
			options.Conditions = append(options.Conditions, term.condition)
		}
		var want mat.VecDense
		require.NoError(t, want.SolveVec(system, right))
		miss := mat.NewVecDense(64, interp.Convert[float64](sampleValues(t, m, options)[0]))
		miss.SubVec(miss, &want)
		assert.Less(t, miss.Norm(2)/want.Norm(2), 0.1, name)
	}
}

func zeros(channels int, size image.Point) *Array {
	return publicArray(raster.NewArray(channels, size, [2]float64{}))
}

func whiteNoise(channels int, size image.Point, sigma float64) *Array {
	return publicArray(pictures.Noisy(zeros(channels, size).internal(), sigma, false))
}

func levelsOf(t *testing.T, mask image.Image) []float32 {
	t.Helper()
	levels, err := ArrayOf(mask, 1, [2]float64{0, 1})
	require.NoError(t, err)
	return levels.Values
}

func shifted(a *Array, offset float32) *Array {
	a = publicArray(a.internal().Clone())
	for i := range a.Values {
		a.Values[i] += offset
	}
	return a
}

func TestProjectingOntoABrightnessAddsNoColour(t *testing.T) {
	brightness := shifted(zeros(1, image.Pt(16, 16)), 0.5)
	got := sampleValues(t, tiny(t),
		Options{Conditions: []Condition{Colorize(brightness)}, Method: "flower", Steps: new(1)})
	assert.InDeltaSlice(t, slices.Repeat([]float32{0.5}, 3*16*16), got[0], 1e-3)
}

// For pixels of variance 1/4, the best estimate is y/(1 + 4σ²).
func TestOneStepFromTheNoisesOwnTimeIsWienersFilter(t *testing.T) {
	y := whiteNoise(3, image.Pt(16, 16), 0.6)
	got := sampleValues(t, tiny(t),
		Options{Conditions: []Condition{Denoise(y)}, Method: "euler", Steps: new(1), Start: new(0.0), Noise: new(0.2)})
	for i, value := range y.Values {
		require.InDelta(t, value/(1+4*0.4*0.4), got[0][i], 1e-3)
	}
}

func TestThePullThroughTheNetworkHasItsClosedForm(t *testing.T) {
	const sigma, r = 0.4, 3
	y := whiteNoise(3, image.Pt(16, 16), 0.6)
	got := sampleValues(t, tiny(t), Options{
		Conditions: []Condition{Denoise(y)}, Method: "fmps-flower", Steps: new(1), Start: new(0.0), Strength: new(float64(r)),
		Noise: new(sigma / 2),
	})
	time, wiener := sigma/(1+sigma), 1/(1+4*sigma*sigma)
	shareAt := func(time float64) float64 {
		variance := time * time / (time*time + (1-time)*(1-time))
		return variance / (variance + sigma*sigma)
	}
	share, lastShare := shareAt(time), shareAt(0.025)
	pulled := wiener - r*share*share*wiener*(wiener-1) // x is (1 - t) y, so (1 - t) ∂x̂/∂x is Wiener's gain.
	for i, value := range y.Values {
		require.InDelta(t, float64(value)*(pulled+lastShare*(1-pulled)), got[0][i], 1e-3)
	}
}

func TestTextureKeepsThePriorsVarianceDeepInAHole(t *testing.T) {
	picture := zeros(3, image.Pt(16, 16))
	mask := image.NewGray(picture.Bounds())
	for i := range mask.Pix {
		mask.Pix[i] = uint8(min(i/16, 1) * 255)
	}
	variance := func(texture float64, firstRow, rows int) float64 {
		samples, err := tiny(t).Sample(t.Context(), Options{
			Conditions: []Condition{Inpaint(picture, mask)}, Method: "flower", Steps: new(200), Texture: &texture, Count: new(8),
		})
		require.NoError(t, err)
		total := 0.0
		for _, s := range samples {
			total += graphtest.Eval(t, s.Raw().Value().Slice(2, firstRow, rows).Square().Mean(1, 2, 3), nil)[0]
		}
		return total / 8
	}
	assert.InEpsilon(t, 0.25, variance(1, 4, 12), 0.1)
	assert.InEpsilon(t, 0.25, variance(0.5, 4, 12), 0.1)
	assert.Less(t, variance(0, 4, 12), 0.15)
	assert.Less(t, variance(1, 1, 3), 0.15, "beside known pixels")
}

func TestAModelsSettingsGoOnlyWithTheirMethod(t *testing.T) {
	m := load(t, withConfig(ox.Folder(-1), `"range"`,
		`"defaults": {"generate": {"steps": 3}, "denoise": {"method": "flower", "steps": 4}}, "range"`))
	denoise, colorize := Denoise(pictures.Random(16, 1)), Colorize(pictures.Random(16, 1))
	for _, c := range []struct {
		options Options
		want    int
	}{
		{Options{}, 3},
		{Options{Conditions: []Condition{denoise}}, 4},
		{Options{Conditions: []Condition{denoise}, Method: "flower"}, 4},
		{Options{Conditions: []Condition{denoise}, Steps: new(5)}, 5},
		{Options{Conditions: []Condition{denoise}, Method: "fmps-free"}, 100},
		{Options{Conditions: []Condition{colorize}}, 20},
		{Options{Conditions: []Condition{denoise, colorize}}, 20},
	} {
		steps := 0
		c.options.OnStep = func(Progress) { steps++ }
		sampleValues(t, m, c.options)
		assert.Equal(t, c.want, steps)
	}
}
