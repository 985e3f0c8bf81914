package fmps

import (
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// The samplers follow "Flow Matching Posterior Sampling" (arXiv 2411.07625). The path is
// x = (1 - t) x₀ + t ε, from data at t = 0 to noise at t = 1. docs/method.md has the formulas.

// A method is a sampler's step, with its default settings.
type method struct {
	step     func(state) graph.Value
	backward func(goal) bool // whether a step takes a backward pass of the network
	defaults Settings        // with a strength and a texture only if the step uses them
}

var methods = map[string]method{
	"euler":             {eulerStep, never, Settings{Steps: new(20)}},
	"fmps-gradient":     {gradientStep, always, Settings{Steps: new(100), Strength: new(0.1)}},
	"fmps-free":         {freeStep, never, Settings{Steps: new(100), Strength: new(1.0)}},
	"fmps-gradient-raw": {unnormalized(gradientStep), always, Settings{Steps: new(100), Strength: new(20.0)}},
	"fmps-free-raw":     {unnormalized(freeStep), never, Settings{Steps: new(100), Strength: new(20.0)}},
	"fmps":              {cappedStep, always, Settings{Steps: new(20), Strength: new(3.0), Texture: new(0.0)}},
	"fmps-flower":       {pulledFlowerStep, always, Settings{Steps: new(20), Strength: new(2.0), Texture: new(0.0)}},
	"fmps-guide":        {guidedStep, hasDeepConditions, Settings{Steps: new(20), Strength: new(0.03), Shift: new(3.0), Texture: new(0.5)}},
	"flower":            {flowerStep, never, Settings{Steps: new(40), Texture: new(0.0)}},
	"dps":               {dpsStep, always, Settings{Steps: new(100), Strength: new(1.0)}},
	"mpgd":              {mpgdStep, never, Settings{Steps: new(100), Strength: new(2.0)}},
	"piflow":            {piflowStep, always, Settings{Steps: new(80), Strength: new(2.0), Start: new(0.8)}},
}

func always(goal) bool { return true }
func never(goal) bool  { return false }

func hasDeepConditions(g goal) bool {
	_, _, deep := g.byRoute()
	return deep.heaviest() > 0
}

// state is what a step from time t to time t - h starts from. It returns the next x.
type state struct {
	x, v          graph.Value // the samples, and the model's velocity at them
	t, h, r       graph.Value // r is the strength
	first         graph.Value // 1 at the first step, and 0 afterwards
	origin, fresh graph.Value // standard noise: where x began, and a new draw
	kept          graph.Value // the share of x's own noise that a step with fresh noise keeps
	raw           bool        // leaves out the paper's normalisation
	goal
}

// clean is the model's estimate of x₀.
func (s state) clean() graph.Value { return s.x.Sub(s.v.Mul(s.t)) }

func eulerStep(s state) graph.Value { return s.x.Sub(s.v.Mul(s.h)) }

// gradientStep is Algorithm 1: the condition is differentiated through the network.
func gradientStep(s state) graph.Value {
	return eulerStep(s).Sub(s.correction(s.clean()))
}

// freeStep is Algorithm 2: x₀ is estimated from the starting noise, so the network needs no backward pass.
func freeStep(s state) graph.Value {
	clean := s.x.Sub(s.origin.Mul(s.t)).Div(s.t.Complement().OrOne())
	return eulerStep(s).Sub(s.correction(clean))
}

// correction is h r β g, with g scaled to the length of v (Eq 28). The first step has none.
func (s state) correction(clean graph.Value) graph.Value {
	g, length := graph.Grad(s.distance(clean), s.x), s.h.Mul(s.r).Mul(s.beta())
	if !s.raw {
		length = length.Mul(s.v.Norm()).Div(g.Norm().OrOne())
	}
	return graph.Where(s.first, graph.Scalar(0), g.Mul(length))
}

// beta is t/(1 - t), which the paper's Eq 13 prints upside down. At t = 1 it is infinite, and this gives 1.
func (s state) beta() graph.Value { return s.t.Div(s.t.Complement().OrOne()) }

// unnormalized is the paper's ablation of a step.
func unnormalized(step func(state) graph.Value) func(state) graph.Value {
	return func(s state) graph.Value {
		s.raw = true
		return step(s)
	}
}

// cappedStep is our own. It draws fresh noise, weighs all times alike, and never overshoots.
func cappedStep(s state) graph.Value {
	clean := s.clean()
	return s.renoise(clean).Sub(s.descent(clean, s.x, s.h.Mul(s.r).Mul(s.v.Norm())))
}

// descent returns a move of the given length along the distance's gradient by a value. It is cut short where
// it would, to first order, bring the distance down to its floor.
func (g goal) descent(clean, by, length graph.Value) graph.Value {
	distance := g.distance(clean)
	gradient := graph.Grad(distance, by)
	slope := gradient.Norm().OrOne()
	reach := distance.Sub(g.floor()).Max(graph.Scalar(0)).Div(slope)
	return gradient.Mul(length.Min(reach).Div(slope))
}

// guidedStep is our own, and meets each condition in the way that suits it. What says where things are
// pulls through the network, by a share of the noise's length, so that later steps can tidy up. Early
// on it also pulls past the network, whose gradient cannot lead away from an outline that it has settled on.
// A style moves the estimate itself, and mostly at the end, or the network would undo it.
func guidedStep(s state) graph.Value {
	linear, direct, deep := s.byRoute()
	clean, next := s.clean(), s.t.Sub(s.h)
	length := s.r.Scale(math.Sqrt(float64(s.x.Size() / s.x.Dim(0))))
	moved, pull := clean, graph.Scalar(0)
	if weight := direct.heaviest(); weight > 0 {
		late := length.Mul(next.Complement().Square()).Scale(6 * s.stateUnit())
		moved = moved.Sub(direct.descent(clean, clean, late).Scale(weight / s.heaviest()))
	}
	if weight := deep.heaviest(); weight > 0 {
		early := deep.descent(clean, clean, length.Mul(next.Pow(graph.Scalar(8))).Scale(3))
		pull = deep.descent(clean, s.x, length.Mul(next)).Add(early).Scale(weight / s.heaviest())
	}
	if linear.heaviest() > 0 {
		moved = linear.project(moved, s.lastingVariance())
	}
	return s.renoise(clean).Add(moved.Sub(clean).Mul(next.Complement())).Sub(pull)
}

// flowerStep projects the estimate onto the measurements, and needs no backward pass (Flower,
// Pourya and others, 2025).
func flowerStep(s state) graph.Value { return s.renoise(s.project(s.clean(), s.variance())) }

// pulledFlowerStep first pulls the estimate along the gradient through the network. That carries
// what was measured into what was not, which a projection leaves alone. It takes no norm, so
// tiles agree.
func pulledFlowerStep(s state) graph.Value {
	clean := s.clean()
	pull := graph.Grad(s.misfit(clean, s.variance()), s.x).Mul(s.r).Mul(s.t.Complement())
	return s.renoise(s.project(clean.Sub(pull), s.lastingVariance()))
}

// variance is ν², that of the estimate's error for a normal prior whose deviation is the unit.
func (s state) variance() graph.Value {
	return s.t.Div(s.t.Scale(1 / s.unit).Square().Add(s.t.Complement().Square()).Sqrt()).Square()
}

// lastingVariance is that, but at the last step no more than at t = 0.025 on a range from -1 to 1. Nothing
// follows to clean up the measurement's noise, which a larger one would paste into the result.
func (s state) lastingVariance() graph.Value {
	last := s.t.Min(graph.Scalar(shiftTime(0.025, s.unit)))
	s.t = graph.Where(s.h.Less(s.t), s.t, last)
	return s.variance()
}

// renoise takes an estimate to the next time, with a mix of fresh noise and the noise in x.
func (s state) renoise(clean graph.Value) graph.Value {
	own := s.x.Sub(clean.Mul(s.t.Complement())).Div(s.t)
	noise := own.Mul(s.kept).Add(s.fresh.Mul(s.kept.Square().Complement().Sqrt()))
	next := s.t.Sub(s.h)
	return clean.Mul(next.Complement()).Add(noise.Mul(next))
}
