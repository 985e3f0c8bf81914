package condition

import (
	"errors"
	"fmt"

	"github.com/fmps/fmps/internal/sampler"
	"github.com/fmps/fmps/pkg/graph"
)

// A Guess is the picture that a run starts from if it starts below t = 1, as in SDEdit.
type Guess struct {
	// Value returns the picture, for a batch of this shape.
	Value func(shape graph.Shape) graph.Value
	// Sigma is the standard deviation of the noise in the measurement that it is made from.
	Sigma float64
	// OwnNoise is that of the white noise in the picture: Sigma if it is the measurement itself, and otherwise 0.
	OwnNoise float64
}

// Guess back-projects the first measurement.
func (o *Objective) Guess() (Guess, error) {
	if len(o.measurements) == 0 {
		return Guess{}, errors.New("a start below 1 needs a picture to start from, and piflow always needs a measurement")
	}
	m := o.measurements[0]
	if m.nonlinear {
		return Guess{}, fmt.Errorf("a start below 1 needs a linear measurement, but %w", errNonlinear)
	}
	guess := Guess{Value: m.backProjection, Sigma: m.sigma}
	if m.isIdentity() && !m.hasHole {
		guess.OwnNoise = m.sigma
	}
	return guess, nil
}

// backProjection spreads the measured values over the pixels that they came from.
func (m *measurement) backProjection(shape graph.Shape) graph.Value {
	shape = shape.Replace(0, 1)
	y, _ := m.inputs(m.operator(graph.Input("any", shape...)).Shape())
	spread := sampler.Adjoint(m.operator, y, shape)
	if !m.averages {
		return spread
	}
	return spread.Div(sampler.Adjoint(m.operator, graph.Scalar(1), shape).OrOne())
}
