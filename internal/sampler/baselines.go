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
