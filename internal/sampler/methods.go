// Package sampler has the update rules that steer a flow toward an objective, and their schedules. It knows no
// pictures and no tiles.
//
// The path is x = (1 - t) x₀ + t ε, from data at t = 0 to noise at t = 1, as in "Flow Matching Posterior Sampling"
// (arXiv 2411.07625). docs/method.md has the formulas.
package sampler

import (
	"maps"
	"slices"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/graph"
)

// A method is a sampler's update rule, with its default settings.
type method struct {
	step func(State) graph.Value
	// backward says whether a step differentiates through the denoiser.
	backward func(Objective) bool
	// linearOnly is set if every condition must be a linear measurement.
	linearOnly bool
	// defaults has a strength and a texture only if the step uses them.
	defaults settings
}

type settings = manifest.Settings

var methods = map[string]method{
	"euler": {step: eulerStep, backward: never, defaults: settings{Steps: new(20)}},

	// The paper's, and its ablations.
	"fmps-gradient": {
		step: gradientStep, backward: always,
		defaults: settings{Steps: new(100), Strength: new(0.1)},
	},
	"fmps-free": {
		step: freeStep, backward: never,
		defaults: settings{Steps: new(100), Strength: new(1.0)},
	},
	"fmps-gradient-raw": {
		step: unnormalized(gradientStep), backward: always,
		defaults: settings{Steps: new(100), Strength: new(20.0)},
	},
	"fmps-free-raw": {
		step: unnormalized(freeStep), backward: never,
		defaults: settings{Steps: new(100), Strength: new(20.0)},
	},

	// Our own.
	"fmps": {
		step: cappedStep, backward: always,
		defaults: settings{Steps: new(20), Strength: new(3.0), Texture: new(0.0)},
	},
	"fmps-flower": {
		step: pulledFlowerStep, backward: always, linearOnly: true,
		defaults: settings{Steps: new(20), Strength: new(2.0), Texture: new(0.0)},
	},
	manifest.FMPSPnP: {
		step: noiseless(pulledFlowerStep), backward: always, linearOnly: true,
		defaults: settings{Steps: new(8), Strength: new(5.0), Start: new(0.5), Shift: new(0.3), Texture: new(0.0)},
	},
	"fmps-guide": {
		step: guidedStep, backward: hasSpatialConditions,
		defaults: settings{Steps: new(20), Strength: new(0.03), Shift: new(3.0), Texture: new(0.5)},
	},

	// The baselines.
	"flower": {
		step: flowerStep, backward: never, linearOnly: true,
		defaults: settings{Steps: new(40), Texture: new(0.0)},
	},
	manifest.PnP: {
		step: noiseless(pnpStep), backward: never, linearOnly: true,
		defaults: settings{Steps: new(16), Start: new(0.4), Texture: new(0.0)},
	},
	"dps": {
		step: dpsStep, backward: always,
		defaults: settings{Steps: new(100), Strength: new(1.0)},
	},
	"mpgd": {
		step: mpgdStep, backward: never,
		defaults: settings{Steps: new(100), Strength: new(2.0)},
	},
	"piflow": {
		step: piflowStep, backward: always, linearOnly: true,
		defaults: settings{Steps: new(80), Strength: new(2.0), Start: new(0.8)},
	},
}

// Methods lists the samplers' names.
func Methods() []string { return slices.Sorted(maps.Keys(methods)) }

func always(Objective) bool { return true }
func never(Objective) bool  { return false }

func hasSpatialConditions(o Objective) bool {
	_, _, spatial := o.Split()
	return spatial.MaxWeight() > 0
}
