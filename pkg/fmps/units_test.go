package fmps

import (
	"fmt"
	"testing"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

// requireSameInAnyUnits compares a run on a range from -1 to 1 with the same run on wider and narrower ones.
func requireSameInAnyUnits(t *testing.T, modelIn func(unit float64) *Model, options Options) {
	t.Helper()
	want := interp.Convert[float64](sampleValues(t, modelIn(1), options)[0])
	for _, unit := range []float64{1.0 / 64, 127.5} {
		got := sampleValues(t, modelIn(unit), options)[0]
		for i := range got {
			got[i] /= float32(unit)
		}
		graphtest.RequireNear(t, want, got, 1e-4, options.Method, "in units of", unit)
	}
}

// A pixel model's noise has deviation 1 in any units, so runs agree only where they start at the same ratio
// of noise to signal: from pure noise, or from the measurement's own.
func TestAStepOfAPixelModelIsTheSameInAnyUnits(t *testing.T) {
	modelIn := func(unit float64) *Model { // Its pixels are independent, with a deviation of half the unit.
		folder := withConfig(ox.GuidedFolder(), `[-1, 1]`, fmt.Sprintf("[%v, %v]", -unit, unit))
		m := load(t, withConfig(folder, `"mean.onnx"}}`, `"mean.onnx", "compare": "gram"}}`))
		m.loaded.Config.Prediction = "clean"
		m.loaded.Denoiser = func(x, t graph.Value, _ ...graph.Value) graph.Value {
			signal := t.Complement().Scale(unit * unit / 4)
			return x.Mul(signal).Div(signal.Mul(t.Complement()).Add(t.Square())).Shift(0.1 * unit)
		}
		return m
	}
	picture := pictures.Random(16, 1)
	blurred, denoised := Deblur(picture, Blur{Sigma: new(1.0)}), Denoise(picture)
	for _, options := range []Options{
		{Method: "flower", Conditions: []Condition{blurred}, Noise: new(0.0)},
		{Method: "flower", Conditions: []Condition{denoised}, Noise: new(0.3)},
		{Method: "fmps-flower", Conditions: []Condition{denoised}, Noise: new(0.1), Start: new(0.0)},
		{Method: "fmps-guide", Conditions: []Condition{denoised, Match("tint", flat(4, red, nil))}, Noise: new(0.0)},
	} {
		options.Steps = new(1)
		requireSameInAnyUnits(t, modelIn, options)
	}
}

func TestALatentModelIsTheSameInAnyUnits(t *testing.T) {
	modelIn := func(unit float64) *Model {
		folder := withConfig(latent(), `[-1, 1]`, fmt.Sprintf("[%v, %v]", -unit, unit))
		scaled := fmt.Sprintf(`"scale": %v, "shift": %v`, 2/unit, 0.25*unit)
		return load(t, withConfig(folder, `"scale": 2, "shift": 0.25`, scaled))
	}
	conditions := []Condition{Denoise(pictures.Random(16, 1)), Match("tint", flat(4, red, nil))}
	for _, method := range []string{"fmps", "dps"} {
		options := Options{Method: method, Conditions: conditions, Steps: new(3), Noise: new(0.1)}
		requireSameInAnyUnits(t, modelIn, options)
	}
}
