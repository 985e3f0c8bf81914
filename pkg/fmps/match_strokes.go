package fmps

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// ink returns 1 on the strokes, and 0 on the paper. That is whatever shade most of the picture has,
// so grey paper and white chalk on black do as well.
func (r fitting) ink() *Array {
	at, size := pixelReader(r.reference), r.reference.Bounds().Size()
	shade := func(p color.NRGBA64) int {
		return int(lerp(math.MaxUint16, luma(float64(p.R), float64(p.G), float64(p.B)), float64(p.A)/math.MaxUint16)+0.5) >> 8
	}
	var counts [256]int
	darkest, lightest := 255, 0
	for p := range pixelsOf(r.reference) {
		counts[shade(p)]++
		darkest, lightest = min(darkest, shade(p)), max(lightest, shade(p))
	}
	paper := 0
	for seen := counts[0]; 2*seen < size.X*size.Y; seen += counts[paper] {
		paper++
	}
	contrast := darkest - paper
	if lightest-paper > paper-darkest {
		contrast = lightest - paper
	}
	const faintest = 24
	if max(contrast, -contrast) < faintest {
		graph.Refuse("the %s has no strokes; draw them dark on white", r.guide)
	}
	return r.centred(field{size: size, channels: 1, read: func(x, y int, into []float32) float32 {
		if into[0] = 0; float32(shade(at(x, y))-paper)/float32(contrast) > 0.4 {
			into[0] = 1
		}
		return 1
	}}, 0)
}

// strokeDistance asks for a line near every stroke, and less firmly, for none far from them all. A sketch leaves most things out.
func strokeDistance(v viewer, x, ink graph.Value) graph.Value {
	const extraWeight = 3
	nearness := v.planes(x, 1)
	ink = v.guide.framed(ink, nearness.Shape()[2:]).Max(graph.Scalar(0))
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

func drawStrokes(_ Guide, nearness graph.Value) graph.Value {
	const onALine = 0.85
	return nearness.Less(graph.Scalar(onALine))
}
