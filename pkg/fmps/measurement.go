package fmps

import (
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Measured returns the condition that the operator gives this measurement, but for [Options.Noise].
// The measurement is a picture, or an [*Array] in the model's range.
func Measured(operator Operator, measurement image.Image) Condition {
	return Condition{func(s setting) term {
		y := s.measurement(measurement, operator)
		return s.measured(operator, y, len(y.Values))
	}}
}

// measurement checks that a picture has the size of what the operator produces, and returns its numbers.
func (s setting) measurement(picture image.Image, operator Operator) *Array {
	if operator == nil {
		graph.Refuse("the operator is missing")
	}
	want := operator(graph.Input("x", append([]int{1}, s.Shape...)...)).Shape()
	if len(want) != 4 || want[0] != 1 {
		graph.Refuse("an operator must return shape [n, channels, rows, columns], but returns %v for one sample", want)
	}
	if size := sizeOf("picture", picture); size != image.Pt(want[3], want[2]) {
		graph.Refuse("the picture is %dx%d, but model %s needs %dx%d for this task; resize it", size.X, size.Y, s.Name, want[3], want[2])
	}
	y, err := ArrayOf(picture, want[1], [2]float64(s.Range))
	must(err)
	return y
}

// measured is the term ‖A x - y‖, where so many of y's numbers were measured.
func (s setting) measured(operator Operator, y *Array, count int) term {
	if slices.ContainsFunc(y.Values, notFinite) {
		graph.Refuse("the measurement holds numbers that are not finite")
	}
	sigma := 0.0
	if s.noise != nil {
		sigma = *s.noise * (s.Range[1] - s.Range[0])
	}
	return term{
		distance: func(clean graph.Value) graph.Value { return operator(clean).Sub(y.Value()).Norm() },
		// The noise's own length is σ√m. The sampler aims a little closer than that.
		floor: 0.8 * sigma * math.Sqrt(float64(count)),
	}
}

func notFinite(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }
