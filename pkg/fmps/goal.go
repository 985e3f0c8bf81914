package fmps

import (
	"fmt"
	"image"

	"github.com/fmps/fmps/pkg/graph"
)

// A goal is all the conditions of a run.
type goal struct {
	frame
	measurements []*measurement
	distances    []func(clean graph.Value) graph.Value
	// source is the picture to paste back. With several, that would undo what the others ask for.
	source *source
}

func (c Config) goalOf(o Options, count int) goal {
	must(choose("noise", new(float64), o.Noise, 0, 1))
	g := goal{frame: c.frameFor(o.Conditions, count)}
	x := graph.Input("x", c.shapeOf(1, g.canvas)...)
	var sources []*source
	for _, condition := range o.Conditions {
		switch weight := condition.weight(); {
		case condition.restoration != nil:
			sources = append(sources, condition.restoration.source(c, o.Noise))
			g.add(g.measurement(condition.restoration, sources[len(sources)-1]), weight)
		case condition.measured != nil:
			g.add(condition.measured.measurement(c, x, o.Noise), weight)
		case condition.distance != nil:
			probe("distance", *condition.distance, x)
			g.distances = append(g.distances, weighted(*condition.distance, weight))
		default:
			graph.Refuse("a condition is empty; make it with a function such as Inpaint")
		}
	}
	if len(sources) == 1 {
		g.source = sources[0]
	}
	if g.isResized() {
		o.notify("model %s works at %dx%d and draws no finer detail, so the picture was resized for it, and the result to %dx%d",
			c.Name, g.canvas.X, g.canvas.Y, g.size.X, g.size.Y)
	}
	const faint = 0.002
	if taskOf(o.Conditions) == denoiseTask && o.Noise == nil && sources[0].noise < faint*(c.Range[1]-c.Range[0]) {
		o.notify("almost no noise was found in the picture; if it has some, give its level as the noise option, such as 0.03")
	}
	g.cutIntoTiles(c, len(sources) == len(o.Conditions))
	return g
}

func (g *goal) add(m *measurement, weight float64) {
	m.name, m.weight = fmt.Sprintf("measurement %d ", len(g.measurements)), weight
	g.measurements = append(g.measurements, m)
}

func weighted(distance func(graph.Value) graph.Value, weight float64) func(graph.Value) graph.Value {
	return func(clean graph.Value) graph.Value {
		d := distance(clean)
		if d.Size() != clean.Dim(0) {
			graph.Refuse("a distance must be one number for each of the %d samples, but has shape %v", clean.Dim(0), d.Shape())
		}
		return d.Reshape(-1, 1, 1, 1).Scale(weight)
	}
}

// key describes the goal's expressions. Those of the user's own conditions are not known.
func (g goal) key() (key string, known bool) {
	for _, m := range g.measurements {
		if m.description == "" {
			return "", false
		}
		key += fmt.Sprintf("[%s, hole %t, weight %v]", m.description, m.hasHole, m.weight)
	}
	return key, len(g.distances) == 0
}

// feed sets the inputs for a tile.
func (g goal) feed(tile image.Rectangle, inputs map[string][]float32) {
	floor := 0.0
	for _, m := range g.measurements {
		floor += m.feed(tile, inputs)
	}
	inputs["floor"] = []float32{float32(floor)}
}

// floor is the distance that the true picture would have, on account of noise.
func (goal) floor() graph.Value { return graph.Input("floor") }

// distance takes estimates of shape [n, c, h, w], and returns shape [n, 1, 1, 1].
func (g goal) distance(clean graph.Value) graph.Value {
	total := graph.Scalar(0)
	for _, m := range g.measurements {
		total = total.Add(m.residual(clean).Norm().Scale(m.weight))
	}
	for _, distance := range g.distances {
		total = total.Add(distance(clean))
	}
	return total
}

// invented returns 1 for the pixels that may have invented texture, and 0 for the others. Beside
// known pixels, the smooth answer is the better one.
func (g goal) invented(shape graph.Shape) graph.Value {
	where := graph.Scalar(1)
	for _, m := range g.measurements {
		if m.hasHole {
			where = where.Mul(m.deep(shape))
		}
	}
	return where
}
