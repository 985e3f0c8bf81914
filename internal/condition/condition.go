// Package condition turns what a user asks for into a sampler's objective. A condition is either a measurement,
// y = A(x₀) + noise for a forward operator A, or any other differentiable distance, such as a guide network's.
//
// Package fmps documents each constructor for users.
package condition

import (
	"context"
	"errors"
	"fmt"

	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/graph"
)

// A Condition is one thing that samples should meet. Making one checks nothing; [NewObjective] does.
type Condition struct {
	// Weights multiply to the condition's share among several.
	Weights []float64
	// Network, if set, replaces the model's own guide or forward operator.
	Network *model.Network

	kind kind
	task string // its key in a model's defaults, if it has one
}

// A kind of condition adds itself to an objective, as a measurement or as a term.
type kind interface {
	addTo(ctx context.Context, o *Objective, s slot) error
}

// A slot is a condition's place in an objective.
type slot struct {
	Condition
	Problem
	name   string      // the prefix of its inputs
	weight float64     // the product of Weights
	x      graph.Value // one picture on the canvas, to try expressions on
}

// check returns the condition's weight.
func (c Condition) check() (weight float64, err error) {
	switch {
	case c.kind == nil:
		return 0, errors.New("a condition is empty; make it with a function such as Inpaint")
	case c.Network != nil && !c.isGuide() && c.task != manifest.Solve:
		return 0, errors.New("only a guide's condition and Solve take a network")
	}
	weight = 1
	for _, factor := range c.Weights {
		if err := limit.Check("weight", factor, 0, manifest.MaxStrength); err != nil {
			return 0, err
		}
		weight *= factor
	}
	return weight, nil
}

func (c Condition) isGuide() bool {
	_, is := c.kind.(*match)
	return is
}

// network returns the one that the condition was given, or else the model's own.
func (c Condition) network(ctx context.Context, m *model.Model) (*model.Network, error) {
	if c.Network != nil {
		return c.Network, c.Network.Check()
	}
	if c.isGuide() {
		return m.Guide(ctx, c.task)
	}
	return m.Operator(ctx)
}

// Distance is a user's own expression.
func Distance(distance func(clean graph.Value) graph.Value) Condition {
	return Condition{kind: ownDistance(distance)}
}

type ownDistance func(clean graph.Value) graph.Value

func (d ownDistance) addTo(_ context.Context, o *Objective, s slot) error {
	o.addTerm(s, term{distance: d})
	_, err := probe("distance", d, s.x)
	return err
}

// probe applies a user's function to one sample, and refuses a function that could not steer it.
func probe(role string, f func(graph.Value) graph.Value, x graph.Value) (y graph.Value, err error) {
	if f == nil {
		return y, fmt.Errorf("the %s is missing", role)
	}
	y = f(x)
	for _, v := range graph.Sort(y) {
		if v.Op() == graph.OpInput && v != x {
			return y, fmt.Errorf("the %s uses the input %q, which nothing feeds; use graph.Const", role, v.Attrs().Name)
		}
	}
	return y, checkGradient("the "+role, y, x)
}

// checkGradient refuses a y whose gradient with respect to x is always zero, since sampling would ignore it.
func checkGradient(what string, y, x graph.Value) error {
	if _, ok := graph.TryGrad(y, x); !ok {
		return fmt.Errorf("%s has no gradient by the sample, so it cannot steer it; "+
			"leave out any rounding or argmax, and any detach(), which an ONNX file does not keep", what)
	}
	return nil
}
