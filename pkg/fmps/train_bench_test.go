package fmps

import (
	"image"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/faces64"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/models"
)

// BenchmarkTraining times a step of training beside a forward pass of the same batch. faces64 takes its samples in
// turn.
func BenchmarkTraining(b *testing.B) {
	for name, folder := range map[string]fs.FS{
		"faces64": faces64.Folder, models.Faces: models.Folder(models.Faces), models.Photo: models.Folder(models.Photo),
	} {
		b.Run(name, func(b *testing.B) { benchmarkTraining(b, folder) })
	}
}

func benchmarkTraining(b *testing.B, folder fs.FS) {
	b.Helper()
	const batch, steps = 8, 8
	config, err := ReadConfig(folder)
	require.NoError(b, err)
	side := config.TrainingSize().X
	config.Shape = []int{3, side, side}
	m, err := LoadWith(folder, config)
	require.NoError(b, err)
	defer m.Close()
	trainer, err := m.NewTrainer(b.Context(), []image.Image{pictures.Random(side, 1)}, Training{Batch: new(batch)})
	require.NoError(b, err)
	defer trainer.Close()
	// Each is timed from its first step to its last, so that neither counts its compiling.
	var training, forward time.Duration
	timed := func(total *time.Duration) func(step int) {
		var start time.Time
		return func(step int) {
			switch step % (steps + 1) {
			case 1:
				start = time.Now()
			case 0:
				*total += time.Since(start)
			}
		}
	}
	for b.Loop() {
		trained, sampled := timed(&training), timed(&forward)
		require.NoError(b, trainer.Train(b.Context(), trainer.Steps()+steps+1, func(step int, _ float64) { trained(step) }))
		_, err := m.Sample(b.Context(),
			Options{Count: new(batch), Steps: new(steps + 1), OnStep: func(p Progress) { sampled(p.Step) }})
		require.NoError(b, err)
	}
	adapter, err := Adapter(b.Context())
	require.NoError(b, err)
	b.Log(adapter)
	b.ReportMetric(training.Seconds()*1000/steps/float64(b.N), "ms/step")
	b.ReportMetric(training.Seconds()/forward.Seconds(), "forward-passes/step")
}
