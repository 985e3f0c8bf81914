package fmps

import (
	"image"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/pkg/graph"
)

// Operator is the forward operator of an inverse problem. It takes and returns an NCHW batch. The ones here follow the
// code of Diffusion Posterior Sampling, as the paper's do.
type Operator func(x graph.Value) graph.Value

// Unchanged is the identity.
func Unchanged(x graph.Value) graph.Value { return condition.Unchanged(x) }

// Luma turns RGB to grey, by the weights of ITU-R BT.601.
func Luma(x graph.Value) graph.Value { return condition.Luma(x) }

// Downscale is antialiased bicubic downsampling by a whole factor.
func Downscale(factor int) Operator { return condition.Downscale(factor) }

// Blur is a Gaussian blur, or any other. As an operator, the zero Blur is a Gaussian of [DefaultSigma].
type Blur struct {
	// Sigma is a Gaussian's standard deviation in pixels.
	Sigma *float64 `json:"sigma"`
	// Kernel is the point spread function: what the blur makes of one bright point under the kernel's centre pixel. Its
	// brightness is scaled to sum to 1.
	Kernel image.Image `json:"-"`
}

// Apply is the blur's [Operator].
func (b Blur) Apply(x graph.Value) graph.Value {
	blur, err := condition.NewBlur(b.Sigma, internalPicture(b.Kernel))
	if err != nil {
		graph.Refuse("%w", err) // An operator has no other way to fail.
	}
	return blur.Apply(x)
}
