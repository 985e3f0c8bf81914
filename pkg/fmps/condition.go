package fmps

import (
	"github.com/fmps/fmps/pkg/graph"
)

// Condition is a distance that sampling drives down. A mistake in one is reported by [Model.Sample].
type Condition struct {
	term func(setting) term
}

// setting is what a condition learns once it is used in a run.
type setting struct {
	Config
	noise *float64
}

// A term is a condition within a run.
type term struct {
	// distance takes estimates of shape [n, c, h, w], and returns shape [n, 1, 1, 1].
	distance func(clean graph.Value) graph.Value
	// floor is the distance that the true picture would have, on account of noise.
	floor float64
	// source is the picture that it restores, if it does.
	source *source
}

// Distance returns a condition from any differentiable expression. The function takes a batch of
// clean estimates, of shape [n, channels, rows, columns] and in the model's range, and returns one
// number for each: zero where the condition is met, and growing like a length away from there.
// [graph.Value.Norm] of a difference is the usual form.
func Distance(distance func(clean graph.Value) graph.Value) Condition {
	return Condition{func(s setting) term {
		s.probe("distance", distance)
		return term{distance: func(clean graph.Value) graph.Value {
			d := distance(clean)
			if d.Size() != clean.Dim(0) {
				graph.Refuse("a distance must be one number for each of the %d samples, but has shape %v", clean.Dim(0), d.Shape())
			}
			return d.Reshape(-1, 1, 1, 1)
		}}
	}}
}

// probe tries a user's function on one sample, and refuses one that could not steer it.
func (s setting) probe(role string, f func(graph.Value) graph.Value) graph.Shape {
	if f == nil {
		graph.Refuse("the %s is missing", role)
	}
	x := graph.Input("x", s.batchShape(1)...)
	y := f(x)
	for _, v := range graph.Sort(y) {
		if v.Op() == graph.OpInput && v != x {
			graph.Refuse("the %s uses the input %q, which nothing feeds; use graph.Const", role, v.Attrs().Name)
		}
	}
	if _, ok := graph.TryGrad(y, x); !ok {
		graph.Refuse("the %s has no gradient by the sample, so it cannot steer it", role)
	}
	return y.Shape()
}

// Weighted returns the condition with its distance multiplied, to set its share among several.
func (c Condition) Weighted(weight float64) Condition {
	return Condition{func(s setting) term {
		must(inRange("weight", weight, 0, MaxStrength))
		t := c.in(s)
		return term{func(clean graph.Value) graph.Value { return t.distance(clean).Scale(weight) }, t.floor * weight, t.source}
	}}
}

func (c Condition) in(s setting) term {
	if c.term == nil {
		graph.Refuse("a condition is empty; make it with a function such as Inpaint")
	}
	return c.term(s)
}

func sum(conditions []Condition, s setting) term {
	total := term{distance: func(graph.Value) graph.Value { return graph.Scalar(0) }}
	pictures := 0
	for _, c := range conditions {
		t, earlier := c.in(s), total.distance
		total.distance = func(clean graph.Value) graph.Value { return earlier(clean).Add(t.distance(clean)) }
		total.floor += t.floor
		if t.source != nil {
			total.source = t.source
			pictures++
		}
	}
	if pictures > 1 { // Pasting one picture back would undo what the others ask for.
		total.source = nil
	}
	return total
}

// must passes an error on from inside an expression.
func must(err error) {
	if err != nil {
		graph.Refuse("%w", err)
	}
}
