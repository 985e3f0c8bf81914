package fmps

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// This file has what a model can say about a picture or a sample, without sampling.

// Distance returns how far a picture, of a result's size, is from meeting a condition. Over several tiles, it is the
// root of their sum of squares.
func (m *Model) Distance(ctx context.Context, c Condition, picture image.Image) (_ float64, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return 0, err
	}
	objective, badCondition := condition.NewObjective(ctx, condition.Problem{
		Model: m.loaded, Conditions: []condition.Condition{c.internal()}, Count: 1, Noise: new(0.0), Notify: ignoreNotice,
	})
	values, badPicture := m.loaded.Read(internalPicture(picture))
	if err := cmp.Or(badCondition, badPicture); err != nil {
		return 0, err
	}
	if size, want := values.Size, objective.Size; size != want {
		return 0, fmt.Errorf("the picture is %dx%d, but the condition's results are %dx%d", size.X, size.Y, want.X, want.Y)
	}
	values, squares := values.Array(objective.Content.Size()).Lazy(), 0.0
	for _, region := range objective.Regions {
		for _, tile := range region.Tiles {
			inputs := map[string][]float32{"x": values.Copy(tile.Sub(objective.Content.Min)).Values}
			if err := objective.Feed(tile.Rectangle, inputs); err != nil {
				return 0, err
			}
			distance := objective.Reported(graph.Input("x", m.loaded.Config.BatchShape(1, tile.Size())...))
			outputs, err := m.loaded.Evaluate(ctx, model.RecipeOf(distance), inputs)
			if err != nil {
				return 0, err
			}
			squares += float64(outputs[0][0]) * float64(outputs[0][0])
		}
	}
	return math.Sqrt(squares), nil
}

// Trace takes a condition whose reference is an ordinary picture, and returns what a person would give in its place:
// for a [Sketch] its strokes, for a [Segmentation] its map, and otherwise the picture itself.
func (m *Model) Trace(ctx context.Context, c Condition) (_ image.Image, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	traced, err := condition.Trace(ctx, m.loaded, c.internal())
	if array, isArray := traced.(*raster.Array); isArray {
		traced = publicArray(array)
	}
	return traced, err
}

// Features returns a network's outputs for a picture, each as [channels, 1, positions].
func (m *Model) Features(ctx context.Context, n *Network, picture image.Image) (features []*Array, err error) {
	defer graph.Catch(&err)
	if err := cmp.Or(m.check(), n.internal().Check()); err != nil {
		return nil, err
	}
	arrays, err := condition.Features(ctx, m.loaded, n.internal(), internalPicture(picture))
	for _, array := range arrays {
		features = append(features, publicArray(array))
	}
	return features, err
}

// Velocity returns the flow's velocity at a time from 0, at data, to 1, at noise. The samples lie end to end.
func (m *Model) Velocity(ctx context.Context, samples []float32, t float64) (_ []float32, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	c := m.loaded.Config
	size := graph.Shape(c.Shape).Size()
	if len(samples) == 0 || len(samples)%size != 0 || (len(samples) > size && !m.loaded.Batches) {
		return nil, fmt.Errorf("%d numbers are not a batch that the network takes, of samples of %d each",
			len(samples), size)
	}
	conditioning, err := m.loaded.Unconditioned(ctx, 0)
	if err := cmp.Or(limit.Check("time", t, 0, 1), err); err != nil {
		return nil, err
	}
	at, batch := manifest.TimelineOf(c).Nearest(t), len(samples)/size
	inputs := map[string][]float32{"x": samples, "t": {float32(at.T)}, "time": {float32(at.Input)}}
	conditioning.Feed(0, batch, inputs)
	outputs, err := m.loaded.Evaluate(ctx, model.Recipe{Outputs: func(denoiser model.Denoiser) []graph.Value {
		x := graph.Input("x", c.StateShape(batch, c.Size())...)
		return []graph.Value{manifest.Velocity(c, x, graph.Input("t"), conditioning.Bind(denoiser, graph.Input("time")))}
	}}, inputs)
	return slices.Concat(outputs...), err
}
