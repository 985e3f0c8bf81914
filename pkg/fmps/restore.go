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

// Inpaint fills the hole that a mask of the picture's size marks in white. In a mask that differs
// only in alpha, or a picture with a part erased, the transparent part is the hole.
//
// In this and the other conditions, a picture may be an [*Array], whose numbers are used as they are.
func Inpaint(picture, mask image.Image) Condition {
	return Condition{func(s setting) term {
		size := sizeOf("picture", picture)
		if other := sizeOf("mask", mask); other != size {
			graph.Refuse("the mask is %dx%d but the picture is %dx%d", other.X, other.Y, size.X, size.Y)
		}
		y, h := s.measurement(picture, Identity), holeOf(mask)
		t := s.measured(h.erase, h.blank(y), h.known()*s.Shape[0])
		t.finish = h.pasteAround(toNRGBA(picture))
		return t
	}}
}

// Upscale enlarges a picture by a whole factor.
func Upscale(picture image.Image, factor int) Condition { return restore(picture, Downscale(factor)) }

// Deblur undoes a Gaussian blur, whose standard deviation is given in pixels.
func Deblur(picture image.Image, sigma float64) Condition {
	return restore(picture, GaussianBlur(sigma))
}

// DeblurKernel undoes any blur, given a picture of what it makes of one bright point.
func DeblurKernel(picture, kernel image.Image) Condition { return restore(picture, Blur(kernel)) }

// Colorize finds colours that have the picture's brightness.
func Colorize(picture image.Image) Condition { return restore(picture, Luma) }

// Denoise removes white noise. Without [Options.Noise], it estimates the level from the picture.
func Denoise(picture image.Image) Condition {
	return Condition{func(s setting) term {
		if s.noise == nil {
			s.noise = new(estimateNoise(s.measurement(picture, Identity)) / (s.Range[1] - s.Range[0]))
		}
		return restore(picture, Identity).in(s)
	}}
}

func restore(picture image.Image, operator Operator) Condition {
	return Condition{func(s setting) term {
		t := Measured(operator, picture).in(s)
		t.finish = keepAlpha(toNRGBA(picture))
		return t
	}}
}
