package fmps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

const (
	// MaxBatch is the most examples in a step of training.
	MaxBatch = 4096
	// DefaultTrainingSteps is how many the command line and JavaScript take.
	DefaultTrainingSteps = 1000
)

// Training describes how to train. A nil pointer asks for the default.
type Training struct {
	// Batch is the number of examples in a step. The default is 8.
	Batch *int `json:"batch"`
	// Rate is AdamW's learning rate, which the first steps rise to. The default, 0.0003, suits fine-tuning.
	Rate *float64 `json:"rate"`
	// Seed chooses the examples, the times and the noise.
	Seed uint64 `json:"seed"`
	// Dataset stands for the examples in a checkpoint, as a hash of their files would. By default their pixels do,
	// which another decoder may change.
	Dataset string `json:"-"`
}

// A Trainer trains a copy of a model's network, on the GPU. One goroutine at a time may use it.
type Trainer struct {
	model  *Model
	lesson lesson
	rate   float64
	cues   cues
	noise  noiseSource
	// draw returns a step's clean batch, and a time for each of it. Tests put their own in place of the lesson's.
	draw func(step int) (clean, times []float32)

	parameters []parameter
	program    *device.Program
	steps      int
	// states are on the host whenever Train is not running. Each parameter has four in turn.
	states   [][]float32
	origin   []byte // a hash of the first weights
	identity func() [sha256.Size]byte
}

var errNoTrainer = errors.New("the trainer is nil or has no model; make it with Model.NewTrainer")

type parameter struct {
	name  string
	shape graph.Shape
}

// NewTrainer prepares to train on examples, which must not change until it is closed. They must have the
// model's size, except that a model with [Tiles] learns from random crops. A model that takes a prompt learns with an empty one.
func (m *Model) NewTrainer(ctx context.Context, examples []image.Image, options Training) (_ *Trainer, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	if c := m.config; c.Prediction != "velocity" || c.Decoder != nil {
		return nil, fmt.Errorf("only a network that predicts a velocity of pixels can be trained, which that of model %s does not", c.Name)
	}
	t, batch := &Trainer{model: m, rate: 3e-4, noise: seeded(options.Seed)}, 8
	if err := cmp.Or(choose("batch", &batch, options.Batch, 1, MaxBatch), choose("rate", &t.rate, options.Rate, 1e-9, 1)); err != nil {
		return nil, err
	}
	t.lesson = newLesson(m.config, examples, batch, options.Seed)
	t.draw, t.identity = t.lesson.draw, sync.OnceValue(func() [sha256.Size]byte { return t.identify(options.Dataset) })
	if t.cues, err = m.cues(ctx, Options{Seed: options.Seed}); err != nil {
		return nil, err
	}
	if err := t.readParameters(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Trainer) readParameters() error {
	found := t.model.velocity.Parameters()
	for _, name := range slices.Sorted(maps.Keys(found)) {
		numbers, err := interp.Run(found[name], nil)
		if err != nil {
			return err
		}
		if weights := interp.Convert[float32](numbers); !slices.ContainsFunc(weights, notFinite) { // Infinities are a mask.
			t.parameters = append(t.parameters, parameter{name, found[name].Shape()})
			zeros := make([]float32, len(weights))
			t.states = append(t.states, [][]float32{weightsPart: weights, meanPart: zeros, squarePart: zeros, averagePart: weights}...)
		}
	}
	if len(t.parameters) == 0 {
		return errors.New("the network has no weights to train")
	}
	t.origin = hashOf(t.states...)
	return nil
}

// check refuses a nil or zero Trainer.
func (t *Trainer) check() error {
	if t == nil || t.model == nil {
		return errNoTrainer
	}
	return nil
}

// Steps returns how many steps have been taken.
func (t *Trainer) Steps() int {
	if t == nil {
		return 0
	}
	return t.steps
}

// Train takes steps until there have been so many in all, and tells onStep, if that is not nil, each one's loss.
// When the context ends, it finishes the steps under way, and can be called again. After any other
// error, the trainer is as it was before the call.
func (t *Trainer) Train(ctx context.Context, steps int, onStep func(step int, loss float64)) (err error) {
	defer graph.Catch(&err)
	if err := t.check(); err != nil {
		return err
	}
	if err := inRange("steps", steps, 1, math.MaxInt32); err != nil {
		return err
	}
	if t.program == nil {
		if t.program, err = t.model.program(ctx, recipe{outputs: t.stepGraph}); err != nil {
			return err
		}
	}
	var queued []*device.Reading
	var pace pacer
	hopeless := 1000 * max(t.model.config.span()*t.model.config.span(), 1) // Guessing zero would do far better.
	finishing, done := context.WithoutCancel(ctx), t.steps
	for {
		for next := done + len(queued); len(queued) < pace.depth() && next < steps && ctx.Err() == nil; next++ {
			queued = append(queued, t.program.Start(t.request(next)))
		}
		if len(queued) == 0 {
			return cmp.Or(t.fetchStates(finishing, done), ctx.Err())
		}
		outputs, err := queued[0].Wait(finishing)
		if err == nil && !(float64(outputs[0][0]) < hopeless) {
			err = fmt.Errorf("the loss of step %d is %.3g; lower the rate, and check that any arrays are in the model's range", done+1, outputs[0][0])
		}
		if err != nil {
			t.Close()
			return err
		}
		queued, done = queued[1:], done+1
		if pace.tick(); onStep != nil {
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
		outputs, err := t.program.Start(device.Run{Read: []int{1 + i}, Idle: true}).Wait(ctx)
		if err != nil {
			return err
		}
		if states[i] = outputs[0]; slices.ContainsFunc(states[i], notFinite) {
			return errors.New("the weights are no longer finite; lower the rate")
		}
	}
	t.states, t.steps = states, steps
	return nil
}

// Close frees the trainer's GPU memory. It does nothing to a nil or closed trainer.
func (t *Trainer) Close() {
	if t == nil || t.program == nil {
		return
	}
	t.program.Close()
	t.program = nil
}
