package fmps

import (
	"bytes"
	"context"
	"embed"
	"image"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/graph"
)

//go:embed testdata/learner
var learnerFiles embed.FS

func learner(t *testing.T, options Training) (*Trainer, func(name string) []float32) {
	t.Helper()
	folder, err := fs.Sub(learnerFiles, "testdata/learner")
	require.NoError(t, err)
	read := func(name string) []float32 {
		array, err := ReadArray(folder, name+".npy")
		require.NoError(t, err)
		return array.Values
	}
	var examples []image.Image
	for numbers := range slices.Chunk(read("clean"), 2*8*8) {
		examples = append(examples, NewArray(numbers, 2, 8, 8))
	}
	trainer, err := load(t, folder).NewTrainer(t.Context(), examples, options)
	require.NoError(t, err)
	t.Cleanup(trainer.Close)
	return trainer, read
}

// listed noise has ten draws.
type listed []float32

func (listed) value(input string, shape graph.Shape, _ graph.Value) graph.Value {
	return graph.Input(input, shape...)
}
func (l listed) numbers(draw, _, _ int) []float32 { return l[draw*len(l)/10:][:len(l)/10] }

func (t *Trainer) part(i int) (numbers []float32) {
	for ; i < len(t.states); i += stateParts {
		numbers = append(numbers, t.states[i]...)
	}
	return numbers
}

func TestTrainingMatchesPyTorch(t *testing.T) {
	for _, together := range []bool{true, false} {
		trainer, read := learner(t, Training{Batch: new(3), Rate: new(0.05)})
		trainer.model.batches, trainer.noise = together, listed(read("noise"))
		trainer.draw = func(step int) ([]float32, []float32) {
			return listed(read("clean")).numbers(step, 0, 0), listed(read("times")).numbers(step, 0, 0)
		}
		first, losses := trainer.part(weightsPart), []float32(nil)
		note := func(_ int, loss float64) { losses = append(losses, float32(loss)) }

		require.NoError(t, trainer.Train(t.Context(), 1, note))
		gradients := trainer.part(meanPart)
		for i := range gradients {
			gradients[i] /= 1 - beta1
		}
		requireWithin(t, read("gradients"), gradients, 1e-6)
		assert.InDeltaSlice(t, trainer.part(weightsPart), trainer.part(averagePart), 1e-7)

		require.NoError(t, trainer.Train(t.Context(), 10, note))
		requireWithin(t, read("losses"), losses, 1e-4)
		requireWithin(t, read("weights"), trainer.part(weightsPart), 1e-4)
		assert.Greater(t, max(first[0]-read("weights")[0], read("weights")[0]-first[0]), float32(1e-3), "the weights must move")
	}
}

func saved(t *testing.T, trainer *Trainer) fstest.MapFS {
	t.Helper()
	folder := fstest.MapFS{}
	require.NoError(t, trainer.Save(t.Context(), "tuned", func(name string, contents []byte) error {
		folder[name] = &fstest.MapFile{Data: contents}
		return nil
	}))
	return folder
}

func TestAResumedRunEqualsAnUnbrokenOne(t *testing.T) {
	unbroken, _ := learner(t, Training{})
	require.NoError(t, unbroken.Train(t.Context(), 90, nil))

	broken, _ := learner(t, Training{})
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, broken.Train(ctx, 90, func(int, float64) { cancel() }), context.Canceled)
	require.Less(t, broken.Steps(), 90)
	var checkpoint bytes.Buffer
	require.NoError(t, broken.Checkpoint(&checkpoint))

	other, _ := learner(t, Training{Seed: 1})
	require.ErrorIs(t, other.Resume(bytes.NewReader(checkpoint.Bytes())), ErrOtherRun)
	resumed, _ := learner(t, Training{})
	format1 := bytes.TrimPrefix(checkpoint.Bytes(), []byte(checkpointSignature))
	require.ErrorIs(t, other.Resume(bytes.NewReader(format1)), ErrOtherRun)
	require.NoError(t, resumed.Resume(bytes.NewReader(format1)))
	require.ErrorContains(t, resumed.Resume(bytes.NewReader(checkpoint.Bytes()[:99])), "cut short")
	require.NoError(t, resumed.Resume(&checkpoint))
	require.NoError(t, resumed.Train(t.Context(), 90, nil))
	assert.Equal(t, saved(t, unbroken), saved(t, resumed))

	again, err := load(t, saved(t, resumed)).NewTrainer(t.Context(), []image.Image{NewArray(make([]float32, 128), 2, 8, 8)}, Training{})
	require.NoError(t, err)
	assert.Equal(t, resumed.part(averagePart), again.part(weightsPart), "the folder has the average")
}

func TestWhatCannotBeTrainedIsNamed(t *testing.T) {
	picture := []image.Image{noisePicture(16, 1)}
	for want, c := range map[string]struct {
		folder   fs.FS
		examples []image.Image
	}{
		"no weights":           {ox.Folder(1), picture},
		"no examples":          {ox.Folder(1), nil},
		"example 1 is 8x8":     {ox.Folder(1), []image.Image{noisePicture(8, 1)}},
		"a velocity of pixels": {latent(), picture},
	} {
		_, err := load(t, c.folder).NewTrainer(t.Context(), c.examples, Training{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAPathEndsOnItsEquationsAndFollowsTheVelocity(t *testing.T) {
	model, path := tiny(t), [][]float32(nil)
	options := Options{Steps: new(4), States: true, OnStep: func(p Progress) { path = append(path, p.States...) }}
	assert.Equal(t, sampleValues(t, model, options)[0], path[3])
	velocity, err := model.Velocity(t.Context(), path[0], 0.75)
	require.NoError(t, err)
	assert.InDelta(t, path[1][5], path[0][5]-velocity[5]/4, 1e-6)

	matrix := make([]float32, 768)
	matrix[0], matrix[1] = 1, -2
	got := sampleValues(t, model, Options{Conditions: []Condition{Linear(NewArray(matrix, 1, 768), NewArray([]float32{3}, 1))}})[0]
	assert.InDelta(t, 3, got[0]-2*got[1], 0.2)
}
