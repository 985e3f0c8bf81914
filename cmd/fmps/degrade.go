package main

import (
	"image"
	"image/draw"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/graph"
)

// A task is a way to degrade a picture, with the condition that restores it.
type task struct {
	operator  fmps.Operator
	condition func(measured image.Image) fmps.Condition
}

var tasks = map[string]func(evalCommand, fmps.Config) (task, error){
	"inpaint": func(_ evalCommand, config fmps.Config) (task, error) {
		w, h := config.Shape[2], config.Shape[1]
		mask := image.NewGray(image.Rect(0, 0, w, h))
		draw.Draw(mask, image.Rect(w/4, h/4, w/4+w/2, h/4+h/2), image.White, image.Point{}, draw.Src)
		return task{fmps.Identity, func(y image.Image) fmps.Condition { return fmps.Inpaint(y, mask) }}, nil
	},
	"upscale": func(cmd evalCommand, _ fmps.Config) (task, error) {
		return measuredBy(fmps.Downscale(cmd.Factor)), nil
	},
	"deblur": func(cmd evalCommand, _ fmps.Config) (task, error) {
		blur, err := cmd.blur()
		return measuredBy(blur.Apply), err
	},
	"denoise":  func(evalCommand, fmps.Config) (task, error) { return measuredBy(fmps.Identity), nil },
	"colorize": func(evalCommand, fmps.Config) (task, error) { return measuredBy(fmps.Luma), nil },
}

func measuredBy(operator fmps.Operator) task {
	return task{operator, func(y image.Image) fmps.Condition { return fmps.Measured(operator, y) }}
}

func taskNames() []string { return slices.Sorted(maps.Keys(tasks)) }

// readTruth returns the middle of a picture in the model's shape, each pixel the mean of the area that it covers.
func readTruth(name string, config fmps.Config) (*fmps.Array, error) {
	picture, err := readSample(name, config)
	if err != nil {
		return nil, err
	}
	full, err := fmps.ArrayOf(picture, config.Shape[0], [2]float64(config.Range))
	if err != nil {
		return nil, err
	}
	scale := min(float64(full.Shape[1])/float64(config.Shape[1]), float64(full.Shape[2])/float64(config.Shape[2]))
	return apply(full, func(x graph.Value) graph.Value {
		for axis := 2; axis < 4; axis++ {
			n, rows := x.Dim(axis), make([][]graph.Tap, config.Shape[axis-1])
			for j := range rows {
				start := max(float64(n)/2+(float64(j)-float64(len(rows))/2)*scale, 0)
				for p := int(start); p < n && float64(p) < start+scale; p++ {
					rows[j] = append(rows[j], graph.Tap{Position: p, Weight: (min(float64(p+1), start+scale) - max(float64(p), start)) / scale})
				}
			}
			x = x.Resample(axis, rows)
		}
		return x
	})
}

// degrade measures a picture with noise, whose deviation is on a scale where black to white is 1.
func degrade(truth *fmps.Array, operator fmps.Operator, noise float64, seed uint64) (*fmps.Array, error) {
	measured, err := apply(truth, operator)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range measured.Values {
		measured.Values[i] += float32(random.NormFloat64() * noise * (truth.Range[1] - truth.Range[0]))
	}
	return measured, nil
}

func apply(a *fmps.Array, operator fmps.Operator) (_ *fmps.Array, err error) {
	defer graph.Catch(&err)
	result := operator(a.Value())
	values, err := eval.Run(result, nil)
	return &fmps.Array{Shape: [3]int(result.Shape()[1:]), Values: eval.Convert[float32](values), Range: a.Range}, err
}
