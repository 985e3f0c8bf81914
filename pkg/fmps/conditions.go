package fmps

import (
	"image"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Condition is a distance that sampling drives down. A mistake in one is reported by [Model.Sample].
//
// Its pictures may have any size. Each may be an [*Array], whose values are neither clamped nor rounded.
type Condition struct {
	// describe is called by each run, which so sees any change to an array since the condition was made.
	describe func() condition.Condition
	weights  []float64
	network  *Network
}

func (c Condition) internal() (described condition.Condition) {
	if c.describe != nil {
		described = c.describe()
	}
	described.Weights, described.Network = c.weights, c.network.internal()
	return described
}

// of returns the condition that a constructor makes of one picture.
func of(picture image.Image, constructor func(image.Image) condition.Condition) Condition {
	return Condition{describe: func() condition.Condition { return constructor(internalPicture(picture)) }}
}

// Weighted returns the condition with its distance multiplied, to set its share among several.
func (c Condition) Weighted(weight float64) Condition {
	c.weights = append([]float64{weight}, c.weights...)
	return c
}

// Using returns the condition with another network than the model's own: as the guide of [Match] and its like, or as
// the forward operator of [Solve].
func (c Condition) Using(network *Network) Condition {
	c.network = network
	return c
}

// The usual settings of [Upscale] and [Blur.Apply], which are the paper's.
const (
	DefaultFactor = condition.DefaultFactor
	DefaultSigma  = condition.DefaultSigma
)

// Inpaint fills the hole that a mask of the picture's size marks in white. docs/method.md says how masks with
// transparency are read.
func Inpaint(picture, mask image.Image) Condition {
	return of(picture, func(p image.Image) condition.Condition { return condition.Inpaint(p, internalPicture(mask)) })
}

// Hole reads a mask as [Inpaint] does. The result is white in the hole, and transparent elsewhere.
func Hole(mask image.Image) (*image.NRGBA, error) {
	mask = internalPicture(mask)
	size, err := raster.SizeOf("mask", mask)
	if err != nil {
		return nil, err
	}
	hole, err := raster.HoleOf(mask, nil)
	if err != nil {
		return nil, err
	}
	result := image.NewNRGBA(image.Rectangle{Max: size})
	for i, missing := range hole {
		if missing {
			copy(result.Pix[4*i:], "\xff\xff\xff\xff")
		}
	}
	return result, nil
}

// Upscale is super-resolution: it enlarges a picture by a whole factor.
func Upscale(picture image.Image, factor int) Condition {
	return of(picture, func(p image.Image) condition.Condition { return condition.Upscale(p, factor) })
}

// Deblur undoes a blur. Given the zero Blur, it estimates a Gaussian one, and says so in a notice.
func Deblur(picture image.Image, blur Blur) Condition {
	return of(picture, func(p image.Image) condition.Condition {
		return condition.Deblur(p, blur.Sigma, internalPicture(blur.Kernel))
	})
}

// Denoise removes noise, and the artefacts of JPEG compression.
func Denoise(picture image.Image) Condition { return of(picture, condition.Denoise) }

// Colorize finds colours that have the picture's luma. A model that cannot choose them needs [ColorizeWith].
func Colorize(picture image.Image) Condition { return ColorizeWith(picture, nil) }

// ColorizeWith is [Colorize] with hints: strokes of colour, on a transparent layer or on a copy of the picture.
func ColorizeWith(picture, hints image.Image) Condition {
	return of(picture, func(p image.Image) condition.Condition { return condition.Colorize(p, internalPicture(hints)) })
}

// Match returns the condition that a guide of the model finds the sample like a reference picture.
// [Condition.Using] gives the guide a network from elsewhere.
func Match(guide string, reference image.Image) Condition {
	return of(reference, func(p image.Image) condition.Condition { return condition.Match(guide, p) })
}

// Sketch follows a few dark strokes on white.
func Sketch(strokes image.Image) Condition { return Match("sketch", strokes) }

// Segmentation follows a map that is painted in the colours of the guide's [Part]s.
func Segmentation(parts image.Image) Condition { return Match("segmentation", parts) }

// Identity draws the person whom a picture shows.
func Identity(face image.Image) Condition { return Match("identity", face) }

// Style draws in the manner of a painting.
func Style(painting image.Image) Condition { return Match(condition.Style, painting) }

// Solve solves the model folder's inverse problem for this measurement, or if that is nil, for the folder's own.
// [Condition.Using] gives it another forward operator.
func Solve(measurement image.Image) Condition { return of(measurement, condition.Solve) }

// Measured returns the condition that a forward operator gives this measurement, but for [Options.Noise].
func Measured(operator Operator, measurement image.Image) Condition {
	return of(measurement, func(p image.Image) condition.Condition { return condition.Measured(operator, p) })
}

// Linear returns the condition that a matrix, times the flattened sample, gives these values. The matrix has a row for
// each value. Other numbers of the same shapes need no new plan.
func Linear(matrix, values *Array) Condition {
	return Condition{describe: func() condition.Condition {
		return condition.Linear(matrix.internal(), values.internal())
	}}
}

// Distance returns a condition from any differentiable expression. The function takes an NCHW batch of clean estimates,
// in the model's range, and returns one number for each. That should be zero where the condition is met, and grow like
// a norm away from there. [graph.Value.Norm] of a difference is the usual form.
func Distance(distance func(clean graph.Value) graph.Value) Condition {
	return Condition{describe: func() condition.Condition { return condition.Distance(distance) }}
}
