package fmps

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Measured returns the condition that the operator gives this measurement, but for [Options.Noise].
// The measurement is a picture or an [*Array].
func Measured(operator Operator, measurement image.Image) Condition {
	return Condition{func(s setting) term { return s.term(s.measure(measurement, operator)) }}
}

// A measurement is y = A x₀ + noise.
type measurement struct {
	operator Operator
	numbers  *Array
	// trust weighs each pixel, from 0 to 1. It starts as alpha, so that what cannot be seen cannot steer.
	trust []float32
}

// measure checks that a picture has the size of what the operator produces, and reads it.
func (s setting) measure(picture image.Image, operator Operator) measurement {
	want := s.probe("operator", operator)
	if len(want) != 4 || want[0] != 1 {
		graph.Refuse("an operator must return shape [n, channels, rows, columns], but returns %v for one sample", want)
	}
	if size := sizeOf("picture", picture); size != image.Pt(want[3], want[2]) {
		graph.Refuse("the picture is %dx%d, but model %s needs %dx%d for this task; resize it", size.X, size.Y, s.Name, want[3], want[2])
	}
	numbers, err := ArrayOf(picture, want[1], [2]float64(s.Range))
	must(err)
	m := measurement{operator: operator, numbers: numbers}
	for _, p := range pixelsOf(picture) {
		m.trust = append(m.trust, float32(p.A)/math.MaxUint16)
	}
	return m
}

// without returns the measurement with no trust in a hole.
func (m measurement) without(missing hole) measurement {
	m.trust = slices.Clone(m.trust)
	for i, inHole := range missing {
		if inHole {
			m.trust[i] = 0
		}
	}
	return m
}

// term returns ‖A x - y‖, with each pixel weighed by its trust.
func (s setting) term(m measurement) term {
	y, measured := slices.Clone(m.numbers.Values), 0.0
	for i := range y {
		trust := m.trust[i%len(m.trust)]
		if measured += float64(trust * trust); trust == 0 {
			y[i] = 0 // A hole may hold anything, even NaN.
		}
	}
	if slices.ContainsFunc(y, notFinite) {
		graph.Refuse("the measurement holds numbers that are not finite")
	}
	sigma, shape := 0.0, m.numbers.Shape[:]
	if s.noise != nil {
		sigma = *s.noise * (s.Range[1] - s.Range[0])
	}
	return term{
		distance: func(clean graph.Value) graph.Value {
			return m.operator(clean).Sub(graph.Const(y, shape...)).Mul(graph.Const(m.trust, shape[1:]...)).Norm()
		},
		// The noise's own length is σ√m. The sampler aims a little closer than that.
		floor: 0.8 * sigma * math.Sqrt(measured),
	}
}

func notFinite(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }
