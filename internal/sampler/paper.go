package sampler

import "github.com/fmps/fmps/pkg/graph"

// This file has the paper's two algorithms.

func eulerStep(s State) graph.Value { return s.X.Sub(s.V.Mul(s.H)) }

// gradientStep is Algorithm 1: the condition is differentiated through the network.
func gradientStep(s State) graph.Value {
	return eulerStep(s).Sub(s.correction(s.Clean()))
}

// freeStep is Algorithm 2: x₀ is estimated from the starting noise, so the network needs no backward pass.
func freeStep(s State) graph.Value {
	clean := s.X.Sub(s.Start.Mul(s.T)).Div(s.T.Complement().OrOne())
	return eulerStep(s).Sub(s.correction(clean))
}

// correction is h r β g, with the gradient g scaled to the length of v (Eq 28). The first step has none.
func (s State) correction(clean graph.Value) graph.Value {
	g, length := graph.Grad(s.Distance(clean), s.X), s.H.Mul(s.R).Mul(s.beta())
	if !s.unnormalized {
		length = length.Mul(s.V.Norm()).Div(g.Norm().OrOne())
	}
	return graph.Where(s.First, graph.Scalar(0), g.Mul(length))
}

// unnormalized is the paper's ablation of a step.
func unnormalized(step func(State) graph.Value) func(State) graph.Value {
	return func(s State) graph.Value {
		s.unnormalized = true
		return step(s)
	}
}
