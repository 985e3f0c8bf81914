package sampler

import (
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// This file has the samplers that are not from any paper.

// cappedStep is Algorithm 1 with fresh noise, the same weight at all times, and a cap that prevents overshooting.
func cappedStep(s State) graph.Value {
	clean := s.Clean()
	return s.renoise(clean).Sub(descent(s.Objective, clean, s.X, s.H.Mul(s.R).Mul(s.V.Norm())))
}

// descent returns a move of a given length along the gradient of the distance with respect to wrt. The move is capped
// at Polyak's step size, which to first order brings the distance down to its floor.
func descent(o Objective, clean, wrt, length graph.Value) graph.Value {
	distance := o.Distance(clean)
	gradient := graph.Grad(distance, wrt)
	slope := gradient.Norm().OrOne()
	polyak := distance.Sub(o.Floor()).Max(graph.Scalar(0)).Div(slope)
	return gradient.Mul(length.Min(polyak).Div(slope))
}

// pulledFlowerStep moves the estimate along the gradient through the network, and then projects it. The gradient
// carries what was measured into the null space, which a projection leaves alone. It takes no norm, so tiles agree.
func pulledFlowerStep(s State) graph.Value {
	clean := s.Clean()
	pull := graph.Grad(misfit(s.Objective, clean, s.variance()), s.X).Mul(s.R).Mul(s.T.Complement())
	return s.renoise(project(s.Objective, clean.Sub(pull), s.cappedVariance()))
}

// The tuned constants of guidedStep. A gain multiplies the strength, and t is the time after the step.
const (
	// A global condition moves the estimate by globalGain (1 - t)². That is mostly at the end, since the network undoes
	// an earlier move.
	globalGain = 6
	// A spatial condition also bypasses the network, by bypassGain t^bypassDecay. That is only at the start, because
	// the network's gradient cannot lead away from an outline once it has settled on one.
	bypassGain  = 3
	bypassDecay = 8
)

// guidedStep meets each kind of condition in its own way. Spatial conditions are differentiated through the network,
// with a step in proportion to the remaining noise, so that later steps can tidy up. Global conditions move the
// estimate directly, and linear measurements are projected onto.
func guidedStep(s State) graph.Value {
	linear, global, spatial := s.Split()
	clean, next := s.Clean(), s.T.Sub(s.H)
	length := s.R.Scale(math.Sqrt(float64(s.X.Size() / s.X.Dim(0))))
	moved, pull := clean, graph.Scalar(0)
	if weight := global.MaxWeight(); weight > 0 {
		late := length.Mul(next.Complement().Square()).Scale(globalGain * s.Unit)
		moved = moved.Sub(descent(global, clean, clean, late).Scale(weight / s.MaxWeight()))
	}
	if weight := spatial.MaxWeight(); weight > 0 {
		early := length.Mul(next.Pow(graph.Scalar(bypassDecay))).Scale(bypassGain)
		bypass := descent(spatial, clean, clean, early)
		pull = descent(spatial, clean, s.X, length.Mul(next)).Add(bypass).Scale(weight / s.MaxWeight())
	}
	if linear.MaxWeight() > 0 {
		moved = project(linear, moved, s.cappedVariance())
	}
	return s.renoise(clean).Add(moved.Sub(clean).Mul(next.Complement())).Sub(pull)
}
