package fmps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// This file has what a model can say about a picture or a sample, without sampling.

// Distance returns how far a picture, of a result's size, is from meeting a condition. Over several
// tiles, it is the root of their sum of squares.
func (m *Model) Distance(ctx context.Context, condition Condition, picture image.Image) (_ float64, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return 0, err
	}
	g := m.goalOf(ctx, Options{Conditions: []Condition{condition}, Noise: new(0.0), OnNotice: func(string) {}}, 1)
	if size := sizeOf("picture", picture); size != g.size {
		return 0, fmt.Errorf("the picture is %dx%d, but the condition's results are %dx%d", size.X, size.Y, g.size.X, g.size.Y)
	}
	numbers, squares := m.config.fieldOf(picture).array(g.content.Size()).field(), 0.0
	for _, region := range g.regions {
		for _, tile := range region.Tiles {
			inputs := map[string][]float32{"x": numbers.copy(tile.Sub(g.content.Min)).Values}
			g.feed(tile.Rectangle, inputs)
			outputs, err := m.once(ctx, inputs, g.recipe(fmt.Sprint("distance of ", tile.Size()), func() []graph.Value {
				return []graph.Value{g.reported(graph.Input("x", m.config.shapeOf(1, tile.Size())...))}
			}))
			if err != nil {
				return 0, err
			}
			squares += float64(outputs[0][0]) * float64(outputs[0][0])
		}
	}
	return math.Sqrt(squares), nil
}

// Trace takes a condition whose reference is an ordinary picture, and returns what a person would give
// in its place: for a [Sketch] its strokes, for a [Segmentation] its map, and otherwise the picture itself.
func (m *Model) Trace(ctx context.Context, condition Condition) (_ image.Image, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	by, guided := condition.demand.(*matching)
	if !guided {
		return nil, errors.New("only a guide's condition can be traced")
	}
	n, canvas := m.guideOf(ctx, condition), m.config.size()
	draw := n.comparison(by.guide).draw
	if draw == nil {
		return by.reference, nil
	}
	x := fitting{matching: by, config: m.config, canvas: canvas}.fitted()
	traced, err := m.look(ctx, fmt.Sprint("trace by network ", n.id), x, func(x graph.Value) []graph.Value {
		output := viewer{n, [2]float64(m.config.Range)}.planes(x, max(len(n.guide.Parts), 1))
		for axis, side := range []int{canvas.Y, canvas.X} {
			_, count := n.guide.cropAlong(axis, side)
			output = output.Resample(2+axis, cubicTaps(output.Dim(2+axis), count))
		}
		drawing := draw(n.guide, output)
		for axis, side := range []int{canvas.Y, canvas.X} {
			first, count := n.guide.cropAlong(axis, side)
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

// Features returns a network's outputs for a picture, each as [channels, 1, places].
func (m *Model) Features(ctx context.Context, n *Network, picture image.Image) (_ []*Array, err error) {
	defer graph.Catch(&err)
	if err := cmp.Or(m.check(), n.check()); err != nil {
		return nil, err
	}
	x := m.config.fieldOf(picture).array(sizeOf("picture", picture))
	return m.look(ctx, fmt.Sprint("features by network ", n.id), x, func(x graph.Value) []graph.Value {
		features := n.see(x, [2]float64(m.config.Range))
		for i, f := range features {
			features[i] = channelsFirst(f).Reshape(1, channelsFirst(f).Dim(1), 1, -1)
		}
		return features
	})
}

// Velocity returns the flow's velocity at a time from 0, at data, to 1, at noise. The samples lie end to end.
func (m *Model) Velocity(ctx context.Context, samples []float32, t float64) (_ []float32, err error) {
	defer graph.Catch(&err)
	if err := m.check(); err != nil {
		return nil, err
	}
	c := m.config
	size := graph.Shape(c.Shape).Size()
	if len(samples) == 0 || len(samples)%size != 0 || (len(samples) > size && !m.batches) {
		return nil, fmt.Errorf("%d numbers are not a batch that the network takes, of samples of %d each", len(samples), size)
	}
	cues, err := m.cues(ctx, Options{})
	if err = cmp.Or(inRange("time", t, 0, 1), err); err != nil {
		return nil, err
	}
	at, batch := c.nearest(t), len(samples)/size
	inputs := map[string][]float32{"x": samples, "t": {float32(at.t)}, "time": {float32(at.input)}}
	cues.feed(0, batch, inputs)
	outputs, err := m.once(ctx, inputs, recipe{key: fmt.Sprint("velocity of ", batch), outputs: func() []graph.Value {
		x := graph.Input("x", c.stateShape(batch, c.size())...)
		return []graph.Value{c.velocity(x, graph.Input("t"), func(x graph.Value) graph.Value { return cues.network(x, graph.Input("time")) })}
	}})
	return slices.Concat(outputs...), err
}

// look evaluates expressions of one picture. Each has the shape [1, channels, rows, columns].
func (m *Model) look(ctx context.Context, key string, picture *Array, f func(graph.Value) []graph.Value) ([]*Array, error) {
	expressions := f(graph.Input("x", 1, picture.Shape[0], picture.Shape[1], picture.Shape[2]))
	outputs, err := m.once(ctx, map[string][]float32{"x": picture.Values},
		recipe{key: fmt.Sprint(key, " of ", picture.Shape), outputs: func() []graph.Value { return expressions }})
	arrays := make([]*Array, len(outputs))
	for i, numbers := range outputs {
		arrays[i] = &Array{Shape: [3]int(expressions[i].Shape()[1:]), Values: numbers}
	}
	return arrays, err
}
