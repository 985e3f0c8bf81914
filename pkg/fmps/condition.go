package fmps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/fmps/fmps/pkg/graph"
)

// Condition is a distance that sampling drives down. A mistake in one is reported by [Model.Sample].
type Condition struct {
	weights []float64
	network *Network
	// One of these is set.
	restoration *restoration
	measured    *measuredBy
	matching    *matching
	equations   *equations
	distance    *func(clean graph.Value) graph.Value
}

type measuredBy struct {
	operator Operator
	picture  image.Image
	// byNetwork is set if the operator is a network, which is filled in once it is known.
	byNetwork bool
	network   *Network
	noise     float64 // unless the run gives one
}

// Distance returns a condition from any differentiable expression. The function takes a batch of
// clean estimates, of shape [n, channels, rows, columns] and in the model's range, and returns one
// number for each: zero where the condition is met, and growing like a length away from there.
// [graph.Value.Norm] of a difference is the usual form.
func Distance(distance func(clean graph.Value) graph.Value) Condition {
	return Condition{distance: &distance}
}

// Measured returns the condition that the operator gives this measurement, but for [Options.Noise].
// The measurement is a picture or an [*Array].
func Measured(operator Operator, measurement image.Image) Condition {
	return Condition{measured: &measuredBy{operator: operator, picture: measurement}}
}

// Weighted returns the condition with its distance multiplied, to set its share among several.
func (c Condition) Weighted(weight float64) Condition {
	c.weights = append([]float64{weight}, c.weights...)
	return c
}

// Using returns the condition with another network than the model's own: as the guide of [Match] and
// its like, or as the operator of [Solve].
func (c Condition) Using(network *Network) Condition {
	c.network = network
	return c
}

// complete fills in what a condition leaves to the model's folder.
func (m *Model) complete(ctx context.Context, c Condition) (_ Condition, err error) {
	switch {
	case c.matching != nil && c.network == nil:
		guide, known := m.config.Guides[c.task()]
		if !known {
			others := cmp.Or(strings.Join(slices.Sorted(maps.Keys(m.config.Guides)), ", "), "none")
			return c, fmt.Errorf("model %s has no guide for %q (it has %s); choose another model, or give a network", m.config.Name, c.task(), others)
		}
		c.network, err = m.own(ctx, c.task(), guide)
	case c.measured != nil && c.measured.byNetwork:
		return m.completeProblem(ctx, c)
	case c.matching == nil && c.network != nil:
		err = errors.New("only a guide's condition and Solve take a network")
	}
	return c, err
}

func (c Condition) weight() float64 {
	product := 1.0
	for _, weight := range c.weights {
		must(inRange("weight", weight, 0, MaxStrength))
		product *= weight
	}
	return product
}

func (c Condition) task() string {
	switch {
	case c.restoration != nil:
		return c.restoration.task
	case c.matching != nil:
		return c.matching.guide
	case c.measured != nil && c.measured.byNetwork:
		return solveTask
	default:
		return ""
	}
}

// taskOf returns the task that all the conditions are of, if there is one.
func taskOf(conditions []Condition) string {
	task := generateTask
	for i, c := range conditions {
		if i > 0 && c.task() != task {
			return ""
		}
		task = c.task()
	}
	return task
}

// probe tries a user's function on one sample, and refuses one that could not steer it.
func probe(role string, f func(graph.Value) graph.Value, x graph.Value) graph.Value {
	if f == nil {
		graph.Refuse("the %s is missing", role)
	}
	y := f(x)
	for _, v := range graph.Sort(y) {
		if v.Op() == graph.OpInput && v != x {
			graph.Refuse("the %s uses the input %q, which nothing feeds; use graph.Const", role, v.Attrs().Name)
		}
	}
	if _, ok := graph.TryGrad(y, x); !ok {
		graph.Refuse("the %s has no gradient by the sample, so it cannot steer it", role)
	}
	return y
}

// must passes an error on from inside an expression.
func must(err error) {
	if err != nil {
		graph.Refuse("%w", err)
	}
}
