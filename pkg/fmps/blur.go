package fmps

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// The limits of a blur. A Gaussian is cut at four deviations.
const (
	leastSigma = 0.1
	MaxSigma   = 25
	MaxKernel  = 8*MaxSigma + 1
)

// Blur is a Gaussian blur, or any other. The zero Blur is a Gaussian of [DefaultSigma].
type Blur struct {
	// Sigma is a Gaussian's standard deviation in pixels.
	Sigma *float64 `json:"sigma"`
	// Kernel is what the blur makes of one bright point, which lies under its centre pixel. Its
	// brightness is scaled to sum to 1.
	Kernel image.Image `json:"-"`
}

// Apply is the blur's [Operator].
func (b Blur) Apply(x graph.Value) graph.Value {
	radius := b.reach()
	if b.Kernel != nil {
		return spreadPoints(x, b.Kernel)
	}
	weights := normalized(2*radius+1, func(i int) float64 { d := float64(i-radius) / b.sigma(); return math.Exp(-d * d / 2) })
	return correlate(correlate(x, weights, image.Pt(1, len(weights))), weights, image.Pt(len(weights), 1))
}

func (b Blur) sigma() float64 {
	sigma := DefaultSigma
	must(choose("sigma", &sigma, b.Sigma, leastSigma, MaxSigma))
	return sigma
}

func (b Blur) description() string {
	if b.Kernel == nil {
		return fmt.Sprint("sigma ", b.sigma())
	}
	return fmt.Sprint("kernel ", b.Kernel.Bounds().Size(), brightness(b.Kernel))
}

// reach checks the blur, and returns how far it spreads a point.
func (b Blur) reach() int {
	if b.Kernel == nil {
		return int(4*b.sigma() + 0.5)
	}
	if b.Sigma != nil {
		graph.Refuse("give either sigma or kernel")
	}
	size := sizeOf("kernel", b.Kernel)
	if max(size.X, size.Y) > MaxKernel {
		graph.Refuse("the kernel is %dx%d, over the limit of %d pixels a side", size.X, size.Y, MaxKernel)
	}
	return max(size.X, size.Y) / 2
}

// scaled returns the blur that a picture has once it is resized.
func (b Blur) scaled(scale float64) Blur {
	if b.reach(); scale == 1 {
		return b
	}
	if b.Kernel == nil {
		return Blur{Sigma: new(min(max(b.sigma()*scale, leastSigma), MaxSigma))}
	}
	from := b.Kernel.Bounds().Size()
	odd := func(side int) int { return min(int(float64(side)*scale)|1, MaxKernel) }
	kernel := &Array{Shape: [3]int{1, from.Y, from.X}, Values: interp.Convert[float32](brightness(b.Kernel))}
	return Blur{Kernel: kernel.resized(image.Pt(odd(from.X), odd(from.Y)))}
}

func spreadPoints(x graph.Value, kernel image.Image) graph.Value {
	levels := brightness(kernel)
	slices.Reverse(levels)
	return correlate(x, normalized(len(levels), func(i int) float64 { return levels[i] }), kernel.Bounds().Size())
}

// correlate filters each channel by itself. The border mirrors without the edge.
func correlate(x graph.Value, weights []float64, size image.Point) graph.Value {
	channels := x.Dim(1)
	for i, taps := range []int{size.Y, size.X} {
		x = x.Extend(2+i, (taps-1)/2, taps/2, graph.Reflect)
	}
	return x.Conv(graph.Const(slices.Repeat(weights, channels), channels, 1, size.Y, size.X), graph.Window{Groups: channels})
}
