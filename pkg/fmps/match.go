package fmps

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/fmps/fmps/pkg/graph"
)

const styleTask = "style"

// Match returns the condition that a guide of the model finds the sample like a reference picture.
// The reference may have any size. [Condition.Using] gives the guide a network from elsewhere.
func Match(guide string, reference image.Image) Condition {
	return Condition{demand: &matching{guide, reference}, task: guide}
}

// Sketch follows a few dark strokes on white.
func Sketch(strokes image.Image) Condition { return Match("sketch", strokes) }

// Segmentation follows a map that is painted in the colours of the guide's [Part]s.
func Segmentation(parts image.Image) Condition { return Match("segmentation", parts) }

// Identity draws the person whom a picture shows.
func Identity(face image.Image) Condition { return Match("identity", face) }

// Style draws in the manner of a painting.
func Style(painting image.Image) Condition { return Match(styleTask, painting) }

type matching struct {
	guide     string
	reference image.Image
}

// A comparison is one way for a guide to compare. Its distances are near 1 between unrelated pictures.
type comparison struct {
	// read returns the planes of a reference, on the canvas.
	read func(fitting) *Array
	// distance takes a batch of pictures, and those planes.
	distance func(v viewer, x, reference graph.Value) graph.Value
	// draw turns a network's output into the picture that a person would give as the reference. It
	// is nil where that is the picture itself.
	draw func(g Guide, output graph.Value) graph.Value
	// direct is set if it says nothing about where things are, so that a picture can be mended as it stands.
	direct bool
}

var comparisons = map[string]comparison{
	"features": {read: fitting.fitted, distance: featureDistance},
	"gram":     {read: fitting.stretched, distance: gramDistance, direct: true},
	"strokes":  {read: fitting.ink, distance: strokeDistance, draw: drawStrokes},
	"parts":    {read: fitting.parts, distance: partDistance, draw: drawParts},
}

func (n *Network) comparison(guide string) comparison {
	if guide == styleTask {
		return comparisons[cmp.Or(n.guide.Compare, "gram")]
	}
	return comparisons[cmp.Or(n.guide.Compare, "features")]
}

// A viewer is a network that is shown pictures in a range.
type viewer struct {
	*Network
	valueRange [2]float64
}

func (v viewer) features(x graph.Value) []graph.Value { return v.see(x, v.valueRange) }

// guideOf returns the network that a condition was given, or else the model's own.
func (m *Model) guideOf(ctx context.Context, c Condition) *Network {
	if c.network != nil {
		must(c.network.check())
		return c.network
	}
	guide, known := m.config.Guides[c.task]
	if !known {
		others := cmp.Or(strings.Join(slices.Sorted(maps.Keys(m.config.Guides)), ", "), "none")
		graph.Refuse("model %s has no guide for %q (it has %s); choose another model, or give a network", m.config.Name, c.task, others)
	}
	n, err := m.own(ctx, c.task, guide)
	must(err)
	return n
}

// addTo reads the reference. Its numbers are an input of the step, so that another reference needs no new plan.
func (by *matching) addTo(ctx context.Context, g *goal, s slot) {
	n, c, x := s.model.guideOf(ctx, s.Condition), s.model.config, s.x
	compare, v := n.comparison(by.guide), viewer{n, [2]float64(c.Range)}
	sizeOf(by.guide+" reference", by.reference)
	if own := c.Guides[by.guide].Compare; n.guide.Compare == "" && comparisons[own].draw != nil {
		s.options.notify("%s is compared by its features, where the model's own %s compares %s; for that, give a .json that says so", n.Name(), by.guide, own)
	}
	planes := compare.read(fitting{by, n.guide, c, g.canvas, s.options})
	mustBeFinite(by.guide+" reference", planes.Values)
	reference := graph.Input(s.name, 1, planes.Shape[0], planes.Shape[1], planes.Shape[2])
	distance := func(x graph.Value) graph.Value { return compare.distance(v, x, reference) }
	mustSteer(n.guide.Network, distance(x), x)
	g.addTerm(s, term{
		description: fmt.Sprint(by.guide, " by network ", n.id), distance: distance, relative: true, direct: compare.direct,
		inputs: map[string][]float32{s.name: planes.Values},
	})
}

// relativeDistance returns the root mean square, over pairs of tensors, of ‖got - want‖/‖want‖.
func relativeDistance(got, want []graph.Value) graph.Value {
	ratios := make([]graph.Value, len(got))
	for i := range got {
		a, b := got[i].Reshape(got[i].Dim(0), -1), want[i].Reshape(1, -1)
		ratios[i] = a.Sub(b).Norm().Div(b.Norm().OrOne())
	}
	return graph.Concat(1, ratios...).Norm().Div(graph.Scalar(float64(len(got))).Sqrt())
}

func featureDistance(v viewer, x, reference graph.Value) graph.Value {
	return relativeDistance(v.features(x), v.features(reference))
}

func gramDistance(v viewer, x, reference graph.Value) graph.Value {
	grams := func(x graph.Value) []graph.Value {
		features := v.features(x)
		for i, f := range features {
			f = channelsFirst(f)
			features[i] = f.MatMul(f.Transpose(0, 2, 1)).Scale(1 / float64(f.Dim(2)))
		}
		return features
	}
	return relativeDistance(grams(x), grams(reference))
}

// channelsFirst returns [n, channels, places]. With three axes, features are a transformer's [n, tokens, channels].
func channelsFirst(features graph.Value) graph.Value {
	switch features.Rank() {
	case 1:
		return features.Reshape(-1, 1, 1)
	case 3:
		return features.Transpose(0, 2, 1)
	default:
		return features.Reshape(features.Dim(0), features.Dim(1), -1)
	}
}

// planes returns the network's first output, which must be a map with so many channels.
func (v viewer) planes(x graph.Value, channels int) graph.Value {
	output := v.features(x)[0]
	if output.Rank() != 4 || output.Dim(1) != channels {
		graph.Refuse("to compare %s, %s must return [n, %d, rows, columns], but returns %v", v.guide.Compare, v.guide.Network, channels, output.Shape())
	}
	return output
}
