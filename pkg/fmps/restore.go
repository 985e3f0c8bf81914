package fmps

import (
	"image"

	"github.com/fmps/fmps/pkg/graph"
)

// The usual settings of [Upscale] and [Deblur], which are the paper's.
const (
	DefaultFactor = 4
	DefaultSigma  = 3.0
)

// MaxFactor is the most that [Upscale] enlarges by.
const MaxFactor = 16

// Inpaint fills the hole that a mask of the picture's size marks in white. docs/method.md says how
// masks with transparency are read.
//
// In this and the other conditions, a picture may have any size, and may be an [*Array], whose
// numbers are neither clamped nor rounded.
func Inpaint(picture, mask image.Image) Condition {
	return Condition{restoration: &restoration{task: inpaintTask, picture: picture, factor: 1, mask: mask}}
}

// Upscale enlarges a picture by a whole factor.
func Upscale(picture image.Image, factor int) Condition {
	return Condition{restoration: &restoration{task: upscaleTask, picture: picture, factor: factor}}
}

// Deblur undoes a known blur.
func Deblur(picture image.Image, blur Blur) Condition {
	return Condition{restoration: &restoration{task: deblurTask, picture: picture, factor: 1, blur: blur}}
}

// Denoise removes noise.
func Denoise(picture image.Image) Condition {
	return Condition{restoration: &restoration{task: denoiseTask, picture: picture, factor: 1}}
}

// Colorize finds colours that have the picture's brightness.
func Colorize(picture image.Image) Condition {
	return Condition{restoration: &restoration{task: colorizeTask, picture: picture, factor: 1}}
}

// A restoration is a condition on a picture, which also decides the size of the results.
type restoration struct {
	task          string
	picture, mask image.Image
	factor        int
	blur          Blur
}

func (r *restoration) resultSize() image.Point {
	must(inRange("factor", r.factor, 1, MaxFactor))
	return sizeOf("picture", r.picture).Mul(r.factor)
}

// source reads the picture and the mask, and finds the noise unless it is given.
func (r *restoration) source(c Config, noise *float64) *source {
	s, channels := &source{picture: snapshot(r.picture)}, c.PictureShape()[0]
	if r.task == colorizeTask {
		channels = 1
	}
	s.numbers = fieldOf(s.picture, channels, [2]float64(c.Range))
	if r.task == inpaintTask {
		if size, other := s.numbers.size, sizeOf("mask", r.mask); other != size {
			graph.Refuse("the mask is %dx%d but the picture is %dx%d", other.X, other.Y, size.X, size.Y)
		}
		s.hole = holeOf(r.mask)
	}
	s.stretchAlpha(r.resultSize())
	if noise == nil {
		s.noise = r.noiseIn(s)
	} else {
		s.noise = *noise * c.span()
	}
	return s
}

func (r *restoration) noiseIn(s *source) float64 {
	switch _, isArray := s.picture.(*Array); {
	case r.task == colorizeTask:
		return 0
	case r.task == deblurTask && !isArray:
		// Undoing a blur magnifies the errors of compression, which no flat block shows.
		const least = 0.01
		return max(estimateNoise(s.known()).visible, least*(s.numbers.limits[1]-s.numbers.limits[0]))
	case r.task == deblurTask || r.task == denoiseTask:
		return estimateNoise(s.known()).visible
	default:
		return estimateNoise(s.known()).certain
	}
}

// degradation returns how the picture came about. It has one pixel for so many of the model's a
// side, and has been resized by scale.
func (r *restoration) degradation(factor int, scale float64) degradation {
	switch d := shrinking(factor); r.task {
	case deblurTask:
		return d.blurred(r.blur.scaled(scale))
	case colorizeTask:
		return d.greyed()
	default:
		return d
	}
}
