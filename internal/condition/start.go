package condition

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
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
	// Varies is set if it differs from sample to sample.
	Varies bool

	// cut, if set, returns a sample's picture for a tile.
	cut func(tile image.Rectangle, sample int) *raster.Array
}

// Feed sets the guess's inputs for a tile and a batch of samples.
func (g *Guess) Feed(tile image.Rectangle, first, batch int, inputs map[string][]float32) {
	for i := 0; i < batch && g.cut != nil; i++ {
		inputs["guess"] = append(inputs["guess"], g.cut(tile, first+i).Values...)
	}
}

// Guess back-projects the first measurement, unless hints or the picture's own patches give a better start.
func (o *Objective) Guess(
	ctx context.Context, settings manifest.Settings, seed uint64, count int,
) (_ Guess, err error) {
	if len(o.measurements) == 0 {
		return Guess{}, errors.New("a start below 1 needs a picture to start from, and piflow always needs a measurement")
	}
	m := o.measurements[0]
	if m.nonlinear {
		return Guess{}, fmt.Errorf("a start below 1 needs a linear measurement, but %w", errNonlinear)
	}
	guess := Guess{Value: m.backProjection, Sigma: math.Hypot(m.sigma, m.artefacts)}
	if m.isIdentity() && !m.hasHole {
		guess.OwnNoise = guess.Sigma
	}
	switch {
	case o.hints != nil && o.Original != nil:
		guess.cut = o.spreadHints()
	case o.patched != nil && settings.IsPnP():
		guess.Varies = true
		guess.cut, err = o.fillHoles(ctx, seed, count)
	default:
		return guess, nil
	}
	guess.Value = func(shape graph.Shape) graph.Value { return graph.Input("guess", shape...) }
	return guess, err
}

func (o *Objective) spreadHints() func(image.Rectangle, int) *raster.Array {
	coloured := o.hints.Spread()
	if o.Resized() {
		coloured = coloured.Resized(o.Content.Size())
	}
	return func(tile image.Rectangle, _ int) *raster.Array { return coloured.Cut(tile.Sub(o.Content.Min), 0).Array }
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
