package main

import (
	"image"
	"image/draw"
	"maps"
	"math"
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

var tasks = map[string]func(evalCommand) (task, error){
	"inpaint": func(evalCommand) (task, error) {
		return task{fmps.Identity, func(y image.Image) fmps.Condition { return fmps.Inpaint(y, centreHole(y.Bounds())) }}, nil
	},
	"upscale": func(cmd evalCommand) (task, error) {
		return task{fmps.Downscale(cmd.Factor), func(y image.Image) fmps.Condition { return fmps.Upscale(y, cmd.Factor) }}, nil
	},
	"deblur": func(cmd evalCommand) (task, error) {
		blur, err := cmd.blur()
		return task{blur.Apply, func(y image.Image) fmps.Condition { return fmps.Deblur(y, blur) }}, err
	},
	"denoise":  func(evalCommand) (task, error) { return task{fmps.Identity, fmps.Denoise}, nil },
	"colorize": func(evalCommand) (task, error) { return task{fmps.Luma, fmps.Colorize}, nil },
}

// centreHole is the paper's: half the side.
func centreHole(bounds image.Rectangle) image.Image {
	mask, size := image.NewGray(bounds), bounds.Size()
	draw.Draw(mask, image.Rectangle{Max: size.Div(2)}.Add(size.Div(4)), image.White, image.Point{}, draw.Src)
	return mask
}

func taskNames() []string { return slices.Sorted(maps.Keys(tasks)) }

func readNumbers(name string, config fmps.Config) (*fmps.Array, error) {
	picture, err := readSample(name, config)
	if err != nil {
		return nil, err
	}
	return fmps.ArrayOf(picture, config.Shape[0], [2]float64(config.Range))
}

// scaleToFit returns the most of a picture's pixels that can lie along one of the model's.
func scaleToFit(full *fmps.Array, config fmps.Config) float64 {
	return min(float64(full.Shape[1])/float64(config.Shape[1]), float64(full.Shape[2])/float64(config.Shape[2]))
}

// middle returns the middle of a picture. Each pixel is the mean of an area of scale by scale.
func middle(full *fmps.Array, height, width int, scale float64) (*fmps.Array, error) {
	return apply(full, func(x graph.Value) graph.Value {
		for i, side := range []int{height, width} {
			axis := 2 + i
			n, rows := x.Dim(axis), make([][]graph.Tap, side)
			first := math.Floor(max(float64(n)-float64(side)*scale, 0) / 2)
			for j := range rows {
				start := first + float64(j)*scale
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
