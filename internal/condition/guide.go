package condition

import (
	"cmp"
	"context"
	"fmt"
	"image"

	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Style is the guide that compares Gram matrices, unless its network says otherwise.
const Style = "style"

// Match asks that the guide of this name find the sample like a reference picture.
func Match(guide string, reference image.Image) Condition {
	return Condition{kind: &match{reference}, task: guide}
}

type match struct{ reference image.Image }

// A comparison is one way for a guide to compare. Its distances are near 1 between unrelated pictures.
type comparison struct {
	// read returns the planes of a reference, on the canvas.
	read func(reference) (*raster.Array, error)
	// distance takes a batch of pictures, and those planes.
	distance func(g guide, x, planes graph.Value) graph.Value
	// draw turns the network's output into the picture that a person would give as the reference. It is nil where that
	// is the picture itself.
	draw func(g guide, output graph.Value) graph.Value
	// global is set if it says nothing of where things are.
	global bool
}

var comparisons = map[string]comparison{
	manifest.Features: {read: reference.letterboxed, distance: featureDistance},
	manifest.Gram:     {read: reference.stretched, distance: gramDistance, global: true},
	manifest.Strokes:  {read: reference.ink, distance: strokeDistance, draw: drawStrokes},
	manifest.Parts:    {read: reference.parts, distance: partDistance, draw: drawParts},
}

func comparisonFor(task string, g guide) comparison {
	if task == Style {
		return comparisons[cmp.Or(g.Compare, manifest.Gram)]
	}
	return comparisons[cmp.Or(g.Compare, manifest.Features)]
}

// A reference is the picture that a guide compares with, and what is needed to put it on the canvas.
type reference struct {
	image.Image
	task   string
	guide  guide
	model  *model.Model
	canvas image.Point
	notify func(string)
}

func (r reference) letterboxed() (*raster.Array, error) {
	picture, err := r.model.Read(r.Image)
	if err != nil {
		return nil, err
	}
	return picture.OnWhite().Centred(r.canvas, float32(picture.Range[1])), nil
}

func (r reference) stretched() (*raster.Array, error) {
	picture, err := r.model.Read(r.Image)
	if err != nil {
		return nil, err
	}
	return picture.OnWhite().Array(r.canvas), nil
}

// addTo makes the reference an input of the step, so that another reference needs no new plan.
func (m *match) addTo(ctx context.Context, o *Objective, s slot) error {
	network, err := s.network(ctx, s.Model)
	if err != nil {
		return err
	}
	g, role := guideOf(network, s.Model), s.task+" reference"
	compare := comparisonFor(s.task, g)
	if _, err := raster.SizeOf(role, m.reference); err != nil {
		return err
	}
	if own := s.Model.Config.Guides[s.task].Compare; g.Compare == "" && comparisons[own].draw != nil {
		s.Notify(fmt.Sprintf("%s is compared by its features, where the model's own %s compares %s; "+
			"for that, give a .json that says so", network.Name(), s.task, own))
	}
	planes, err := compare.read(reference{m.reference, s.task, g, s.Model, o.Canvas, s.Notify})
	if err != nil {
		return err
	}
	input := graph.Input(s.name, 1, planes.Shape[0], planes.Shape[1], planes.Shape[2])
	distance := func(x graph.Value) graph.Value { return compare.distance(g, x, input) }
	o.addTerm(s, term{
		distance: distance, inputs: map[string][]float32{s.name: planes.Values}, relative: true, global: compare.global,
	})
	return cmp.Or(raster.CheckFinite(role, planes.Values), checkGradient(g.Network, distance(s.x), s.x))
}
