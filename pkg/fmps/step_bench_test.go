package fmps

import (
	"flag"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/models"
)

var benchModel = flag.String("model", models.Faces, "a bundled model or a model folder")

func benchFolder() fs.FS {
	if slices.Contains(models.Names(), *benchModel) {
		return models.Folder(*benchModel)
	}
	return os.DirFS(*benchModel)
}

// BenchmarkStep times the steps of whole inpainting runs, and reports the GPU memory of each method.
func BenchmarkStep(b *testing.B) {
	m, err := Load(benchFolder())
	require.NoError(b, err)
	defer m.Close()
	picture := zeros(m.loaded.Config.Shape[0], m.loaded.Config.Size())
	hole := pictures.Mask(picture.Bounds(), picture.Bounds().Inset(picture.Shape[1]/16))
	for _, method := range []string{"fmps", "fmps-gradient", "fmps-free"} {
		b.Run(method, func(b *testing.B) {
			options := Options{Conditions: []Condition{Inpaint(picture, hole)}, Method: method, Steps: new(10)}
			// The first run compiles, and an idle GPU takes a while to raise its clock.
			for start := time.Now(); time.Since(start) < time.Second; {
				_, err := m.Sample(b.Context(), options)
				require.NoError(b, err)
			}
			options.Steps = new(min(b.N, MaxSteps))
			b.ResetTimer()
			samples, err := m.Sample(b.Context(), options)
			require.NoError(b, err)
			b.StopTimer()
			b.ReportMetric(float64(samples[0].Effort.Bytes)/1e6, "MB")
		})
	}
}
