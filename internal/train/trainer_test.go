package train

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

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

var usual = Options{Batch: 8, Rate: 3e-4}

func load(t *testing.T, folder fs.FS) *model.Model {
	t.Helper()
	config, err := manifest.Read(folder)
	require.NoError(t, err)
	m, err := model.Load(folder, config)
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

//go:embed testdata/learner
var learnerFiles embed.FS

func learner(t *testing.T, options Options) (*Trainer, func(name string) []float32) {
	t.Helper()
	folder, err := fs.Sub(learnerFiles, "testdata/learner")
	require.NoError(t, err)
	read := func(name string) []float32 {
		array, err := model.ReadArray(folder, name+".npy")
		require.NoError(t, err)
		return array.Values
	}
	var examples []image.Image
	for numbers := range slices.Chunk(read("clean"), 2*8*8) {
		examples = append(examples, raster.Fold(numbers, 2, 8, 8))
	}
	trainer, err := New(t.Context(), load(t, folder), examples, options)
	require.NoError(t, err)
	t.Cleanup(trainer.Close)
	return trainer, read
}

// listed noise has ten draws.
type listed []float32

func (listed) Value(input string, shape graph.Shape, _ graph.Value) graph.Value {
	return graph.Input(input, shape...)
}
func (l listed) Feed(draw, _, _ int) []float32 { return l[draw*len(l)/10:][:len(l)/10] }

func (t *Trainer) state(i int) (numbers []float32) {
	for ; i < len(t.states); i += statesPerParameter {
		numbers = append(numbers, t.states[i]...)
	}
	return numbers
}

func TestTrainingMatchesPyTorch(t *testing.T) {
	for _, together := range []bool{true, false} {
		trainer, read := learner(t, Options{Batch: 3, Rate: 0.05})
		trainer.model.Batches, trainer.noise = together, listed(read("noise"))
		trainer.draw = func(step int) ([]float32, []float32) {
			return listed(read("clean")).Feed(step, 0, 0), listed(read("times")).Feed(step, 0, 0)
		}
		first, losses := trainer.state(weights), []float32(nil)
		note := func(_ int, loss float64) { losses = append(losses, float32(loss)) }

		require.NoError(t, trainer.Train(t.Context(), 1, note))
		gradients := trainer.state(firstMoment)
		for i := range gradients {
			gradients[i] /= 1 - beta1
		}
		require.InDeltaSlice(t, read("gradients"), gradients, 1e-6)
		assert.InDeltaSlice(t, trainer.state(weights), trainer.state(average), 1e-7)

		require.NoError(t, trainer.Train(t.Context(), 10, note))
		require.InDeltaSlice(t, read("losses"), losses, 1e-4)
		require.InDeltaSlice(t, read("weights"), trainer.state(weights), 1e-4)
		assert.Greater(t, max(first[0]-read("weights")[0], read("weights")[0]-first[0]), float32(1e-3),
			"the weights must move")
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
	unbroken, _ := learner(t, usual)
	require.NoError(t, unbroken.Train(t.Context(), 90, nil))

	broken, _ := learner(t, usual)
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, broken.Train(ctx, 90, func(int, float64) { cancel() }), context.Canceled)
	require.Less(t, broken.Steps(), 90)
	var checkpoint bytes.Buffer
	require.NoError(t, broken.Checkpoint(&checkpoint))

	other, _ := learner(t, Options{Batch: usual.Batch, Rate: usual.Rate, Seed: 1})
	require.ErrorIs(t, other.Resume(bytes.NewReader(checkpoint.Bytes())), ErrOtherRun)
	resumed, _ := learner(t, usual)
	format1 := bytes.TrimPrefix(checkpoint.Bytes(), []byte(checkpointSignature))
	require.ErrorIs(t, other.Resume(bytes.NewReader(format1)), ErrOtherRun)
	require.NoError(t, resumed.Resume(bytes.NewReader(format1)))
	require.ErrorContains(t, resumed.Resume(bytes.NewReader(checkpoint.Bytes()[:99])), "cut short")
	require.NoError(t, resumed.Resume(&checkpoint))
	require.NoError(t, resumed.Train(t.Context(), 90, nil))
	assert.Equal(t, saved(t, unbroken), saved(t, resumed))

	again, err := New(t.Context(), load(t, saved(t, resumed)), []image.Image{raster.Fold(make([]float32, 128), 2, 8, 8)},
		usual)
	require.NoError(t, err)
	assert.Equal(t, resumed.state(average), again.state(weights), "the folder has the average")
}
