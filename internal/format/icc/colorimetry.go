package icc

import "math"

type matrix [3][3]float32

func (m matrix) apply(c Color) (out Color) {
	for i, row := range m {
		out[i] = row[0]*c[0] + row[1]*c[1] + row[2]*c[2]
	}
	return out
}

func (m matrix) times(other matrix) (out matrix) {
	for i := range 27 {
		row, column, k := i/9, i/3%3, i%3
		out[row][column] += m[row][k] * other[k][column]
	}
	return out
}

func (m matrix) inverse() (out matrix) {
	cofactor := func(i, j int) float32 {
		return m[(i+1)%3][(j+1)%3]*m[(i+2)%3][(j+2)%3] - m[(i+1)%3][(j+2)%3]*m[(i+2)%3][(j+1)%3]
	}
	determinant := m[0][0]*cofactor(0, 0) + m[0][1]*cofactor(0, 1) + m[0][2]*cofactor(0, 2)
	for i := range 9 {
		out[i/3][i%3] = cofactor(i%3, i/3) / determinant
	}
	return out
}

func diagonal(c Color) matrix { return matrix{{0: c[0]}, {1: c[1]}, {2: c[2]}} }

// Chromaticities are the CIE x and y of white, red, green and blue.
type Chromaticities [4][2]float32

// SRGBPrimaries are also those of BT.709.
var SRGBPrimaries = Chromaticities{d65, {0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}}

var (
	d65 = [2]float32{0.3127, 0.329}
	// d50 is the white of the profile connection space, in XYZ.
	d50       = Color{0.9642, 1, 0.8249}
	bradford  = matrix{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}
	xyzToSRGB = SRGBPrimaries.toXYZ().inverse()
)

// toXYZ takes linear RGB to the profile connection space, adapting its white by Bradford's method.
func (c Chromaticities) toXYZ() matrix {
	var primaries matrix
	for i, xy := range c[1:] {
		primaries[0][i], primaries[1][i], primaries[2][i] = xy[0], xy[1], 1-xy[0]-xy[1]
	}
	x, y := c[0][0], c[0][1]
	white := Color{x / y, 1, (1 - x - y) / y}
	from, to := diagonal(bradford.apply(white)), diagonal(bradford.apply(d50))
	adapt := bradford.inverse().times(to).times(from.inverse()).times(bradford)
	return adapt.times(primaries).times(diagonal(primaries.inverse().apply(white)))
}

func labToXYZ(l, a, b float32) Color {
	const knee = 6.0 / 29
	expand := func(t float32) float32 {
		if t > knee {
			return t * t * t
		}
		return 3 * knee * knee * (t - 4.0/29)
	}
	y := (l + 16) / 116
	return Color{d50[0] * expand(y+a/500), expand(y), d50[2] * expand(y-b/200)}
}

// A Transfer takes a level to linear light. Both run from 0 to 1.
type Transfer func(float64) float64

// Gamma returns a power law.
func Gamma(exponent float64) Transfer {
	return func(x float64) float64 { return math.Pow(x, exponent) }
}

// SRGBTransfer is sRGB's.
func SRGBTransfer(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

func srgbFromLinear(x float64) float64 {
	if x <= 0.0031308 {
		return 12.92 * x
	}
	return 1.055*math.Pow(x, 1/2.4) - 0.055
}
