package icc

import (
	"cmp"
	"math"
	"slices"
)

// tableToLinear follows the profile's perceptual lookup table, as browsers do.
func (p profile) tableToLinear(inputs int) Transform {
	tag := p.tag("A2B0")
	start := *tag
	kind, _ := string(tag.take(4)), tag.take(4)
	if tag.number(1) != inputs || tag.number(1) != 3 {
		return nil
	}
	var stages []Transform
	labScale := float32(1)
	switch kind {
	case "mft1":
		stages = tag.lut(inputs, 1)
	case "mft2": // It keeps version 2's encoding of CIELAB, in which white is 0xff00.
		stages, labScale = tag.lut(inputs, 2), float32(math.MaxUint16)/0xff00
	case "mAB ":
		stages = tag.lutAToB(start, inputs)
	}
	if stages == nil || tag.failed {
		return nil
	}
	inLab := p.connectsInLab()
	toXYZ := func(c Color) Color {
		for _, stage := range stages {
			c = stage(c)
		}
		if inLab {
			return labToXYZ(100*labScale*c[0], 255*labScale*c[1]-128, 255*labScale*c[2]-128)
		}
		const xyzScale = float32(math.MaxUint16) / 0x8000
		return Color{xyzScale * c[0], xyzScale * c[1], xyzScale * c[2]}
	}
	// Black point compensation takes the darkest colour to black, where a press's would show as a grey.
	darkest := map[int]Color{4: {1, 1, 1, 1}}[inputs]
	black := min(max(toXYZ(darkest)[1], 0), 0.18)
	return func(c Color) Color {
		c = xyzToSRGB.apply(toXYZ(c))
		return Color{(c[0] - black) / (1 - black), (c[1] - black) / (1 - black), (c[2] - black) / (1 - black)}
	}
}

// lut reads the rest of a lut8Type or a lut16Type, whose samples have so many bytes.
func (c *cursor) lut(inputs, width int) []Transform {
	points := c.number(1)
	c.take(1 + 9*4) // Its matrix is only for XYZ input.
	before, after := 256, 256
	if width == 2 {
		before, after = c.number(2), c.number(2)
	}
	return []Transform{
		curves(inputs, func() curve { return c.sampledCurve(before, width) }),
		c.grid([]int{points, points, points, points}[:inputs], width),
		curves(3, func() curve { return c.sampledCurve(after, width) }),
	}
}

// lutAToB reads the rest of a lutAToBType. Its parts are optional, and lie at offsets from its start.
func (c *cursor) lutAToB(start cursor, inputs int) (stages []Transform) {
	c.take(2)
	b, affine, m, grid, a := c.uint32(), c.uint32(), c.uint32(), c.uint32(), c.uint32()
	add := func(offset int, read func(*cursor) Transform) {
		if offset != 0 {
			part := start.from(offset)
			stages = append(stages, read(part))
			c.failed = c.failed || part.failed
		}
	}
	paddedCurves := func(count int) func(*cursor) Transform {
		return func(part *cursor) Transform {
			return curves(count, func() curve {
				part.take((len(part.rest) - len(start.rest)) & 3)
				return part.curve()
			})
		}
	}
	add(a, paddedCurves(inputs))
	add(grid, func(part *cursor) Transform {
		points := make([]int, 16)
		for i := range points {
			points[i] = part.number(1)
		}
		width, _ := part.number(1), part.take(3)
		return part.grid(points[:inputs], width)
	})
	add(m, paddedCurves(3))
	add(affine, (*cursor).affine)
	add(b, paddedCurves(3))
	return stages
}

func curves(count int, read func() curve) Transform {
	each := make([]curve, count)
	for i := range each {
		each[i] = read()
	}
	return func(c Color) Color {
		for i, tone := range each {
			c[i] = tone.at(c[i])
		}
		return c
	}
}

func (c *cursor) affine() Transform {
	var m matrix
	for i := range 9 {
		m[i/3][i%3] = float32(c.fixed())
	}
	offset := Color{float32(c.fixed()), float32(c.fixed()), float32(c.fixed())}
	return func(in Color) Color {
		out := m.apply(in)
		return Color{out[0] + offset[0], out[1] + offset[1], out[2] + offset[2]}
	}
}

// grid reads a CLUT of three outputs, whose last input varies fastest. Like LittleCMS, it interpolates tetrahedrally
// in the last three inputs, and linearly in a fourth.
func (c *cursor) grid(points []int, width int) Transform {
	size, strides := 3, make([]int, len(points))
	for axis, count := range slices.Backward(points) {
		strides[axis], size = size, size*count
		c.failed = c.failed || count < 2 || width < 1 || width > 2
	}
	table, first := samples{c.take(size * width), width}, len(points)-3
	return func(in Color) (out Color) {
		corner := 0
		var fractions Color
		for axis, count := range points {
			var nearest int
			nearest, fractions[axis] = locate(in[axis], count)
			corner += nearest * strides[axis]
		}
		add := func(at int, weight float32) {
			for i := range 3 {
				out[i] += weight * table.at(at+i)
			}
		}
		// The tetrahedron's vertices are reached by a step along each axis, the one with the largest fraction first.
		axes := [3]int{first, first + 1, first + 2}
		slices.SortFunc(axes[:], func(a, b int) int { return cmp.Compare(fractions[b], fractions[a]) })
		tetrahedron := func(at int, share float32) {
			last := float32(1)
			for _, axis := range axes {
				add(at, share*(last-fractions[axis]))
				at, last = at+strides[axis], fractions[axis]
			}
			add(at, share*last)
		}
		if first == 0 {
			tetrahedron(corner, 1)
		} else {
			tetrahedron(corner, 1-fractions[0])
			tetrahedron(corner+strides[0], fractions[0])
		}
		return out
	}
}
