package fmps

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/pkg/graph"
)

// Guide says how a network compares a sample with a reference picture.
type Guide struct {
	// Name is what scores that use it are called by.
	Name string `json:"name,omitempty"`
	// Network names the ONNX file. Its one input is [n, channels, rows, columns].
	Network string `json:"network"`
	// Compare is "features", "gram", "strokes" or "parts"; see docs/guides.md. The default is "gram"
	// for a style, and otherwise "features".
	Compare string `json:"compare,omitempty"`
	// Crop is the left, top, right and bottom of what the network sees, from 0 to 1.
	Crop []float64 `json:"crop,omitempty"`
	// Size is the rows and columns to resize that to, if the network leaves them open.
	Size []int `json:"size,omitempty"`
	// Mean and Deviation normalise levels from 0 to 1. Each has one number, or one for each channel.
	// Without them, the network gets the model's own numbers.
	Mean      []float64 `json:"mean,omitempty"`
	Deviation []float64 `json:"deviation,omitempty"`
	// Parts has an entry for each of the network's logits, if it compares "parts".
	Parts []Part `json:"parts,omitempty"`
}

func readGuide(folder fs.FS, name string) (guide Guide, err error) {
	text, err := readFile(folder, name, largestConfig)
	if err != nil {
		return guide, err
	}
	if err = strictjson.Decode(text, &guide); err == nil {
		err = guide.validate()
	}
	if err != nil {
		return guide, fmt.Errorf("%s: %w", name, err)
	}
	guide.Network = path.Join(path.Dir(name), guide.Network)
	return guide, nil
}

func (g Guide) validate() error {
	outside := func(x float64) bool { return !(x >= 0 && x <= 1) }
	switch _, known := comparisons[g.Compare]; {
	case !inFolder(g.Network):
		return fmt.Errorf(`"network" must name an ONNX file inside the folder, but is %q`, g.Network)
	case !known && g.Compare != "":
		return fmt.Errorf(`"compare" must be one of %q, but is %q`, slices.Sorted(maps.Keys(comparisons)), g.Compare)
	case g.Crop != nil && (len(g.Crop) != 4 || slices.ContainsFunc(g.Crop, outside) || g.Crop[0] >= g.Crop[2] || g.Crop[1] >= g.Crop[3]):
		return fmt.Errorf(`"crop" must be [left, top, right, bottom], each from 0 to 1, but is %v`, g.Crop)
	case g.Size != nil && (len(g.Size) != 2 || slices.Min(g.Size) < 1 || slices.Max(g.Size) > largestSide):
		return fmt.Errorf(`"size" must be [rows, columns], each from 1 to %d, but is %v`, largestSide, g.Size)
	case len(g.Mean) != len(g.Deviation) || slices.ContainsFunc(g.Deviation, func(x float64) bool { return !positive(x) }):
		return errors.New(`"mean" and "deviation" must be lists of one length, and each deviation above 0`)
	case (g.Compare == "parts") != (len(g.Parts) > 0):
		return errors.New(`"compare": "parts" and a list of "parts" go together`)
	}
	var err error
	for _, part := range g.Parts {
		_, invalid := part.levels()
		err = cmp.Or(err, invalid)
	}
	return err
}

func (c Config) validateGuides() error {
	for _, name := range slices.Sorted(maps.Keys(c.Guides)) {
		if name == "" || slices.Contains(plainTasks(), name) {
			return fmt.Errorf(`a guide cannot be called %q`, name)
		}
		if err := c.Guides[name].validate(); err != nil {
			return fmt.Errorf("guide %q: %w", name, err)
		}
	}
	return nil
}

// see crops, resizes and normalises pictures, and returns the network's outputs for them.
func (n *Network) see(x graph.Value, valueRange [2]float64) []graph.Value {
	g, port := n.guide, n.file.Inputs[0].Shape
	if len(port) != 4 {
		port = []int{-1, -1, -1, -1} // A fixed rank that is another is reported when the network is applied.
	}
	size := []int{port[2], port[3]}
	copy(size, g.Size)
	x = g.framed(x, size)
	if port[1] == 3 && x.Dim(1) == 1 {
		x = x.Broadcast(x.Shape().Replace(1, 3)...)
	} else if port[1] == 1 && x.Dim(1) == 3 {
		x = Luma(x)
	}
	if len(g.Mean) > 1 && len(g.Mean) != x.Dim(1) {
		graph.Refuse(`"mean" and "deviation" have %d numbers, but %s gets %d channels`, len(g.Mean), g.Network, x.Dim(1))
	} else if len(g.Mean) > 0 {
		levels := x.Shift(-valueRange[0]).Scale(1 / (valueRange[1] - valueRange[0]))
		x = levels.Sub(graph.Const(g.Mean, len(g.Mean), 1, 1)).Div(graph.Const(g.Deviation, len(g.Mean), 1, 1))
	}
	return n.outputs(x)
}

// cropAlong returns the first position and the number of them that are kept, of n along the rows (0) or the columns (1).
func (g Guide) cropAlong(axis, n int) (first, count int) {
	if g.Crop == nil {
		return 0, n
	}
	first = min(int(g.Crop[1-axis]*float64(n)+0.5), n-1)
	return first, max(int(g.Crop[3-axis]*float64(n)+0.5)-first, 1)
}

// framed crops pictures, and resizes them to the rows and columns that are not negative.
func (g Guide) framed(x graph.Value, size []int) graph.Value {
	for axis, side := range size {
		first, count := g.cropAlong(axis, x.Dim(2+axis))
		if x = x.Slice(2+axis, first, count); side > 0 && side != count {
			x = x.Resample(2+axis, cubicTaps(count, side))
		}
	}
	return x
}
