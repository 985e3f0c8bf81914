package fmps

import (
	"flag"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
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
	model, err := Load(benchFolder())
	require.NoError(b, err)
	defer model.Close()
	picture := newArray(model.config.Shape[0], model.config.size(), [2]float64{})
	hole := maskOf(picture.Bounds(), picture.Bounds().Inset(picture.Shape[1]/16))
	for _, method := range []string{"fmps", "fmps-gradient", "fmps-free"} {
		b.Run(method, func(b *testing.B) {
			options := Options{Conditions: []Condition{Inpaint(picture, hole)}, Method: method, Steps: new(10)}
			// The first run compiles, and an idle GPU takes a while to raise its clock.
			for start := time.Now(); time.Since(start) < time.Second; {
				_, err := model.Sample(b.Context(), options)
				require.NoError(b, err)
			}
			options.Steps = new(min(b.N, MaxSteps))
			b.ResetTimer()
			_, err := model.Sample(b.Context(), options)
			require.NoError(b, err)
			b.StopTimer()
			b.ReportMetric(float64(gpuBytes(b, model, options, model.cache.Device().Target))/1e6, "MB")
		})
	}
}

// gpuBytes returns the memory of a run's first program, weights and all.
func gpuBytes(tb testing.TB, model *Model, options Options, target compile.Target) int {
	tb.Helper()
	r, err := model.newRun(tb.Context(), options, seeded(0))
	require.NoError(tb, err)
	first := r.jobsBySize()[0][0]
	recipe := r.stepRecipe(first.batch, first.tile.Size())
	plan, err := compile.Compile(recipe.outputs(), target, recipe.changing...)
	require.NoError(tb, err)
	total := 0
	for _, buffer := range plan.Buffers {
		total += buffer.Bytes()
	}
	return total
}
