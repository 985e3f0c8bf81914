package condition

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

func (g guide) palette() []float64 {
	levels, _ := manifest.Palette(g.Parts) // The guide is valid.
	return levels
}

func transparent(p color.NRGBA64) bool { return p.A < raster.HalfLevel }

// nearestPart returns -1 for a pixel that is transparent, or of no part's colour.
func nearestPart(p color.NRGBA64, palette []float64) int {
	const farthest = 0.3 // So a colour may be picked by eye.
	part, least := -1, farthest*farthest
	for i := 0; i < len(palette) && !transparent(p); i += 3 {
		miss := func(level uint16, channel int) float64 { return float64(level)/math.MaxUint16 - palette[i+channel] }
		r, g, b := miss(p.R, 0), miss(p.G, 1), miss(p.B, 2)
		if squares := r*r + g*g + b*b; squares < least {
			part, least = i/3, squares
		}
	}
	return part
}

// parts returns the map one-hot: a plane for each part, with 1 where it is painted.
func (r reference) parts() (*raster.Array, error) {
	palette, at := r.guide.palette(), raster.ReaderOf(r.Image)
	known, stray := 0, 0
	for p := range raster.Pixels(r.Image) {
		if nearestPart(p, palette) >= 0 {
			known++
		} else if !transparent(p) {
			stray++
		}
	}
	if known == 0 {
		return nil, fmt.Errorf("the %s has none of the parts' colours, which are %s", r.task, r.guide.legend())
	}
	if stray > known/25 {
		r.notify(fmt.Sprintf("%d%% of the %s is in no part's colour, and is left to the model; the colours are %s",
			100*stray/(stray+known), r.task, r.guide.legend()))
	}
	read := func(x, y int, into []float32) float32 {
		clear(into)
		if part := nearestPart(at(x, y), palette); part >= 0 {
			into[part] = 1
		}
		return 1
	}
	return raster.Lazy{Size: r.Bounds().Size(), Channels: len(r.guide.Parts), Read: read}.Centred(r.canvas, 0), nil
}

func (g guide) legend() string {
	entries := make([]string, len(g.Parts))
	for i, part := range g.Parts {
		entries[i] = part.Color + " for " + part.Name
	}
	return strings.Join(entries, ", ")
}

// partDistance is the cross-entropy, averaged over the pixels that are mostly of one part.
func partDistance(g guide, x, painted graph.Value) graph.Value {
	logits := g.planes(x, len(g.Parts))
	wanted := graph.Scalar(0.5).Less(g.framed(painted, logits.Shape()[2:]))
	logits = logits.Sub(logits.Largest(1))
	negativeLog := logits.Exp().Sum(1).Log().Sub(logits)
	return negativeLog.Mul(wanted).Sum(1, 2, 3).Div(wanted.Sum(1, 2, 3).OrOne())
}

func drawParts(g guide, logits graph.Value) graph.Value {
	best := logits.Equal(logits.Largest(1))
	palette := graph.Const(g.palette(), len(g.Parts), 3).Transpose(1, 0)
	colours := palette.MatMul(best.Div(best.Sum(1)).Reshape(len(g.Parts), -1))
	return colours.Reshape(1, 3, logits.Dim(2), logits.Dim(3))
}
