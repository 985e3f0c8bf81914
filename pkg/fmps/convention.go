package fmps

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Every model is sampled as a flow from data at t = 0 to noise at t = 1. This file translates.

func (c Config) validateConvention() error {
	predictions := []string{"velocity", "clean"}
	if c.Diffusion != nil {
		predictions = []string{"noise", "v", "clean"}
	}
	switch {
	case c.Diffusion == nil && (c.Prediction == "noise" || c.Prediction == "v"):
		return fmt.Errorf(`"prediction": %q needs "diffusion", the noise schedule that the model was trained with`, c.Prediction)
	case !slices.Contains(predictions, c.Prediction):
		return fmt.Errorf(`"prediction" must be one of %q here, but is %q`, predictions, c.Prediction)
	case !positive(math.Abs(c.Time.Noise - c.Time.Data)):
		return errors.New(`"time" must give two different values, as in {"noise": 1, "data": 0}`)
	case (c.Shift != 0 || c.LastTime != 0) && c.Diffusion != nil:
		return errors.New(`"shift" is for flows, as is "lastTime", and cannot go with "diffusion"`)
	case !(c.LastTime >= 0 && c.LastTime < 1):
		return fmt.Errorf(`"lastTime" must be from 0 to below 1, but is %v`, c.LastTime)
	case c.Shift != 0:
		return inRange(`"shift"`, c.Shift, leastShift, 1/leastShift)
	default:
		return c.Diffusion.validate()
	}
}

// spread is the deviation of x at time t, for data of deviation 1. A diffusion model's path is
// the flow's, divided by it.
func spread(t graph.Value) graph.Value { return t.Square().Add(t.Complement().Square()).Sqrt() }

// velocity returns the flow's velocity at x, from a network that is given the matching time.
func (c Config) velocity(x, t graph.Value, network func(graph.Value) graph.Value) graph.Value {
	input := x
	if c.Diffusion != nil {
		input = x.Div(spread(t))
	}
	toward := func(clean graph.Value) graph.Value { return x.Sub(clean).Div(t) }
	v := network(input)
	switch {
	case c.Prediction == "clean":
		v = toward(v)
	case c.Prediction == "noise":
		v = v.Sub(x).Div(t.Complement())
	case c.Prediction == "v":
		v = input.Mul(t.Scale(2).Shift(-1)).Add(v).Div(spread(t))
	case c.Time.Noise < c.Time.Data:
		v = v.Neg()
	}
	if c.Clamp { // A GPU's max and min would turn a NaN into black, where it should be reported.
		clean, black, white := x.Sub(v.Mul(t)), graph.Scalar(c.Range[0]), graph.Scalar(c.Range[1])
		return toward(graph.Where(clean.Less(black), black, graph.Where(white.Less(clean), white, clean)))
	}
	return v
}
