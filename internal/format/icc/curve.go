package icc

import "math"

// A curve is a function on [0, 1], sampled evenly.
type curve []float32

func tabulate(f func(float64) float64) curve {
	c := make(curve, 4096)
	for i := range c {
		c[i] = float32(f(float64(i) / float64(len(c)-1)))
	}
	return c
}

// locate returns the last of so many even samples that is not past x, short of the very last, and how far x lies
// toward the next. It clamps x, and takes NaN for 0.
func locate(x float32, samples int) (index int, fraction float32) {
	if !(x > 0) {
		return 0, 0
	}
	position := min(x, 1) * float32(samples-1)
	index = min(int(position), samples-2)
	return index, position - float32(index)
}

func (c curve) at(x float32) float32 {
	i, fraction := locate(x, len(c))
	return c[i] + fraction*(c[i+1]-c[i])
}

func (c curve) ofEach(in Color) Color { return Color{c.at(in[0]), c.at(in[1]), c.at(in[2])} }

// samples are fractions of one byte each or of two, as they lie in the profile.
type samples struct {
	data  []byte
	width int
}

func (s samples) at(i int) float32 {
	if s.width == 1 {
		return float32(s.data[i]) / math.MaxUint8
	}
	return float32(int(s.data[2*i])<<8|int(s.data[2*i+1])) / math.MaxUint16
}

// sampledCurve reads so many samples of so many bytes each.
func (c *cursor) sampledCurve(count, width int) curve {
	table := samples{c.take(count * width), width}
	if c.failed || count < 2 {
		c.failed = true
		return nil
	}
	return tabulate(func(x float64) float64 {
		i, fraction := locate(float32(x), count)
		return float64(table.at(i) + fraction*(table.at(i+1)-table.at(i)))
	})
}

// curve reads a curveType or a parametricCurveType.
func (c *cursor) curve() curve {
	kind, _ := string(c.take(4)), c.take(4)
	if kind == "para" {
		return c.parametricCurve()
	}
	count := c.uint32()
	switch {
	case kind != "curv":
		c.failed = true
		return nil
	case count == 0:
		return tabulate(Gamma(1))
	case count == 1:
		return tabulate(Gamma(float64(c.number(2)) / (1 << 8)))
	default:
		return c.sampledCurve(count, 2)
	}
}

// parametricCurve reads each of the five function types as the last: (ax + b)^g + e from d on, and cx + f below.
func (c *cursor) parametricCurve() curve {
	function, _ := c.number(2), c.take(2)
	counts := []int{1, 3, 4, 5, 7}
	if function >= len(counts) {
		c.failed = true
		return nil
	}
	p := [7]float64{1: 1}
	for i := range counts[function] {
		p[i] = c.fixed()
	}
	g, a, b, slope, d, e, f := p[0], p[1], p[2], p[3], p[4], p[5], p[6]
	if function == 1 || function == 2 {
		slope, d, e, f = 0, -b/a, p[3], p[3]
	}
	return tabulate(func(x float64) float64 {
		if x < d {
			return slope*x + f
		}
		return math.Pow(max(a*x+b, 0), g) + e
	})
}
