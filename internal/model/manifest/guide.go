package manifest

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/internal/limit"
)

// Guide says how a network compares a sample with a reference picture.
type Guide struct {
	// Name is what scores that use it are called by.
	Name string `json:"name,omitempty"`
	// Network names the ONNX file. Its one input is NCHW.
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

// The values of [Guide.Compare].
const (
	Features = "features"
	Gram     = "gram"
	Strokes  = "strokes"
	Parts    = "parts"
)

var comparisons = []string{Features, Gram, Parts, Strokes}

// Part is a class of a segmenter, and the colour that it is painted in.
type Part struct {
	Name string `json:"name"`
	// Color is written as #rrggbb.
	Color string `json:"color"`
}

// Palette returns the red, green and blue of each part in turn, from 0 to 1.
func Palette(parts []Part) (levels []float64, err error) {
	for _, p := range parts {
		rgb, err := hex.DecodeString(strings.TrimPrefix(p.Color, "#"))
		if err != nil || len(rgb) != 3 {
			return nil, fmt.Errorf(`the "color" of part %q must be written as "#rrggbb", but is %q`, p.Name, p.Color)
		}
		levels = append(levels, float64(rgb[0])/255, float64(rgb[1])/255, float64(rgb[2])/255)
	}
	return levels, nil
}

// ReadGuide reads a guide from a .json file of its own. Its network's name is made relative to the folder.
func ReadGuide(folder fs.FS, name string) (guide Guide, err error) {
	text, err := limit.ReadFile(folder, name, maxBytes)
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

func validCrop(crop []float64) bool {
	return len(crop) == 4 && slices.Min(crop) >= 0 && slices.Max(crop) <= 1 && crop[0] < crop[2] && crop[1] < crop[3]
}

func (g Guide) validate() error {
	notPositive := func(x float64) bool { return !positive(x) }
	switch {
	case !inFolder(g.Network):
		return fmt.Errorf(`"network" must name an ONNX file inside the folder, but is %q`, g.Network)
	case !slices.Contains(comparisons, g.Compare) && g.Compare != "":
		return fmt.Errorf(`"compare" must be one of %q, but is %q`, comparisons, g.Compare)
	case g.Crop != nil && !validCrop(g.Crop):
		return fmt.Errorf(`"crop" must be [left, top, right, bottom], each from 0 to 1, but is %v`, g.Crop)
	case g.Size != nil && (len(g.Size) != 2 || slices.Min(g.Size) < 1 || slices.Max(g.Size) > maxSide):
		return fmt.Errorf(`"size" must be [rows, columns], each from 1 to %d, but is %v`, maxSide, g.Size)
	case len(g.Mean) != len(g.Deviation) || slices.ContainsFunc(g.Deviation, notPositive):
		return errors.New(`"mean" and "deviation" must be lists of one length, and each deviation above 0`)
	case (g.Compare == Parts) != (len(g.Parts) > 0):
		return errors.New(`"compare": "parts" and a list of "parts" go together`)
	}
	_, err := Palette(g.Parts)
	return err
}

func (c Config) validateGuides() error {
	for _, name := range slices.Sorted(maps.Keys(c.Guides)) {
		if name == "" || slices.Contains(unguidedTasks(), name) {
			return fmt.Errorf(`a guide cannot be called %q`, name)
		}
		if err := c.Guides[name].validate(); err != nil {
			return fmt.Errorf("guide %q: %w", name, err)
		}
	}
	return nil
}
