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

// Inpaint fills the hole that a mask of the picture's size marks in white. docs/method.md says how
// masks with transparency are read.
//
// In this and the other conditions, a picture may be an [*Array], whose numbers are neither clamped nor rounded.
func Inpaint(picture, mask image.Image) Condition {
	return Condition{func(s setting) term {
		size := sizeOf("picture", picture)
		if other := sizeOf("mask", mask); other != size {
			graph.Refuse("the mask is %dx%d but the picture is %dx%d", other.X, other.Y, size.X, size.Y)
		}
		y, missing := s.measure(picture, Identity), holeOf(mask)
		t := s.term(y.without(missing))
		t.source = &source{toNRGBA(picture), y.numbers, missing}
		if _, isArray := picture.(*Array); isArray { // It is shown as the model's samples are.
			t.source.picture = toNRGBA(s.array(y.numbers.Values))
		}
		return t
	}}
}

// Upscale enlarges a picture by a whole factor.
func Upscale(picture image.Image, factor int) Condition { return restore(picture, Downscale(factor)) }

// Deblur undoes a known blur.
func Deblur(picture image.Image, blur Blur) Condition { return restore(picture, blur.Apply) }

// Colorize finds colours that have the picture's brightness.
func Colorize(picture image.Image) Condition { return restore(picture, Luma) }

// Denoise removes white noise. Without [Options.Noise], it estimates the level from the picture.
func Denoise(picture image.Image) Condition {
	return Condition{func(s setting) term {
		if s.noise == nil {
			s.noise = new(estimateNoise(s.measure(picture, Identity)) / (s.Range[1] - s.Range[0]))
		}
		return restore(picture, Identity).in(s)
	}}
}

func restore(picture image.Image, operator Operator) Condition {
	return Condition{func(s setting) term {
		t := Measured(operator, picture).in(s)
		t.source = &source{picture: toNRGBA(picture)}
		return t
	}}
}
