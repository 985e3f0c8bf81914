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

// Erase sets a mask's hole to zero. [Inpaint] says how a mask is read.
func Erase(mask image.Image) Operator {
	return func(x graph.Value) graph.Value { return holeOf(mask).erase(x) }
}

// Downscale shrinks by a whole factor, with a cubic filter widened by that factor.
func Downscale(factor int) Operator {
	return func(x graph.Value) graph.Value {
		if factor < 1 || x.Dim(2)%factor != 0 || x.Dim(3)%factor != 0 {
			graph.Refuse("factor must divide the model's size, %dx%d, but is %d", x.Dim(3), x.Dim(2), factor)
		}
		centre := float64(factor-1) / 2
		first := int(math.Floor(centre)) - 2*factor + 1
		weights := normalized(4*factor, func(i int) float64 { return keysCubic((float64(first+i) - centre) / float64(factor)) })
		return filter(x, weights, first, factor, mirrorRepeatingEdge)
	}
}

// keysCubic is Keys's kernel with a = -0.5.
func keysCubic(d float64) float64 {
	switch d = math.Abs(d); {
	case d < 1:
		return (1.5*d-2.5)*d*d + 1
	case d < 2:
		return ((-0.5*d+2.5)*d-4)*d + 2
	default:
		return 0
	}
}

// GaussianBlur blurs with a standard deviation in pixels. The kernel is cut at four deviations.
func GaussianBlur(sigma float64) Operator {
	return func(x graph.Value) graph.Value {
		must(inRange("sigma", sigma, 0.1, float64(max(x.Dim(2), x.Dim(3)))))
		radius := int(4*sigma + 0.5)
		weights := normalized(2*radius+1, func(i int) float64 { return math.Exp(-math.Pow(float64(i-radius)/sigma, 2) / 2) })
		return filter(x, weights, -radius, 1, mirror)
	}
}

// Blur spreads each point into the shape of a kernel, whose centre pixel lies on the point.
// The kernel's brightness is scaled to sum to 1.
func Blur(kernel image.Image) Operator {
	return func(x graph.Value) graph.Value {
		size := sizeOf("kernel", kernel)
		if size.X > x.Dim(3) || size.Y > x.Dim(2) {
			graph.Refuse("the kernel is %dx%d, larger than the model's %dx%d", size.X, size.Y, x.Dim(3), x.Dim(2))
		}
		spread := brightness(kernel)
		weights := normalized(len(spread), func(i int) float64 { return spread[len(spread)-1-i] })
		planes := x.Reshape(-1, 1, x.Dim(2), x.Dim(3))
		for i, taps := range []int{size.Y, size.X} {
			positions := make([]int, planes.Dim(2+i)+taps-1)
			for p := range positions {
				positions[p] = mirror(p-(taps-1)/2, planes.Dim(2+i))
			}
			planes = planes.Gather(2+i, graph.Const(positions, len(positions)))
		}
		return planes.Conv(graph.Const(weights, 1, 1, size.Y, size.X), graph.Window{}).Reshape(x.Shape()...)
	}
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
func filter(x graph.Value, weights []float64, first, stride int, border func(p, n int) int) graph.Value {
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

// mirror reflects a position into [0, n), so that -1 reads 1.
func mirror(p, n int) int {
	period := max(2*n-2, 1)
	p = (p%period + period) % period
	return min(p, period-p)
}

// mirrorRepeatingEdge reflects a position into [0, n), so that -1 reads 0.
func mirrorRepeatingEdge(p, n int) int {
	p = (p%(2*n) + 2*n) % (2 * n)
	return min(p, 2*n-1-p)
}
