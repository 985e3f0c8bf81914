package fmps

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/noise"
	"github.com/fmps/fmps/pkg/graph"
)

// Guess is one way to read a network, and how well the network denoises when it is read that way.
type Guess struct {
	Config Config
	// Gain is in decibels, over the best that scaling each pixel by itself can do. A trained
	// network that is read rightly gains several.
	Gain float64
}

// Identify finds the model's time convention and prediction type. It adds noise to an example of what the model was
// trained on, in the model's size, and denoises that under the configuration's convention and each of the usual ones.
// It returns them with the best first.
func (m *Model) Identify(ctx context.Context, example image.Image) (_ []Guess, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	config := m.loaded.Config
	if config.Decoder != nil {
		return nil, errors.New("the convention of a model with a decoder cannot be found from a picture")
	}
	clean, err := ArrayOf(example, config.Shape[0], [2]float64(config.Range))
	if err != nil {
		return nil, err
	}
	conditioning, err := m.loaded.Unconditioned(ctx, 0)
	if err != nil {
		return nil, err
	}
	var guesses []Guess
	for _, c := range manifest.UsualConventions(config) {
		gain, err := denoisingGain(ctx, m.loaded, c, clean.Value(), conditioning)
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

// denoisingGain averages over light and heavy noise, since each tells some conventions apart.
func denoisingGain(
	ctx context.Context, m *model.Model, c Config, clean graph.Value, conditioning *model.Conditioning,
) (float64, error) {
	c.Clamp = false // It would flatter a wrong reading.
	t, source := graph.Input("t"), noise.Seeded(0)
	noisy := clean.Mul(t.Complement()).Add(source.Value("noise", clean.Shape(), noise.Untiled(clean.Shape())).Mul(t))
	meanSquare := func(x graph.Value) graph.Value { return x.Square().Mean(1, 2, 3) }
	power := meanSquare(clean)
	wienerError := power.Mul(t.Square()).Div(power.Mul(t.Complement().Square()).Add(t.Square()))
	program, err := m.Program(ctx, model.Recipe{Outputs: func(denoiser model.Denoiser) []graph.Value {
		v := manifest.Velocity(c, noisy, t, conditioning.Bind(denoiser, graph.Input("time")))
		return []graph.Value{wienerError.Div(meanSquare(noisy.Sub(v.Mul(t)).Sub(clean)))}
	}})
	if err != nil {
		return 0, err
	}
	defer program.Close()

	levels, total := []float64{0.1, 0.25, 0.5, 0.75}, 0.0
	for draw, level := range levels {
		at := manifest.TimelineOf(c).Nearest(level)
		inputs := map[string][]float32{"t": {float32(at.T)}, "time": {float32(at.Input)}, "noise": source.Feed(draw, 0, 1)}
		conditioning.Feed(0, 1, inputs)
		ratio, err := program.Start(device.Request{Read: []int{0}, Inputs: inputs}).Wait(ctx)
		if err != nil {
			return 0, err
		}
		total += 10 * math.Log10(float64(ratio[0][0]))
	}
	return total / float64(len(levels)), nil
}
