// Package train fine-tunes a flow-matching model on the device, with AdamW, and writes checkpoints and model folders.
package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"
	"sync"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/noise"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Options are those of fmps.Training, checked and with its defaults filled in.
type Options struct {
	Batch   int
	Rate    float64
	Seed    uint64
	Dataset string
}

// A Trainer trains a copy of a model's denoiser. fmps.Trainer wraps it, and documents its methods.
type Trainer struct {
	model        *model.Model
	loader       loader
	rate         float64
	conditioning *model.Conditioning
	noise        noise.Source
	// draw returns a step's clean batch, and a time for each example. Tests replace the loader's.
	draw func(step int) (clean, times []float32)

	parameters []parameter
	program    *device.Program
	steps      int
	// states are on the host whenever Train is not running. Each parameter has statesPerParameter of them in turn.
	states   [][]float32
	origin   []byte // a hash of the first weights
	identity func() [sha256.Size]byte
}

type parameter struct {
	name  string
	shape graph.Shape
}

// New prepares to train on examples.
func New(ctx context.Context, m *model.Model, examples []image.Image, o Options) (t *Trainer, err error) {
	if c := m.Config; c.Prediction != "velocity" || c.Decoder != nil {
		return nil, fmt.Errorf("only a network that predicts a velocity of pixels can be trained, "+
			"which that of model %s does not", c.Name)
	}
	t = &Trainer{model: m, rate: o.Rate, noise: noise.Seeded(o.Seed)}
	if t.loader, err = newLoader(m, examples, o.Batch, o.Seed); err != nil {
		return nil, err
	}
	t.draw, t.identity = t.loader.draw, sync.OnceValue(func() [sha256.Size]byte { return t.identify(o.Dataset) })
	if t.conditioning, err = m.Unconditioned(ctx, o.Seed); err != nil {
		return nil, err
	}
	return t, t.readParameters()
}

func (t *Trainer) readParameters() error {
	found := t.model.File.Parameters()
	for _, name := range slices.Sorted(maps.Keys(found)) {
		numbers, err := interp.Run(found[name], nil)
		if err != nil {
			return err
		}
		first := interp.Convert[float32](numbers)
		if !raster.AllFinite(first) { // A tensor with infinities is an attention mask.
			continue
		}
		zeros := make([]float32, len(first))
		t.parameters = append(t.parameters, parameter{name, found[name].Shape()})
		t.states = append(t.states, [][]float32{weights: first, firstMoment: zeros, secondMoment: zeros, average: first}...)
	}
	if len(t.parameters) == 0 {
		return errors.New("the network has no weights to train")
	}
	t.origin = hashOf(t.states...)
	return nil
}

// Steps returns how many steps have been taken.
func (t *Trainer) Steps() int { return t.steps }

// Train takes steps until there have been so many in all.
func (t *Trainer) Train(ctx context.Context, steps int, onStep func(step int, loss float64)) (err error) {
	if t.program == nil {
		if t.program, err = t.model.Program(ctx, model.RecipeOf(t.stepGraph()...)); err != nil {
			return err
		}
	}
	var queued []*device.Reading
	var pace device.Pacer
	diverged := 1000 * max(t.model.Config.Span()*t.model.Config.Span(), 1) // Guessing zero would do far better.
	finishing, done := context.WithoutCancel(ctx), t.steps
	for {
		for next := done + len(queued); len(queued) < pace.Depth() && next < steps && ctx.Err() == nil; next++ {
			queued = append(queued, t.program.Start(t.request(next)))
		}
		if len(queued) == 0 {
			return cmp.Or(t.fetchStates(finishing, done), ctx.Err())
		}
		outputs, err := queued[0].Wait(finishing)
		if err == nil && !(float64(outputs[0][0]) < diverged) {
			err = fmt.Errorf("the loss of step %d is %.3g; lower the rate, "+
				"and check that any arrays are in the model's range", done+1, outputs[0][0])
		}
		if err != nil {
			t.Close()
			return err
		}
		queued, done = queued[1:], done+1
		pace.Tick()
		if onStep != nil {
			onStep(done, float64(outputs[0][0]))
		}
	}
}

func (t *Trainer) fetchStates(ctx context.Context, steps int) error {
	if steps == t.steps {
		return nil
	}
	states := make([][]float32, len(t.states))
	for i := range states { // All at once might not fit one buffer.
		outputs, err := t.program.Start(device.Request{Read: []int{1 + i}, Idle: true}).Wait(ctx)
		if err != nil {
			return err
		}
		states[i] = outputs[0]
		if !raster.AllFinite(states[i]) {
			return errors.New("the weights are no longer finite; lower the rate")
		}
	}
	t.states, t.steps = states, steps
	return nil
}

// Close frees the trainer's device memory.
func (t *Trainer) Close() {
	if t.program == nil {
		return
	}
	t.program.Close()
	t.program = nil
}
