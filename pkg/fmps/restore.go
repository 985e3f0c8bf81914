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
		return s.restoring(picture, s.measure(picture, Identity), holeOf(mask))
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
		m := s.measure(picture, Identity)
		if s.noise == nil {
			s.noise = new(estimateNoise(m) / (s.Range[1] - s.Range[0]))
		}
		return s.restoring(picture, m, nil)
	}}
}

func restore(picture image.Image, operator Operator) Condition {
	return Condition{func(s setting) term { return s.restoring(picture, s.measure(picture, operator), nil) }}
}

// restoring returns the term for a picture that results are to keep the rest of. The hole may be nil.
func (s setting) restoring(picture image.Image, m measurement, missing hole) term {
	t := s.term(m.without(missing))
	t.source = &source{numbers: m.numbers, hole: missing}
	if _, isArray := picture.(*Array); !isArray {
		t.source.picture = toNRGBA(picture)
	}
	return t
}
