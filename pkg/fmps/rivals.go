package fmps

import "github.com/fmps/fmps/pkg/graph"

// These are the methods that the paper compares itself with, beside flowerStep.

// dpsStep is Diffusion Posterior Sampling (Chung and others, 2023). On a non-linear distance it is
// FreeDoM (Yu and others, 2023).
func dpsStep(s state) graph.Value {
	return eulerStep(s).Sub(graph.Grad(s.distance(s.clean()), s.x).Mul(s.r))
}

// mpgdStep is Manifold Preserving Guided Diffusion (He and others, 2024). It holds v fixed, and so needs no backward pass.
func mpgdStep(s state) graph.Value {
	clean := s.clean()
	return eulerStep(s).Sub(graph.Grad(s.distance(clean), clean).Mul(s.r))
}

// piflowStep is pseudoinverse guidance for flows, or OT-ODE (Pokle and others, 2024). It carries the
// move that a projection would make back through the network.
func piflowStep(s state) graph.Value {
	clean := s.clean()
	move := s.project(clean, s.variance()).Sub(clean).Div(s.variance())
	pull := graph.Pullback(clean, s.x, move)
	return eulerStep(s).Add(pull.Mul(s.h.Mul(s.r).Mul(s.beta())))
}
