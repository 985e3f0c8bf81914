package evaluate

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/graph"
)

// A Task makes a problem out of a clean picture.
type Task struct {
	// pose returns the condition, and what it is given.
	pose func(ctx context.Context, truth *fmps.Array, noise float64, seed uint64) (fmps.Condition, image.Image, error)
	// restores is set if the clean picture is the right answer.
	restores bool
	// unit must divide the sides of what is scored.
	unit int
}

// Measuring returns the task of undoing an operator, to whose output noise is added.
func Measuring(operator fmps.Operator, condition func(measured image.Image) fmps.Condition) Task {
	pose := func(_ context.Context, truth *fmps.Array, noise float64, seed uint64) (fmps.Condition, image.Image, error) {
		measured, err := Apply(truth, operator)
		if err != nil {
			return fmps.Condition{}, nil, err
		}
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range measured.Values {
			measured.Values[i] += float32(random.NormFloat64() * noise * (truth.Range[1] - truth.Range[0]))
		}
		return condition(measured), measured, nil
	}
	return Task{restores: true, unit: 1, pose: pose}
}

// Upscaling returns the task of enlarging by a factor.
func Upscaling(factor int) Task {
	task := Measuring(fmps.Downscale(factor), func(y image.Image) fmps.Condition { return fmps.Upscale(y, factor) })
	task.unit = max(factor, 1)
	return task
}

// Inpainting returns the task of filling the paper's hole, a centred square of half the side.
func Inpainting() Task {
	holeIn := func(bounds image.Rectangle) image.Rectangle {
		return image.Rectangle{Max: bounds.Size().Div(2)}.Add(bounds.Size().Div(4))
	}
	noisy := Measuring(fmps.Unchanged, func(y image.Image) fmps.Condition {
		mask := image.NewGray(y.Bounds())
		draw.Draw(mask, holeIn(mask.Rect), image.White, image.Point{}, draw.Src)
		return fmps.Inpaint(y, mask)
	})
	pose := func(ctx context.Context, truth *fmps.Array, noise float64, seed uint64) (fmps.Condition, image.Image, error) {
		condition, measured, err := noisy.pose(ctx, truth, noise, seed)
		if err != nil {
			return condition, nil, err
		}
		shown := image.NewNRGBA(measured.Bounds())
		draw.Draw(shown, shown.Rect, measured, image.Point{}, draw.Src)
		draw.Draw(shown, holeIn(shown.Rect), image.NewUniform(color.Gray{128}), image.Point{}, draw.Src)
		return condition, shown, nil
	}
	return Task{restores: true, unit: 1, pose: pose}
}

// Matching returns the task of following what a guide sees in the picture. The network may be nil.
func Matching(model *fmps.Model, guide string, network *fmps.Network) Task {
	pose := func(ctx context.Context, truth *fmps.Array, _ float64, _ uint64) (fmps.Condition, image.Image, error) {
		reference, err := model.Trace(ctx, fmps.Match(guide, truth).Using(network))
		return fmps.Match(guide, reference).Using(network), reference, err
	}
	return Task{unit: 1, pose: pose}
}

// Fitted returns the middle of a picture, in the model's proportions and shrunk to its size by area.
func Fitted(full *fmps.Array, config fmps.Config) (*fmps.Array, error) {
	shape := config.PictureShape()
	return middle(full, shape[1], shape[2],
		min(float64(full.Shape[1])/float64(shape[1]), float64(full.Shape[2])/float64(shape[2])))
}

// middle returns the middle of a picture. Each pixel is the mean of an area of scale by scale.
func middle(full *fmps.Array, height, width int, scale float64) (*fmps.Array, error) {
	if full.Shape[1] == height && full.Shape[2] == width {
		return full, nil
	}
	return Apply(full, func(x graph.Value) graph.Value {
		for i, side := range []int{height, width} {
			axis := 2 + i
			n, rows := x.Dim(axis), make([][]graph.Tap, side)
			first := math.Floor(max(float64(n)-float64(side)*scale, 0) / 2)
			for j := range rows {
				start := first + float64(j)*scale
				for p := int(start); p < n && float64(p) < start+scale; p++ {
					rows[j] = append(rows[j],
						graph.Tap{Position: p, Weight: (min(float64(p+1), start+scale) - max(float64(p), start)) / scale})
				}
			}
			x = x.Resample(axis, rows)
		}
		return x
	})
}

// Apply evaluates an operator on the host.
func Apply(a *fmps.Array, operator fmps.Operator) (_ *fmps.Array, err error) {
	defer graph.Catch(&err)
	result := operator(a.Value())
	values, err := interp.Run(result, nil)
	return &fmps.Array{Shape: [3]int(result.Shape()[1:]), Values: interp.Convert[float32](values), Range: a.Range}, err
}
