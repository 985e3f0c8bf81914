package fmps

import "github.com/fmps/fmps/pkg/graph"

// The samplers follow "Flow Matching Posterior Sampling" (arXiv 2411.07625). The path is
// x = (1 - t) x₀ + t ε, from data at t = 0 to noise at t = 1. docs/method.md has the formulas.

// A method is a sampler's step, with its default settings.
type method struct {
	step     func(state) graph.Value
	steps    int
	strength float64
}

var methods = map[string]method{
	"fmps":          {cappedStep, 20, 3},
	"fmps-gradient": {gradientStep, 100, 0.1},
	"fmps-free":     {freeStep, 100, 1},
	"flower":        {flowerStep, 40, 0},
	"fmps-flower":   {pulledFlowerStep, 20, 2},
	"euler":         {eulerStep, 20, 0},
}

// state is what a step from time t to time t - h starts from. It returns the next x.
type state struct {
	x, v          graph.Value // the samples, and the model's velocity at them
	t, h, r       graph.Value // r is the strength
	first         graph.Value // 1 at the first step, and 0 afterwards
	origin, fresh graph.Value // standard noise: where x began, and a new draw
	kept          graph.Value // the share of x's own noise that a step with fresh noise keeps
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

// correction is h r β g, with g scaled to the length of v (Eq 28). The paper's Eq 13 prints β
// upside down. It is infinite at t = 1, so the first step has no correction.
func (s state) correction(clean graph.Value) graph.Value {
	g := graph.Grad(s.distance(clean), s.x)
	beta := s.t.Div(s.t.Complement().OrOne())
	length := s.h.Mul(s.r).Mul(beta).Mul(s.v.Norm())
	return graph.Where(s.first, graph.Scalar(0), g.Mul(length.Div(g.Norm().OrOne())))
}

// cappedStep is our own. It draws fresh noise, weighs all times alike, and never moves further than
// would bring the distance down to its floor, to first order.
func cappedStep(s state) graph.Value {
	clean := s.clean()
	distance := s.distance(clean)
	g := graph.Grad(distance, s.x)
	slope := g.Norm().OrOne()
	reach := distance.Sub(s.floor()).Max(graph.Scalar(0)).Div(slope)
	length := s.h.Mul(s.r).Mul(s.v.Norm()).Min(reach)
	return s.renoise(clean).Sub(g.Mul(length.Div(slope)))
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
	return s.renoise(s.project(clean.Sub(pull), s.variance()))
}

// variance is ν², that of the estimate's error for a standard normal prior.
func (s state) variance() graph.Value { return s.t.Div(spread(s.t)).Square() }

// renoise takes an estimate to the next time, with a mix of fresh noise and the noise in x.
func (s state) renoise(clean graph.Value) graph.Value {
	own := s.x.Sub(clean.Mul(s.t.Complement())).Div(s.t)
	noise := own.Mul(s.kept).Add(s.fresh.Mul(s.kept.Square().Complement().Sqrt()))
	next := s.t.Sub(s.h)
	return clean.Mul(next.Complement()).Add(noise.Mul(next))
}
