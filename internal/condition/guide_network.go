package condition

import (
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/graph"
)

// A guide is a network with the preprocessing that takes a model's pictures to its input.
type guide struct {
	manifest.Guide
	network    *model.Network
	valueRange [2]float64 // of the pictures
}

func guideOf(n *model.Network, m *model.Model) guide {
	return guide{n.Guide, n, [2]float64(m.Config.Range)}
}

// features crops, resizes and normalises pictures, and returns the network's outputs for them.
func (g guide) features(x graph.Value) []graph.Value {
	port := g.network.File.Inputs[0].Shape
	if len(port) != 4 {
		port = []int{-1, -1, -1, -1} // Any other fixed rank is reported when the network is applied.
	}
	size := []int{port[2], port[3]}
	copy(size, g.Size)
	x = g.framed(x, size)
	if port[1] == 3 && x.Dim(1) == 1 {
		x = x.Broadcast(x.Shape().Replace(1, 3)...)
	} else if port[1] == 1 && x.Dim(1) == 3 {
		x = Luma(x)
	}
	if n := len(g.Mean); n > 1 && n != x.Dim(1) {
		graph.Refuse(`"mean" and "deviation" have %d numbers, but %s gets %d channels`, n, g.Network, x.Dim(1))
	} else if n > 0 {
		levels := x.Shift(-g.valueRange[0]).Scale(1 / (g.valueRange[1] - g.valueRange[0]))
		x = levels.Sub(graph.Const(g.Mean, n, 1, 1)).Div(graph.Const(g.Deviation, n, 1, 1))
	}
	return g.network.Outputs(x)
}

// planes returns the network's first output, which must be a map with so many channels.
func (g guide) planes(x graph.Value, channels int) graph.Value {
	output := g.features(x)[0]
	if output.Rank() != 4 || output.Dim(1) != channels {
		graph.Refuse("to compare %s, %s must return [n, %d, rows, columns], but returns %v",
			g.Compare, g.Network, channels, output.Shape())
	}
	return output
}

// crop returns the positions that are kept, of n along the rows (axis 0) or the columns (axis 1).
func (g guide) crop(axis, n int) (first, count int) {
	if g.Crop == nil {
		return 0, n
	}
	first = min(int(g.Crop[1-axis]*float64(n)+0.5), n-1)
	return first, max(int(g.Crop[3-axis]*float64(n)+0.5)-first, 1)
}

// framed crops pictures, and resizes them to a height and a width. A negative one is left as it is.
func (g guide) framed(x graph.Value, size []int) graph.Value {
	for axis, side := range size {
		first, count := g.crop(axis, x.Dim(2+axis))
		x = x.Slice(2+axis, first, count)
		if side > 0 && side != count {
			x = resize(x, 2+axis, side)
		}
	}
	return x
}
