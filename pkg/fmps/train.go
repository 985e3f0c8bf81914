package fmps

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io"
	"math"

	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/train"
	"github.com/fmps/fmps/pkg/graph"
)

const (
	// MaxBatch is the most examples in a step of training.
	MaxBatch = 4096
	// DefaultTrainingSteps is how many the command line and JavaScript take.
	DefaultTrainingSteps = 1000
)

var (
	// ErrOtherRun means that a checkpoint is not of this training.
	ErrOtherRun = train.ErrOtherRun
	// ErrUnverified comes with [ErrOtherRun] for a checkpoint of format 1. That knows its examples by their pixels
	// alone, so it may still be of this training if they were decoded or resized in another way.
	ErrUnverified = train.ErrUnverified

	errNoTrainer = errors.New("the trainer is nil or has no model; make it with Model.NewTrainer")
)

// Training describes how to train. A nil pointer asks for the default.
type Training struct {
	// Batch is the batch size. The default is 8.
	Batch *int `json:"batch"`
	// Rate is AdamW's learning rate, after a short warm-up. The default, 0.0003, suits fine-tuning.
	Rate *float64 `json:"rate"`
	// Seed chooses the examples, the times and the noise.
	Seed uint64 `json:"seed"`
	// Dataset stands for the examples in a checkpoint, as a hash of their files would. By default their pixels do,
	// which another decoder may change.
	Dataset string `json:"-"`
}

// A Trainer trains a copy of a model's network. One goroutine at a time may use it.
type Trainer struct{ started *train.Trainer }

// NewTrainer prepares to train on examples, which must not change until it is closed. They must have the model's size,
// except that a model with [Tiles] learns from random crops. A model that takes a prompt learns with an empty one.
func (m *Model) NewTrainer(ctx context.Context, examples []image.Image, options Training) (_ *Trainer, err error) {
	defer graph.Catch(&err)
	batch, badBatch := limit.Or("batch", options.Batch, 8, 1, MaxBatch)
	rate, badRate := limit.Or("rate", options.Rate, 3e-4, 1e-9, 1)
	if err := cmp.Or(m.check(), badBatch, badRate); err != nil {
		return nil, err
	}
	pictures := make([]image.Image, len(examples))
	for i, example := range examples {
		pictures[i] = internalPicture(example)
	}
	chosen := train.Options{Batch: batch, Rate: rate, Seed: options.Seed, Dataset: options.Dataset}
	started, err := train.New(ctx, m.loaded, pictures, chosen)
	if err != nil {
		return nil, err
	}
	return &Trainer{started}, nil
}

// check refuses a nil or zero Trainer.
func (t *Trainer) check() error {
	if t == nil || t.started == nil {
		return errNoTrainer
	}
	return nil
}

// Steps returns how many steps have been taken.
func (t *Trainer) Steps() int {
	if t.check() != nil {
		return 0
	}
	return t.started.Steps()
}

// Train takes steps until there have been so many in all, and tells onStep, if that is not nil, each one's loss.
// When the context ends, it finishes the steps under way, and can be called again. After any other error, the trainer
// is as it was before the call.
func (t *Trainer) Train(ctx context.Context, steps int, onStep func(step int, loss float64)) (err error) {
	defer graph.Catch(&err)
	if err := cmp.Or(t.check(), limit.Check("steps", steps, 1, math.MaxInt32)); err != nil {
		return err
	}
	return t.started.Train(ctx, steps, onStep)
}

// Save hands over each file of a model folder that has the averaged (EMA) weights, and this name unless it is empty.
// The network keeps its file's name, and its weights have that name with ".data" added. model.json comes last.
func (t *Trainer) Save(ctx context.Context, name string, write func(file string, contents []byte) error) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.started.Save(ctx, name, write)
}

// Checkpoint writes all that is needed to go on later.
func (t *Trainer) Checkpoint(w io.Writer) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.started.Checkpoint(w)
}

// Resume goes back to a checkpoint of a trainer that was made in the same way.
func (t *Trainer) Resume(r io.Reader) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.started.Resume(r)
}

// ResumeUnverified is [Trainer.Resume] for any checkpoint that has as many weights.
func (t *Trainer) ResumeUnverified(r io.Reader) error {
	if err := t.check(); err != nil {
		return err
	}
	return t.started.ResumeUnverified(r)
}

// Close frees the trainer's device memory. It does nothing to a nil or closed trainer.
func (t *Trainer) Close() {
	if t.check() == nil {
		t.started.Close()
	}
}
