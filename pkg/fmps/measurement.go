package fmps

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// leastNoise is what a projection allows for, as a multiple of [Config.unit]. It keeps the inverse tame.
const leastNoise = 0.005

// A measurement is y = A x₀ + noise. Its numbers are inputs of the step, so that all tiles share one plan.
type measurement struct {
	degradation
	name    string // the prefix of its inputs
	weight  float64
	sigma   float64 // the noise's deviation
	unit    float64 // see [Config.unit]
	hasHole bool
	// cut returns what was measured of a tile.
	cut func(tile image.Rectangle) patch
}

// Measured returns the condition that the operator gives this measurement, but for [Options.Noise].
// The measurement is a picture or an [*Array].
func Measured(operator Operator, measurement image.Image) Condition {
	return Condition{demand: measuredBy{operator: operator, picture: measurement}}
}

type measuredBy struct {
	operator    Operator
	picture     image.Image
	noise       float64 // unless the run gives one
	description string  // as for a degradation
}

func (by measuredBy) addTo(_ context.Context, g *goal, s slot) {
	want, c := probe("operator", by.operator, s.x).Shape(), s.model.config
	if len(want) != 4 || want[0] != 1 {
		graph.Refuse("an operator must return shape [n, channels, rows, columns], but returns %v for one sample", want)
	}
	mustBeReadable("measurement", by.picture)
	if size := by.picture.Bounds().Size(); size != image.Pt(want[3], want[2]) {
		graph.Refuse("the measurement is %dx%d, but the operator returns %dx%d", size.X, size.Y, want[3], want[2])
	}
	whole := fieldOf(by.picture, want[1], [2]float64(c.Range)).cut(image.Rect(0, 0, want[3], want[2]), 0)
	m := &measurement{degradation: degradationOf(by.operator, s.x), cut: func(image.Rectangle) patch { return whole }}
	m.sigma, m.description = *cmp.Or(s.options.Noise, &by.noise)*c.span(), by.description
	g.addMeasurement(s, m)
}

// feed sets the inputs for a tile.
func (m *measurement) feed(tile image.Rectangle, inputs map[string][]float32) {
	p := m.cut(tile)
	mustBeFinite("measurement", p.Values)
	const sharpest = 1e4 // Its fourth power must fit a float32, summed over a tile.
	sharpness := min(m.weight/max(m.sigma, leastNoise*m.unit), sharpest/m.unit)
	inputs[m.name+"y"], inputs[m.name+"trust"], inputs[m.name+"sharpness"] = p.Values, p.trust, []float32{float32(sharpness)}
	if m.hasHole {
		inputs[m.name+"deep"] = p.deep()
	}
	measured := 0.0
	for _, trust := range p.trust {
		measured += float64(trust*trust) * float64(p.Shape[0])
	}
	// The noise's own length is σ√m. The sampler aims a little closer than that.
	inputs[m.name+"floor"] = []float32{float32(0.8 * m.weight * m.sigma * math.Sqrt(measured))}
}

// floor is the distance that the true picture would have.
func (m *measurement) floor() graph.Value { return graph.Input(m.name + "floor") }

// inputs returns what feed sets, where the operator returns a shape.
func (m *measurement) inputs(measured graph.Shape) (y, trust graph.Value) {
	return graph.Input(m.name+"y", measured[1:]...), graph.Input(m.name+"trust", measured[2:]...)
}

// sharpness is the weight over σ.
func (m *measurement) sharpness() graph.Value { return graph.Input(m.name + "sharpness") }

// residual returns A x - y, with each pixel weighed by its trust.
func (m *measurement) residual(x graph.Value) graph.Value {
	measured := m.operator(x)
	y, trust := m.inputs(measured.Shape())
	return measured.Sub(y).Mul(trust)
}

// linear returns A x, weighed likewise, and without any offset that a user's operator adds.
func (m *measurement) linear(x graph.Value) graph.Value {
	measured := m.operator(x)
	_, trust := m.inputs(measured.Shape())
	if m.averages {
		return measured.Mul(trust)
	}
	return measured.Sub(m.operator(graph.Scalar(0).Broadcast(x.Shape()...))).Mul(trust)
}

// guess spreads the measured numbers back over the pixels that they came from.
func (m *measurement) guess(shape graph.Shape) graph.Value {
	m.mustBeLinear()
	shape = shape.Replace(0, 1)
	y, _ := m.inputs(m.operator(graph.Input("any", shape...)).Shape())
	if !m.averages {
		return transposed(m.operator, y, shape)
	}
	return transposed(m.operator, y, shape).Div(transposed(m.operator, graph.Scalar(1), shape).OrOne())
}

// deep returns 1 for the pixels that lie deep in the hole, and 0 for the others.
func (m *measurement) deep(shape graph.Shape) graph.Value {
	rows, columns := shape[2]/m.factor, shape[3]/m.factor
	return graph.Input(m.name+"deep", rows, 1, columns, 1).Broadcast(rows, m.factor, columns, m.factor).Reshape(shape[2:]...)
}

func mustBeFinite(role string, numbers []float32) {
	if slices.ContainsFunc(numbers, notFinite) {
		graph.Refuse("the %s holds numbers that are not finite", role)
	}
}

func notFinite(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }
