package fmps

import (
	"context"

	"github.com/fmps/fmps/pkg/graph"
)

// Condition is a distance that sampling drives down. A mistake in one is reported by [Model.Sample].
type Condition struct {
	demand  demand
	task    string // its name among a model's defaults, if it has one
	weights []float64
	network *Network
}

// A demand is what one kind of condition asks for. It adds that to a goal, as a measurement or as a term.
type demand interface {
	addTo(ctx context.Context, g *goal, s slot)
}

// A slot is a condition's place in a run.
type slot struct {
	Condition
	model   *Model
	options Options
	name    string      // the prefix of its inputs
	x       graph.Value // one picture on the canvas, to try expressions on
}

// Distance returns a condition from any differentiable expression. The function takes a batch of
// clean estimates, of shape [n, channels, rows, columns] and in the model's range, and returns one
// number for each: zero where the condition is met, and growing like a length away from there.
// [graph.Value.Norm] of a difference is the usual form.
func Distance(distance func(clean graph.Value) graph.Value) Condition {
	return Condition{demand: ownDistance(distance)}
}

type ownDistance func(clean graph.Value) graph.Value

func (d ownDistance) addTo(_ context.Context, g *goal, s slot) {
	probe("distance", d, s.x)
	g.addTerm(s, term{distance: d})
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

func (c Condition) mustBeWhole() {
	if c.demand == nil {
		graph.Refuse("a condition is empty; make it with a function such as Inpaint")
	}
	if c.network != nil && !c.isGuided() && c.task != solveTask {
		graph.Refuse("only a guide's condition and Solve take a network")
	}
}

func (c Condition) isGuided() bool {
	_, guided := c.demand.(*matching)
	return guided
}

func (c Condition) weight() float64 {
	product := 1.0
	for _, weight := range c.weights {
		must(inRange("weight", weight, 0, MaxStrength))
		product *= weight
	}
	return product
}

// taskOf returns the task that all the conditions are of, if there is one.
func taskOf(conditions []Condition) string {
	task := generateTask
	for i, c := range conditions {
		if i > 0 && c.task != task {
			return ""
		}
		task = c.task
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
	mustSteer("the "+role, y, x)
	return y
}

// mustSteer refuses a y whose gradient by x is always zero, since sampling would ignore the condition.
func mustSteer(what string, y, x graph.Value) {
	if _, ok := graph.TryGrad(y, x); !ok {
		graph.Refuse("%s has no gradient by the sample, so it cannot steer it; "+
			"leave out any rounding or argmax, and any detach(), which an ONNX file does not keep", what)
	}
}

// must passes an error on from inside an expression.
func must(err error) {
	if err != nil {
		graph.Refuse("%w", err)
	}
}
