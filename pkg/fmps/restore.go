package fmps

import (
	"cmp"
	"context"
	"image"
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// The usual settings of [Upscale] and [Deblur], which are the paper's.
const (
	DefaultFactor = 4
	DefaultSigma  = 3.0
)

// MaxFactor is the most that [Upscale] enlarges by.
const MaxFactor = 16

// Restorations lists the tasks that restore a picture.
func Restorations() []string { return []string{"inpaint", "upscale", "deblur", "denoise", "colorize"} }

// Inpaint fills the hole that a mask of the picture's size marks in white. docs/method.md says how
// masks with transparency are read.
//
// In this and the other conditions, a picture may have any size, and may be an [*Array], whose
// numbers are neither clamped nor rounded.
func Inpaint(picture, mask image.Image) Condition {
	return Condition{task: "inpaint", demand: &restoration{picture: picture, factor: 1, mask: &mask, noise: certainNoise}}
}

// Upscale enlarges a picture by a whole factor.
func Upscale(picture image.Image, factor int) Condition {
	return Condition{task: "upscale", demand: &restoration{picture: picture, factor: factor, noise: certainNoise}}
}

// Deblur undoes a known blur.
func Deblur(picture image.Image, blur Blur) Condition {
	blurred := func(d degradation, scale float64) degradation { return d.blurred(blur.scaled(scale)) }
	return Condition{task: "deblur", demand: &restoration{picture: picture, factor: 1, degrade: blurred, noise: magnifiedNoise}}
}

// Denoise removes noise.
func Denoise(picture image.Image) Condition {
	return Condition{task: "denoise", demand: &restoration{picture: picture, factor: 1, noise: expectedNoise}}
}

// Colorize finds colours that have the picture's brightness.
func Colorize(picture image.Image) Condition {
	greyed := func(d degradation, _ float64) degradation { return d.greyed() }
	return Condition{task: "colorize", demand: &restoration{picture: picture, factor: 1, channels: 1, degrade: greyed}}
}

// A restoration is a condition on a picture, which also decides the size of the results.
type restoration struct {
	picture  image.Image
	mask     *image.Image // nil if all the picture is restored
	factor   int
	channels int // of the picture, unless it has the model's
	// degrade, if set, adds what happened to the picture besides shrinking. It has since been resized by scale.
	degrade func(d degradation, scale float64) degradation
	// noise, if set, estimates the picture's, in the model's range.
	noise func(*source, Options) float64
}

func certainNoise(s *source, _ Options) float64 { return estimateNoise(s.known()).certain }

func expectedNoise(s *source, o Options) float64 {
	const faint = 0.002
	noise := estimateNoise(s.known()).visible
	if noise < faint*s.numbers.span() {
		o.notify("almost no noise was found in the picture; if it has some, give its level as the noise option, such as 0.03")
	}
	return noise
}

// magnifiedNoise allows for the errors of compression, which undoing a blur magnifies and no flat block shows.
func magnifiedNoise(s *source, _ Options) float64 {
	const least = 0.01
	noise := estimateNoise(s.known()).visible
	if _, isArray := s.picture.(*Array); isArray {
		return noise
	}
	return max(noise, least*s.numbers.span())
}

// checkSettings refuses a factor or a blur that is out of range.
func (r *restoration) checkSettings() {
	must(inRange("factor", r.factor, 1, MaxFactor))
	if r.degrade != nil {
		r.degrade(shrinking(1), 1)
	}
}

func (r *restoration) resultSize() image.Point {
	r.checkSettings()
	return sizeOf("picture", r.picture).Mul(r.factor)
}

// addTo fits the picture to the frame.
func (r *restoration) addTo(_ context.Context, g *goal, s slot) {
	g.source = r.source(s.model.config, s.options)
	factor, numbers, scale := g.factorOf(r), g.source.known(), 1.0
	if size := g.content.Size().Div(factor); size != numbers.size {
		scale = math.Sqrt(float64(size.X*size.Y) / float64(numbers.size.X*numbers.size.Y))
		numbers = numbers.resized(size)
	}
	m, corner := &measurement{degradation: shrinking(factor), sigma: g.source.noise * min(scale, 1), hasHole: r.mask != nil}, g.content.Min
	if r.degrade != nil {
		m.degradation = r.degrade(m.degradation, scale)
	}
	m.cut = func(tile image.Rectangle) patch {
		tile = tile.Sub(corner)
		return numbers.cut(image.Rectangle{tile.Min.Div(factor), tile.Max.Div(factor)}, m.reach)
	}
	g.addMeasurement(s, m)
}

// source reads the picture and the mask, and finds the noise unless it is given.
func (r *restoration) source(c Config, o Options) *source {
	s := &source{picture: snapshot(r.picture), gain: 1}
	s.numbers = fieldOf(s.picture, cmp.Or(r.channels, c.PictureShape()[0]), [2]float64(c.Range))
	if r.mask != nil {
		if size, other := s.numbers.size, sizeOf("mask", *r.mask); other != size {
			graph.Refuse("the mask is %dx%d but the picture is %dx%d", other.X, other.Y, size.X, size.Y)
		}
		s.hole = holeOf(*r.mask, s.picture)
	}
	if _, isArray := s.picture.(*Array); !isArray {
		s.alpha = alphaFor(s.picture, s.hole, r.resultSize())
		if len(o.Conditions) == 1 && r.channels == 0 { // Another condition may ask for colours, and Colorize does.
			s.readTones()
		}
	}
	if o.Noise != nil {
		s.noise = *o.Noise * c.span() * float64(s.gain)
	} else if r.noise != nil {
		s.noise = r.noise(s, o)
	}
	return s
}
