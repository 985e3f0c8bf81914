package condition

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// ink returns 1 on the strokes, and 0 on the paper. That is whatever shade most of the picture has,
// so grey paper and white chalk on black do as well.
func (r reference) ink() (*raster.Array, error) {
	at, size := raster.ReaderOf(r.Image), r.Bounds().Size()
	for _, behind := range []float64{math.MaxUint16, 0} { // White strokes on nothing show only over black.
		shade := func(p color.NRGBA64) int {
			luma := raster.Luma(float64(p.R), float64(p.G), float64(p.B))
			return int(filter.Lerp(behind, luma, float64(p.A)/math.MaxUint16)+0.5) >> 8
		}
		var counts histogram
		for p := range raster.Pixels(r.Image) {
			counts[shade(p)]++
		}
		paper, contrast := counts.paperAndContrast(size)
		if contrast == 0 {
			continue
		}
		read := func(x, y int, into []float32) float32 {
			into[0] = 0
			if float32(shade(at(x, y))-paper)/float32(contrast) > 0.4 {
				into[0] = 1
			}
			return 1
		}
		return raster.Lazy{Size: size, Channels: 1, Read: read}.Centred(r.canvas, 0), nil
	}
	return nil, fmt.Errorf("the %s has no strokes; draw them dark on white", r.task)
}

// A histogram counts the pixels of each shade.
type histogram [256]int

// shade returns that of a pixel, counted from the darkest.
func (h *histogram) shade(rank int) (shade int) {
	for rank -= h[0]; rank >= 0; rank -= h[shade] {
		shade++
	}
	return shade
}

// paperAndContrast returns the paper's shade, and how far the strokes' is from it, or 0 if there are none.
// A speck does not set the contrast, unless there is nothing else.
func (h *histogram) paperAndContrast(size image.Point) (paper, contrast int) {
	const faintest = 24
	pixels := size.X * size.Y
	paper = h.shade(pixels / 2)
	for _, speck := range []int{(size.X + size.Y - 2) / 4, 0} {
		darker, lighter := paper-h.shade(speck), h.shade(pixels-1-speck)-paper
		if lighter > darker && lighter >= faintest {
			return paper, lighter
		} else if darker >= faintest {
			return paper, -darker
		}
	}
	return paper, 0
}

// strokeDistance asks for a line near every stroke, and penalises lines far from all of them. The penalty is weak,
// since a sketch leaves most things out.
func strokeDistance(g guide, x, ink graph.Value) graph.Value {
	const extraWeight = 3
	nearness := g.planes(x, 1)
	ink = g.framed(ink, nearness.Shape()[2:]).Max(graph.Scalar(0))
	missing := nearness.Complement().Mul(ink.Sqrt()).Div(ink.Sqrt().Norm().OrOne())
	extra := nearness.Square().Mul(blank(ink)).Scale(math.Sqrt(extraWeight / float64(ink.Size())))
	return graph.Concat(1, missing, extra).Norm()
}

// blank returns 1 where there is no ink within a sixteenth of the side.
func blank(ink graph.Value) graph.Value {
	marked := ink.Largest(2, 3).Scale(0.05).Less(ink)
	rows, columns := ink.Dim(2)/16, ink.Dim(3)/16
	for _, size := range []image.Point{{1, 2*rows + 1}, {2*columns + 1, 1}} {
		marked = correlate(marked, slices.Repeat([]float64{1}, size.X*size.Y), size)
	}
	return marked.Less(graph.Scalar(0.5))
}

func drawStrokes(_ guide, nearness graph.Value) graph.Value {
	const onALine = 0.85
	return nearness.Less(graph.Scalar(onALine))
}
