package fmps

import (
	"image"
	"math"
)

// A fitting puts a reference picture on the canvas, as a comparison needs it.
type fitting struct {
	*matching
	spec    Guide
	config  Config
	canvas  image.Point
	options Options
}

func (r fitting) picture() field { return r.config.fieldOf(r.reference).onWhite() }

func (r fitting) fitted() *Array { return r.centred(r.picture(), float32(r.config.Range[1])) }

func (r fitting) stretched() *Array { return r.picture().array(r.canvas) }

// centred scales a field to fit the canvas, keeping its proportions, and fills the rest.
func (r fitting) centred(f field, fill float32) *Array {
	scale := min(float64(r.canvas.X)/float64(f.size.X), float64(r.canvas.Y)/float64(f.size.Y))
	fit := func(side int) int { return max(int(math.Round(float64(side)*scale)), 1) }
	content, result := f.array(image.Pt(fit(f.size.X), fit(f.size.Y))), newArray(f.channels, r.canvas, f.limits)
	for i := range result.Values {
		result.Values[i] = fill
	}
	corner := r.canvas.Sub(content.Bounds().Size()).Div(2)
	for c := range f.channels {
		for y := range content.Shape[1] {
			copy(result.row(c, corner.Y+y)[corner.X:], content.row(c, y))
		}
	}
	return result
}
