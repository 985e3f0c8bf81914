package sampler

import "github.com/fmps/fmps/pkg/graph"

// This file has the samplers of other papers.

// dpsStep is Diffusion Posterior Sampling (Chung and others, 2023). On a non-linear distance it is
// FreeDoM (Yu and others, 2023).
func dpsStep(s State) graph.Value {
	return eulerStep(s).Sub(graph.Grad(s.Distance(s.Clean()), s.X).Mul(s.R))
}

// mpgdStep is Manifold Preserving Guided Diffusion (He and others, 2024). It holds v fixed, and so needs no backward
// pass.
func mpgdStep(s State) graph.Value {
	clean := s.Clean()
	return eulerStep(s).Sub(graph.Grad(s.Distance(clean), clean).Mul(s.R))
}

// piflowStep is pseudoinverse guidance for flows, or OT-ODE (Pokle and others, 2024). It pulls the move that a
// projection would make back through the network.
func piflowStep(s State) graph.Value {
	clean := s.Clean()
	move := project(s.Objective, clean, s.variance()).Sub(clean).Div(s.variance())
	pull := graph.Pullback(clean, s.X, move)
	return eulerStep(s).Add(pull.Mul(s.H.Mul(s.R).Mul(s.beta())))
}

// flowerStep is Flower (Pourya and others, 2025). It projects the estimate onto the measurements, and needs no backward
// pass.
func flowerStep(s State) graph.Value { return s.renoise(project(s.Objective, s.Clean(), s.variance())) }

// pnpStep, once it is [noiseless], is plug-and-play by half-quadratic splitting, as in DPIR (Zhang and others, 2021).
func pnpStep(s State) graph.Value {
	return s.renoise(project(s.Objective, s.Clean(), s.cappedVariance()))
}

// noiseless makes a step draw noise only where it is to keep some, and so with a texture of 0 none. Its result is
// nearer to the posterior mean than a sample is.
func noiseless(step func(State) graph.Value) func(State) graph.Value {
	return func(s State) graph.Value {
		s.Fresh = graph.Where(graph.Scalar(0).Less(s.Kept), s.Fresh, graph.Scalar(0))
		return step(s)
	}
}
