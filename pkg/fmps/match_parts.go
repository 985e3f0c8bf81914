package fmps

import (
	"encoding/hex"
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Part is a class of a segmenter, and the colour that it is painted in.
type Part struct {
	Name string `json:"name"`
	// Color is written as #rrggbb.
	Color string `json:"color"`
}

func (p Part) levels() ([]byte, error) {
	levels, err := hex.DecodeString(strings.TrimPrefix(p.Color, "#"))
	if err != nil || len(levels) != 3 {
		return nil, fmt.Errorf(`the "color" of part %q must be written as "#rrggbb", but is %q`, p.Name, p.Color)
	}
	return levels, nil
}

// palette returns the red, green and blue of each part in turn, from 0 to 1.
func (g Guide) palette() (levels []float64) {
	for _, part := range g.Parts {
		rgb, _ := part.levels() // The guide is valid.
		levels = append(levels, float64(rgb[0])/255, float64(rgb[1])/255, float64(rgb[2])/255)
	}
	return levels
}

func transparent(p color.NRGBA64) bool { return p.A < halfLevel }

// nearestPart returns -1 for a pixel that is transparent, or of no part's colour.
func nearestPart(p color.NRGBA64, palette []float64) int {
	const farthest = 0.3 // So a colour may be picked by eye.
	part, least := -1, farthest*farthest
	for i := 0; i < len(palette) && !transparent(p); i += 3 {
		r, g, b := float64(p.R)/math.MaxUint16-palette[i], float64(p.G)/math.MaxUint16-palette[i+1], float64(p.B)/math.MaxUint16-palette[i+2]
		if squares := r*r + g*g + b*b; squares < least {
			part, least = i/3, squares
		}
	}
	return part
}

// parts returns a plane for each part, with 1 where it is painted.
func (r fitting) parts() *Array {
	palette, at := r.spec.palette(), raster.ReaderOf(r.reference)
	known, stray := 0, 0
	for p := range raster.Pixels(r.reference) {
		if nearestPart(p, palette) >= 0 {
			known++
		} else if !transparent(p) {
			stray++
		}
	}
	if known == 0 {
		graph.Refuse("the %s has none of the parts' colours, which are %s", r.guide, r.spec.legend())
	} else if stray > known/25 {
		r.options.notify("%d%% of the %s is in no part's colour, and is left to the model; the colours are %s", 100*stray/(stray+known), r.guide, r.spec.legend())
	}
	return r.centred(field{size: r.reference.Bounds().Size(), channels: len(r.spec.Parts), read: func(x, y int, into []float32) float32 {
		clear(into)
		if part := nearestPart(at(x, y), palette); part >= 0 {
			into[part] = 1
		}
		return 1
	}}, 0)
}

func (g Guide) legend() string {
	entries := make([]string, len(g.Parts))
	for i, part := range g.Parts {
		entries[i] = part.Color + " for " + part.Name
	}
	return strings.Join(entries, ", ")
}

// partDistance is the cross-entropy, averaged over the pixels that are mostly of one part.
func partDistance(v viewer, x, painted graph.Value) graph.Value {
	logits := v.planes(x, len(v.guide.Parts))
	wanted := graph.Scalar(0.5).Less(v.guide.framed(painted, logits.Shape()[2:]))
	logits = logits.Sub(logits.Largest(1))
	surprise := logits.Exp().Sum(1).Log().Sub(logits)
	return surprise.Mul(wanted).Sum(1, 2, 3).Div(wanted.Sum(1, 2, 3).OrOne())
}

func drawParts(g Guide, logits graph.Value) graph.Value {
	best := logits.Equal(logits.Largest(1))
	colours := graph.Const(g.palette(), len(g.Parts), 3).Transpose(1, 0).MatMul(best.Div(best.Sum(1)).Reshape(len(g.Parts), -1))
	return colours.Reshape(1, 3, logits.Dim(2), logits.Dim(3))
}
