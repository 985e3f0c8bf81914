package fmps

import (
	"bytes"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/testkit/pictures"
)

func errorOf[T any](_ T, err error) error { return err }

func TestANilFolderIsAnError(t *testing.T) {
	assert.ErrorIs(t, errorOf(Load(nil)), manifest.ErrNoFolder)
	assert.ErrorIs(t, errorOf(LoadWith(nil, tiny(t).Config())), manifest.ErrNoFolder)
	assert.ErrorIs(t, errorOf(OpenNetwork(nil, "guide.onnx")), manifest.ErrNoFolder)
	assert.ErrorIs(t, errorOf(ReadConfig(nil)), manifest.ErrNoFolder)
	assert.ErrorIs(t, errorOf(ReadArray(nil, "y.npy")), manifest.ErrNoFolder)
}

func TestANilOrZeroModelIsAnError(t *testing.T) {
	ctx, picture := t.Context(), pictures.Random(16, 1)
	for _, m := range []*Model{nil, {}} {
		assert.ErrorIs(t, errorOf(m.Sample(ctx, Options{})), errNoModel)
		assert.ErrorIs(t, errorOf(m.Identify(ctx, picture)), errNoModel)
		assert.ErrorIs(t, errorOf(m.Distance(ctx, Denoise(picture), picture)), errNoModel)
		assert.ErrorIs(t, errorOf(m.Trace(ctx, Sketch(picture))), errNoModel)
		assert.ErrorIs(t, errorOf(m.Features(ctx, nil, picture)), errNoModel)
		assert.ErrorIs(t, errorOf(m.Velocity(ctx, []float32{0}, 0.5)), errNoModel)
		assert.ErrorIs(t, errorOf(m.Files(ctx)), errNoModel)
		assert.ErrorIs(t, errorOf(m.NewTrainer(ctx, []image.Image{picture}, Training{})), errNoModel)
		assert.Zero(t, m.Config())
		assert.Zero(t, m.Config().TrainingSize())
		assert.NotPanics(t, m.Close)
	}
}

func TestANilOrZeroNetworkIsAnError(t *testing.T) {
	ctx, m, picture := t.Context(), tiny(t), pictures.Random(16, 1)
	for _, n := range []*Network{nil, {}} {
		assert.ErrorIs(t, errorOf(m.Features(ctx, n, picture)), model.ErrNoNetwork)
		measured := Options{Conditions: []Condition{Measured(n.Apply, picture)}}
		assert.ErrorIs(t, errorOf(m.Sample(ctx, measured)), model.ErrNoNetwork)
		assert.Empty(t, n.Name())
		assert.Empty(t, n.Files())
		assert.NotPanics(t, n.Close)
	}
	guided := Options{Conditions: []Condition{Style(picture).Using(&Network{})}}
	assert.ErrorIs(t, errorOf(m.Sample(ctx, guided)), model.ErrNoNetwork)
}

func TestNoGuessIsNotConvincing(t *testing.T) {
	assert.ErrorContains(t, errorOf(Convincing(nil)), "no guesses")
}

func TestANilOrZeroTrainerIsAnError(t *testing.T) {
	var checkpoint bytes.Buffer
	for _, trainer := range []*Trainer{nil, {}} {
		assert.ErrorIs(t, trainer.Train(t.Context(), 1, nil), errNoTrainer)
		assert.ErrorIs(t, trainer.Save(t.Context(), "", func(string, []byte) error { return nil }), errNoTrainer)
		assert.ErrorIs(t, trainer.Checkpoint(&checkpoint), errNoTrainer)
		assert.ErrorIs(t, trainer.Resume(&checkpoint), errNoTrainer)
		assert.Zero(t, trainer.Steps())
		assert.NotPanics(t, trainer.Close)
	}
}
