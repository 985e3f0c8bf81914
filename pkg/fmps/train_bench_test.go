package fmps

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkTraining times a step of training on faces64, beside a forward pass of the same batch.
func BenchmarkTraining(b *testing.B) {
	const batch, steps = 8, 10
	model, err := loadFaces()
	require.NoError(b, err)
	trainer, err := model.NewTrainer(b.Context(), []image.Image{noisePicture(64, 1)}, Training{Batch: new(batch)})
	require.NoError(b, err)
	defer trainer.Close()
	// Each is timed from its first step to its last, so that neither counts its compiling.
	var training, forward time.Duration
	timed := func(total *time.Duration) func(step int) {
		var start time.Time
		return func(step int) {
			if step%(steps+1) == 1 {
				start = time.Now()
			} else if step%(steps+1) == 0 {
				*total += time.Since(start)
			}
		}
	}
	for b.Loop() {
		trained, sampled := timed(&training), timed(&forward)
		require.NoError(b, trainer.Train(b.Context(), trainer.Steps()+steps+1, func(step int, _ float64) { trained(step) }))
		_, err := model.Sample(b.Context(), Options{Count: new(batch), Steps: new(steps + 1), OnStep: func(p Progress) { sampled(p.Step) }})
		require.NoError(b, err)
	}
	adapter, err := Adapter(b.Context())
	require.NoError(b, err)
	b.Log(adapter)
	b.ReportMetric(training.Seconds()*1000/steps/float64(b.N), "ms/step")
	b.ReportMetric(training.Seconds()/forward.Seconds(), "forward-passes/step")
}
