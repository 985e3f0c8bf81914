package sampler

import "github.com/fmps/fmps/pkg/graph"

// An Objective is all the conditions of a run, as a sampler sees them. Its arguments are batches of estimates of x₀.
type Objective interface {
	// Distance is zero where the conditions are met. It has shape [n, 1, 1, 1], and the units of x.
	Distance(clean graph.Value) graph.Value
	// Floor is the distance that the true x₀ has on account of measurement noise.
	Floor() graph.Value
	// Measurements returns the linear measurements, or an error if there is any other kind of condition.
	Measurements() ([]Measurement, error)
	// Split separates the linear measurements, the conditions that say nothing of where things are, such as a style,
	// and all the others.
	Split() (linear, global, spatial Objective)
	// MaxWeight is the largest weight of a condition, or 0 if there are none.
	MaxWeight() float64
}

// State is what a step from time T to time T - H is given. A step returns the next X.
type State struct {
	X, V         graph.Value // the samples, and the model's velocity at them
	T, H         graph.Value
	R            graph.Value // the strength
	First        graph.Value // 1 at the first step, and 0 afterwards
	Start, Fresh graph.Value // standard normal noise: that which X began from, and a new draw
	Kept         graph.Value // how much of the noise in X a stochastic step keeps, from 0 to 1
	Unit         float64     // the scale of x₀; see manifest.Config.StateUnit
	Objective

	unnormalized bool // leaves out the paper's Eq 28
}

// Clean is the model's estimate of x₀.
func (s State) Clean() graph.Value { return s.X.Sub(s.V.Mul(s.T)) }

// beta is t/(1 - t), which the paper's Eq 13 prints upside down. At t = 1 it is infinite, and this gives 1.
func (s State) beta() graph.Value { return s.T.Div(s.T.Complement().OrOne()) }

// variance is ν², the variance of x₀ given x under a normal prior whose standard deviation is the unit.
func (s State) variance() graph.Value {
	return s.T.Div(s.T.Scale(1 / s.Unit).Square().Add(s.T.Complement().Square()).Sqrt()).Square()
}

// cappedVariance is ν², with a cap in the last step. No later step denoises, so a projection with a large variance
// would paste the measurement's noise into the result.
func (s State) cappedVariance() graph.Value {
	const latestTime = 0.025 // on a range from -1 to 1
	capped := s.T.Min(graph.Scalar(ShiftTime(latestTime, s.Unit)))
	s.T = graph.Where(s.H.Less(s.T), s.T, capped)
	return s.variance()
}

// renoise takes an estimate of x₀ to the next time, with a mix of fresh noise and the noise in X.
func (s State) renoise(clean graph.Value) graph.Value {
	own := s.X.Sub(clean.Mul(s.T.Complement())).Div(s.T)
	noise := own.Mul(s.Kept).Add(s.Fresh.Mul(s.Kept.Square().Complement().Sqrt()))
	next := s.T.Sub(s.H)
	return clean.Mul(next.Complement()).Add(noise.Mul(next))
}
