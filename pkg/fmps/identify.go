package fmps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"reflect"
	"slices"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/pkg/graph"
)

// Guess is one way to read a network, and how well the network denoises when it is read that way.
type Guess struct {
	Config Config
	// Gain is in decibels, over the best that scaling each pixel by itself can do. A trained
	// network that is read rightly gains several.
	Gain float64
}

// Identify finds the model's time convention and prediction type. It adds noise to an example of
// what the model was trained on, in the model's size, and tries the configuration's convention and each of the usual
// ones on it. It returns them with the best first.
func (m *Model) Identify(ctx context.Context, example image.Image) (_ []Guess, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	if m.decoder != nil {
		return nil, errors.New("the convention of a model with a decoder cannot be found from a picture")
	}
	numbers, err := ArrayOf(example, m.config.Shape[0], [2]float64(m.config.Range))
	if err != nil {
		return nil, err
	}
	cues, err := m.cues(ctx, Options{})
	if err != nil {
		return nil, err
	}
	var guesses []Guess
	for _, c := range m.config.usualConventions() {
		gain, err := m.denoisingGain(ctx, c, numbers.Value(), cues)
		if err != nil {
			return nil, err
		}
		guesses = append(guesses, Guess{c, gain})
	}
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.Gain, a.Gain) }) // NaN comes last.
	return guesses, nil
}

// Convincing returns the best of the guesses that [Model.Identify] made, unless it could be chance.
// A wrong reading can gain a few decibels too, but then so do other wrong ones.
func Convincing(guesses []Guess) (Config, error) {
	const leastGain, leastLead = 3, 1.5
	if len(guesses) == 0 {
		return Config{}, errors.New("there are no guesses")
	}
	best := guesses[0]
	if !(best.Gain >= leastGain) {
		return Config{}, errors.New("no usual convention denoises the example")
	}
	// Conventions that differ only a little in their scale or their betas are no rivals.
	rival := slices.IndexFunc(guesses, func(g Guess) bool {
		return g.Config.Prediction != best.Config.Prediction || (g.Config.Diffusion == nil) != (best.Config.Diffusion == nil)
	})
	if rival >= 0 && best.Gain-guesses[rival].Gain < leastLead {
		return Config{}, errors.New("several conventions denoise the example about equally, so none may be the model's")
	}
	return best.Config, nil
}

func (c Config) usualConventions() []Config {
	var all []Config
	add := func(time Times, diffusion *Diffusion, predictions ...string) {
		for _, prediction := range predictions {
			guess := c.clone()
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
	return append([]Config{c.clone()}, slices.DeleteFunc(all, func(guess Config) bool { return reflect.DeepEqual(guess, c) })...)
}

// denoisingGain averages over light and heavy noise, since each tells some conventions apart.
func (m *Model) denoisingGain(ctx context.Context, c Config, clean graph.Value, cues cues) (float64, error) {
	c.Clamp = false // It would flatter a wrong reading.
	t, time := graph.Input("t"), graph.Input("time")
	noisy := clean.Mul(t.Complement()).Add(seeded(0).value("noise", clean.Shape(), graph.Const([]int{0, 0, clean.Dim(2)}, 3)).Mul(t))
	v := c.velocity(noisy, t, func(x graph.Value) graph.Value { return cues.network(x, time) })
	meanSquare := func(x graph.Value) graph.Value { return x.Square().Mean(1, 2, 3) }
	power := meanSquare(clean)
	plain := power.Mul(t.Square()).Div(power.Mul(t.Complement().Square()).Add(t.Square())) // Wiener's error
	program, err := m.program(ctx, recipe{outputs: func() []graph.Value {
		return []graph.Value{plain.Div(meanSquare(noisy.Sub(v.Mul(t)).Sub(clean)))}
	}})
	if err != nil {
		return 0, err
	}
	defer program.Close()

	levels, total := []float64{0.1, 0.25, 0.5, 0.75}, 0.0
	for draw, level := range levels {
		at := c.nearest(level)
		inputs := map[string][]float32{"t": {float32(at.t)}, "time": {float32(at.input)}, "noise": seeded(0).numbers(draw, 0, 1)}
		cues.feed(0, 1, inputs)
		ratio, err := program.Start(device.Run{Read: []int{0}, Inputs: inputs}).Wait(ctx)
		if err != nil {
			return 0, err
		}
		total += 10 * math.Log10(float64(ratio[0][0]))
	}
	return total / float64(len(levels)), nil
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
