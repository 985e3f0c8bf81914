package condition

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// The default and the limits of a blur. A Gaussian is truncated at four standard deviations.
const (
	DefaultSigma = 3.0
	minSigma     = 0.1
	MaxSigma     = 25
	MaxKernel    = 8*MaxSigma + 1
)

// A Blur is a checked point spread function.
type Blur struct {
	sigma  float64   // of a Gaussian, if there is no kernel
	kernel []float64 // row by row, with any positive sum
	size   image.Point
}

// NewBlur takes a Gaussian's standard deviation, a picture of a kernel, or neither.
func NewBlur(sigma *float64, kernel image.Image) (b Blur, err error) {
	if kernel == nil {
		b.sigma, err = limit.Or("sigma", sigma, DefaultSigma, minSigma, MaxSigma)
		return b, err
	}
	if sigma != nil {
		return b, errors.New("give either sigma or kernel")
	}
	if b.size, err = raster.SizeOf("kernel", kernel); err != nil {
		return b, err
	}
	if max(b.size.X, b.size.Y) > MaxKernel {
		return b, fmt.Errorf("the kernel is %dx%d, over the limit of %d pixels a side", b.size.X, b.size.Y, MaxKernel)
	}
	if b.kernel, err = raster.Brightness(kernel); err != nil {
		return b, err
	}
	total := 0.0
	for _, level := range b.kernel {
		total += level
	}
	if !(total > 0) {
		return b, errors.New("the kernel is all black; draw the blur in white on black")
	}
	return b, nil
}

// Apply is the blur's [Operator].
func (b Blur) Apply(x graph.Value) graph.Value {
	if b.kernel != nil {
		flipped := slices.Clone(b.kernel)
		slices.Reverse(flipped)
		return correlate(x, filter.Normalized(len(flipped), func(i int) float64 { return flipped[i] }), b.size)
	}
	weights := filter.Normalized(2*b.radius()+1, func(i int) float64 {
		d := float64(i-b.radius()) / b.sigma
		return math.Exp(-d * d / 2)
	})
	return correlateDown(correlateDown(x, weights).Transpose(0, 1, 3, 2), weights).Transpose(0, 1, 3, 2)
}

func (b Blur) radius() int {
	if b.kernel == nil {
		return int(4*b.sigma + 0.5)
	}
	return max(b.size.X, b.size.Y) / 2
}

// scaled returns the blur that a picture has once it is resized.
func (b Blur) scaled(scale float64) (Blur, error) {
	if scale == 1 {
		return b, nil
	}
	if b.kernel == nil {
		return Blur{sigma: min(max(b.sigma*scale, minSigma), MaxSigma)}, nil
	}
	odd := func(side int) int { return min(int(float64(side)*scale)|1, MaxKernel) }
	kernel := raster.Fold(interp.Convert[float32](b.kernel), b.size.Y, b.size.X)
	return NewBlur(nil, kernel.Resized(image.Pt(odd(b.size.X), odd(b.size.Y))))
}

// doubtingTheBorder lowers the weight of a picture's outermost pixels. What a camera blurred into them is not the
// mirror image that [Blur.Apply] assumes, and fitting them closely would ring.
func (b Blur) doubtingTheBorder(picture raster.Lazy) raster.Lazy {
	const share, weight = 0.3, 0.1 // of the radius; and what those pixels get
	read, sure := picture.Read, image.Rectangle{Max: picture.Size}.Inset(int(math.Ceil(share*float64(b.radius()))))
	picture.Read = func(x, y int, into []float32) float32 {
		if image.Pt(x, y).In(sure) {
			return read(x, y, into)
		}
		return weight * read(x, y, into)
	}
	return picture
}
