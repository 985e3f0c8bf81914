package manifest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/pkg/graph"
)

// Every model is sampled as a flow from data at t = 0 to noise at t = 1. This file converts the prediction types.

func (c Config) validateConvention() error {
	predictions := []string{"velocity", "clean"}
	if c.Diffusion != nil {
		predictions = []string{"noise", "v", "clean"}
	}
	switch {
	case c.Diffusion == nil && (c.Prediction == "noise" || c.Prediction == "v"):
		return fmt.Errorf(`"prediction": %q needs "diffusion", the noise schedule that the model was trained with`,
			c.Prediction)
	case !slices.Contains(predictions, c.Prediction):
		return fmt.Errorf(`"prediction" must be one of %q here, but is %q`, predictions, c.Prediction)
	case !positive(math.Abs(c.Time.Noise - c.Time.Data)):
		return errors.New(`"time" must give two different values, as in {"noise": 1, "data": 0}`)
	case (c.Shift != 0 || c.LastTime != 0) && c.Diffusion != nil:
		return errors.New(`"shift" is for flows, as is "lastTime", and cannot go with "diffusion"`)
	case !(c.LastTime >= 0 && c.LastTime < 1):
		return fmt.Errorf(`"lastTime" must be from 0 to below 1, but is %v`, c.LastTime)
	case c.Shift != 0:
		return limit.Check(`"shift"`, c.Shift, minShift, maxShift)
	default:
		return c.Diffusion.validate()
	}
}

// spread is the standard deviation of x at time t, for data of unit variance. Dividing the flow's path by it gives a
// variance-preserving diffusion's.
func spread(t graph.Value) graph.Value { return t.Square().Add(t.Complement().Square()).Sqrt() }

// Velocity returns the flow's velocity at x, from a network that is given the matching timestep.
func Velocity(c Config, x, t graph.Value, network func(graph.Value) graph.Value) graph.Value {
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

// UsualConventions returns the configuration, and then its copies under each common convention.
func UsualConventions(c Config) []Config {
	var all []Config
	add := func(time Times, diffusion *Diffusion, predictions ...string) {
		for _, prediction := range predictions {
			guess := Clone(c)
			guess.Time, guess.Diffusion, guess.Prediction = time, diffusion, prediction
			if diffusion != nil {
				guess.Shift, guess.LastTime = 0, 0
			}
			all = append(all, guess)
		}
	}
	for _, time := range []Times{{1, 0}, {1000, 0}, {0, 1}, {0.999, 999}} {
		add(time, nil, "velocity", "clean")
	}
	for _, d := range []Diffusion{*DDPM(), {"scaled-linear", 0.00085, 0.012, 1000}, {"cosine", 0, 0, 1000}} {
		add(Times{999, 0}, &d, "noise", "v", "clean")
	}
	add(Times{1, 0}, DDPM(), "noise", "v", "clean")
	// The configuration's own convention comes first, so that it wins a tie.
	all = slices.DeleteFunc(all, func(guess Config) bool { return reflect.DeepEqual(guess, c) })
	return append([]Config{Clone(c)}, all...)
}

// Convention describes how the configuration reads the network.
func (c Config) Convention() string {
	text := fmt.Sprintf("%s, with time %g at noise and %g at data", c.Prediction, c.Time.Noise, c.Time.Data)
	if c.Diffusion != nil {
		text += fmt.Sprintf(", on %s betas", c.Diffusion.Betas)
	}
	if c.Clamp {
		text += ", clamped to the range"
	}
	return text
}
