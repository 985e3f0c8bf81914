package fmps

import (
	"context"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// A goal is all the conditions of a run.
type goal struct {
	frame
	measurements []*measurement
	terms        []term
	decode       func(graph.Value) graph.Value
	latent       bool
	unit         float64 // of the pictures; see [Config.unit]
	// source is the picture to paste back. With several, that would undo what the others ask for.
	source *source
}

// A term is a distance that is not a measurement's.
type term struct {
	description string // equal for equal expressions, and empty for a user's own
	distance    func(pictures graph.Value) graph.Value
	inputs      map[string][]float32
	weight      float64
	relative    bool // if it is near 1 between unrelated pictures, whatever their size
	direct      bool // as for a comparison
}

func (m *Model) goalOf(ctx context.Context, o Options, count int) goal {
	c := m.config
	must(choose("noise", new(float64), o.Noise, 0, 1))
	must(inRange("the number of conditions", len(o.Conditions), 0, MaxConditions))
	g := goal{frame: c.frameFor(o.Conditions, count), decode: m.decode, latent: c.Decoder != nil, unit: c.unit()}
	if g.latent && len(o.Conditions) > 0 {
		latents := graph.Input("x", c.stateShape(1, g.canvas)...)
		mustSteer("the decoder "+c.Decoder.Network, m.decode(latents), latents)
	}
	x := graph.Input("x", c.shapeOf(1, g.canvas)...)
	for i, condition := range o.Conditions {
		condition.mustBeWhole()
		condition.demand.addTo(ctx, &g, slot{condition, m, o, fmt.Sprintf("condition %d ", i), x})
	}
	if g.restorations > 1 {
		g.source = nil
	}
	if g.isResized() {
		o.notify("model %s works at %dx%d and draws no finer detail, so the picture was resized for it, and the result to %dx%d",
			c.Name, g.canvas.X, g.canvas.Y, g.size.X, g.size.Y)
	}
	g.cutIntoTiles(c, g.restorations == len(o.Conditions))
	return g
}

func (g *goal) addMeasurement(s slot, m *measurement) {
	m.name, m.weight, m.unit, m.nonlinear = s.name, s.weight(), g.unit, m.nonlinear || g.latent
	g.measurements = append(g.measurements, m)
}

func (g *goal) addTerm(s slot, t term) {
	t.weight = s.weight()
	g.terms = append(g.terms, t)
}

// recipe gives a key to expressions of the goal, unless it has a user's own, which are not known.
func (g goal) recipe(key string, outputs func() []graph.Value) recipe {
	known := true
	for _, m := range g.measurements {
		key, known = key+fmt.Sprintf("[%s%s, hole %t, weight %v]", m.name, m.description, m.hasHole, m.weight), known && m.description != ""
	}
	for _, t := range g.terms {
		key, known = key+fmt.Sprintf("[%s%s, weight %v]", slices.Sorted(maps.Keys(t.inputs)), t.description, t.weight), known && t.description != ""
	}
	if !known {
		key = ""
	}
	return recipe{key: key, outputs: outputs}
}

// feed sets the inputs for a tile.
func (g goal) feed(tile image.Rectangle, inputs map[string][]float32) {
	for _, m := range g.measurements {
		m.feed(tile, inputs)
	}
	for _, t := range g.terms {
		maps.Copy(inputs, t.inputs)
	}
}

// floor is the distance that the true picture would have, on account of noise.
func (g goal) floor() graph.Value {
	total := graph.Scalar(0)
	for _, m := range g.measurements {
		total = total.Add(m.floor())
	}
	return total.Scale(g.stateUnit() / g.unit)
}

// stateUnit is that of what the network takes. A latent's does not depend on the range of the decoder's pictures.
func (g goal) stateUnit() float64 {
	if g.latent {
		return 1
	}
	return g.unit
}

// distance takes estimates of shape [n, c, h, w], and returns shape [n, 1, 1, 1], in the estimates' units.
// A relative distance of 1 counts as much as a measurement of every number that is off by 1/8 of the range.
func (g goal) distance(clean graph.Value) graph.Value {
	pictures := g.decode(clean)
	relativeUnit := g.unit * math.Sqrt(float64(pictures.Size()/pictures.Dim(0))) / 4
	return g.sum(pictures, relativeUnit).Scale(g.stateUnit() / g.unit)
}

// reported is the distance of pictures as the user is told it, with relative distances as they are.
func (g goal) reported(pictures graph.Value) graph.Value { return g.sum(pictures, 1) }

func (g goal) sum(pictures graph.Value, relativeUnit float64) graph.Value {
	total := graph.Scalar(0).Broadcast(pictures.Dim(0), 1, 1, 1)
	for _, m := range g.measurements {
		total = total.Add(m.residual(pictures).Norm().Scale(m.weight))
	}
	for _, t := range g.terms {
		d := t.distance(pictures)
		if d.Size() != pictures.Dim(0) {
			graph.Refuse("a distance must be one number for each of the %d samples, but has shape %v", pictures.Dim(0), d.Shape())
		}
		if t.relative {
			d = d.Scale(relativeUnit)
		}
		total = total.Add(d.Reshape(-1, 1, 1, 1).Scale(t.weight))
	}
	return total
}

// byRoute sorts the conditions by how they are best met: by a projection, by a move of the estimate
// as it stands, or through the network.
func (g goal) byRoute() (linear, direct, deep goal) {
	g, all := goal{frame: g.frame, decode: g.decode, latent: g.latent, unit: g.unit}, g
	linear, direct, deep = g, g, g
	for _, m := range all.measurements {
		if m.nonlinear {
			deep.measurements = append(deep.measurements, m)
		} else {
			linear.measurements = append(linear.measurements, m)
		}
	}
	for _, t := range all.terms {
		if t.direct {
			direct.terms = append(direct.terms, t)
		} else {
			deep.terms = append(deep.terms, t)
		}
	}
	return linear, direct, deep
}

// heaviest returns the largest of the conditions' weights, or 0 if there are none.
func (g goal) heaviest() (weight float64) {
	for _, m := range g.measurements {
		weight = max(weight, m.weight)
	}
	for _, t := range g.terms {
		weight = max(weight, t.weight)
	}
	return weight
}

// invented returns 1 for the pixels that may have invented texture, and 0 for the others. Beside
// known pixels, the smooth answer is the better one.
func (g goal) invented(shape graph.Shape) graph.Value {
	where := graph.Scalar(1)
	for _, m := range g.measurements {
		if m.hasHole && !g.latent {
			where = where.Mul(m.deep(shape))
		}
	}
	return where
}
