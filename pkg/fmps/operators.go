package fmps

import (
	"image"
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// Operator is how a measurement comes about. It takes and returns a batch, of shape
// [n, channels, rows, columns]. The ones here follow the code of Diffusion Posterior Sampling, as
// the paper's do.
type Operator func(x graph.Value) graph.Value

// Identity measures every number.
func Identity(x graph.Value) graph.Value { return x }

// lumaWeights are those of ITU-R BT.601.
var lumaWeights = []float64{0.299, 0.587, 0.114}

// Luma measures the brightness of red, green and blue.
func Luma(x graph.Value) graph.Value {
	if x.Dim(1) != 3 {
		graph.Refuse("colourising needs a model with 3 channels, but this one has %d", x.Dim(1))
	}
	return x.Mul(graph.Const(lumaWeights, 3, 1, 1)).Sum(1)
}

// Downscale shrinks by a whole factor, with a cubic filter widened by that factor.
func Downscale(factor int) Operator {
	return func(x graph.Value) graph.Value {
		if factor < 1 || x.Dim(2)%factor != 0 || x.Dim(3)%factor != 0 {
			graph.Refuse("factor must divide the model's size, %dx%d, but is %d", x.Dim(3), x.Dim(2), factor)
		}
		centre := float64(factor-1) / 2
		first := int(math.Floor(centre)) - 2*factor + 1
		weights := normalized(4*factor, func(i int) float64 { return graph.Cubic(-0.5)((float64(first+i) - centre) / float64(factor)) })
		return filter(x, weights, first, factor, graph.Mirror)
	}
}

// Blur is a Gaussian blur, or any other. The zero Blur is a Gaussian of [DefaultSigma].
type Blur struct {
	// Sigma is a Gaussian's standard deviation in pixels. It is cut at four of them.
	Sigma *float64 `json:"sigma"`
	// Kernel is what the blur makes of one bright point, which lies under its centre pixel. Its
	// brightness is scaled to sum to 1.
	Kernel image.Image `json:"-"`
}

// Apply is the blur's [Operator].
func (b Blur) Apply(x graph.Value) graph.Value {
	if b.Kernel != nil {
		if b.Sigma != nil {
			graph.Refuse("give either sigma or kernel")
		}
		return spreadPoints(x, b.Kernel)
	}
	sigma := DefaultSigma
	must(choose("sigma", &sigma, b.Sigma, 0.1, float64(max(x.Dim(2), x.Dim(3)))))
	radius := int(4*sigma + 0.5)
	weights := normalized(2*radius+1, func(i int) float64 { d := float64(i-radius) / sigma; return math.Exp(-d * d / 2) })
	return filter(x, weights, -radius, 1, graph.Reflect)
}

func spreadPoints(x graph.Value, kernel image.Image) graph.Value {
	size := sizeOf("kernel", kernel)
	if size.X > x.Dim(3) || size.Y > x.Dim(2) {
		graph.Refuse("the kernel is %dx%d, larger than the model's %dx%d", size.X, size.Y, x.Dim(3), x.Dim(2))
	}
	levels := brightness(kernel)
	flipped := normalized(len(levels), func(i int) float64 { return levels[len(levels)-1-i] })
	planes := x.Reshape(-1, 1, x.Dim(2), x.Dim(3))
	for i, taps := range []int{size.Y, size.X} {
		planes = planes.Extend(2+i, (taps-1)/2, taps/2, graph.Reflect)
	}
	return planes.Conv(graph.Const(flipped, 1, 1, size.Y, size.X), graph.Window{}).Reshape(x.Shape()...)
}

// normalized returns n weights that sum to 1.
func normalized(n int, weight func(i int) float64) []float64 {
	weights, total := make([]float64, n), 0.0
	for i := range weights {
		weights[i] = weight(i)
		total += weights[i]
	}
	if !(total > 0) {
		graph.Refuse("the kernel is all black; draw the blur in white on black")
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// filter works along the rows and the columns. Position j reads the inputs from j*stride + first on.
func filter(x graph.Value, weights []float64, first, stride int, border graph.Border) graph.Value {
	for _, axis := range []int{2, 3} {
		rows := make([][]graph.Tap, x.Dim(axis)/stride)
		for j := range rows {
			for i, weight := range weights {
				rows[j] = append(rows[j], graph.Tap{Position: border(j*stride+first+i, x.Dim(axis)), Weight: weight})
			}
		}
		x = x.Resample(axis, rows)
	}
	return x
}
