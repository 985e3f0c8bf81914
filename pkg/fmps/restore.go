package fmps

import (
	"image"
	"math"
	"slices"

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

// estimateNoise takes the median of the finest diagonal detail, which edges hardly move (Donoho
// and Johnstone, 1994).
func estimateNoise(a *Array) float64 {
	var details []float64
	for c := range a.Shape[0] {
		for y := range a.Shape[1] - 1 {
			for x := range a.Shape[2] - 1 {
				details = append(details, math.Abs(float64(*a.at(c, y, x)-*a.at(c, y, x+1)-*a.at(c, y+1, x)+*a.at(c, y+1, x+1)))/2)
			}
		}
	}
	if len(details) == 0 {
		return 0
	}
	slices.Sort(details)
	return details[len(details)/2] / 0.6745 // the median of a standard normal's magnitude
}
