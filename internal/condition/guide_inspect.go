package condition

import (
	"context"
	"errors"
	"image"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// This file shows what a guide sees in a picture.

// Trace turns a guide's reference from an ordinary picture into the drawing that a person would give in its place.
func Trace(ctx context.Context, m *model.Model, c Condition) (image.Image, error) {
	by, isGuide := c.kind.(*match)
	if !isGuide {
		return nil, errors.New("only a guide's condition can be traced")
	}
	network, err := c.network(ctx, m)
	if err != nil {
		return nil, err
	}
	g, canvas := guideOf(network, m), m.Config.Size()
	draw := comparisonFor(c.task, g).draw
	if draw == nil {
		return by.reference, nil
	}
	picture, err := reference{Image: by.reference, model: m, canvas: canvas}.letterboxed()
	if err != nil {
		return nil, err
	}
	traced, err := evaluateOn(ctx, m, picture, func(x graph.Value) []graph.Value {
		output, sides := g.planes(x, max(len(g.Parts), 1)), []int{canvas.Y, canvas.X}
		for axis, side := range sides {
			_, count := g.crop(axis, side)
			output = resize(output, 2+axis, count)
		}
		drawing := draw(g, output)
		for axis, side := range sides {
			first, count := g.crop(axis, side)
			drawing = drawing.Pad(2+axis, first, side-first-count, 1)
		}
		return []graph.Value{drawing}
	})
	if err != nil {
		return nil, err
	}
	traced[0].Range = [2]float64{0, 1}
	return raster.NRGBA(traced[0]), nil
}

// Features returns a network's outputs for a picture, each as [channels, 1, positions].
func Features(ctx context.Context, m *model.Model, n *model.Network, picture image.Image) ([]*raster.Array, error) {
	values, err := m.Read(picture)
	if err != nil {
		return nil, err
	}
	return evaluateOn(ctx, m, values.Array(values.Size), func(x graph.Value) []graph.Value {
		features := guideOf(n, m).features(x)
		for i, f := range features {
			f = channelsFirst(f)
			features[i] = f.Reshape(1, f.Dim(1), 1, -1)
		}
		return features
	})
}

// evaluateOn evaluates expressions of one picture. Each is NCHW, with a batch of 1.
func evaluateOn(
	ctx context.Context, m *model.Model, picture *raster.Array, f func(graph.Value) []graph.Value,
) ([]*raster.Array, error) {
	expressions := f(graph.Input("x", 1, picture.Shape[0], picture.Shape[1], picture.Shape[2]))
	outputs, err := m.Evaluate(ctx, model.RecipeOf(expressions...), map[string][]float32{"x": picture.Values})
	arrays := make([]*raster.Array, len(outputs))
	for i, values := range outputs {
		arrays[i] = &raster.Array{Shape: [3]int(expressions[i].Shape()[1:]), Values: values}
	}
	return arrays, err
}
