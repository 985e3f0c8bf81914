package onnx

import (
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

var resizeOperators = map[string]operator{
	"Resize": {"mode=nearest|linear antialias=0 exclude_outside=0 keep_aspect_ratio_policy=stretch axes " +
		"coordinate_transformation_mode=half_pixel|pytorch_half_pixel|align_corners|asymmetric " +
		"nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil cubic_coeff_a extrapolation_value", resize},
}

func resize(c call) []Tensor {
	x, scales, sizes := c.in(0), c.floatsIn(2), c.intsIn(3)
	axes := toInts(c.attributes["axes"].numbers)
	if len(axes) == 0 {
		axes = axesFrom(x, 0)
	}
	if len(scales)+len(sizes) != len(axes) || len(scales)*len(sizes) != 0 {
		graph.Refuse("it needs either %d scales or %[1]d sizes", len(axes))
	}
	for i, axis := range axes {
		n := float64(x.Dim(axis))
		var size, scale float64
		if len(sizes) > 0 {
			size, scale = float64(sizes[i]), float64(sizes[i])/n
		} else {
			size, scale = math.Floor(n*scales[i]), scales[i]
		}
		if !(size >= 1 && size <= 1<<16) && size != n {
			graph.Refuse("axis %d cannot be resized to %v", axis, size)
		}
		x = c.resizeAxis(x, x.Axis(axis), int(size), scale)
	}
	return c.out(x)
}

func (c call) resizeAxis(x graph.Value, axis, size int, scale float64) graph.Value {
	n := x.Dim(axis)
	rows := make([][]graph.Tap, size)
	repeats := size%n == 0
	for j := range rows {
		at := min(max(c.sourceCoordinate(float64(j), float64(n), float64(size), scale), 0), float64(n-1))
		if c.text("mode", "nearest") == "nearest" {
			at = c.nearest(at)
		}
		left, fraction := math.Modf(at)
		rows[j] = []graph.Tap{{Position: int(left), Weight: 1 - fraction}}
		if fraction > 0 {
			rows[j] = append(rows[j], graph.Tap{Position: int(left) + 1, Weight: fraction})
		}
		repeats = repeats && at == float64(j/(size/n))
	}
	if shape := x.Shape(); repeats { // Plain repetition needs no table of positions.
		return x.Reshape(shape.Replace(axis, n, 1)...).Broadcast(shape.Replace(axis, n, size/n)...).Reshape(shape.Replace(axis, size)...)
	}
	return x.Resample(axis, rows)
}

// sourceCoordinate returns where position j of the result lies along an axis of n inputs.
func (c call) sourceCoordinate(j, n, size, scale float64) float64 {
	switch mode := c.text("coordinate_transformation_mode", "half_pixel"); {
	case mode == "asymmetric":
		return j / scale
	case mode != "half_pixel" && size == 1:
		return 0
	case mode == "align_corners":
		return j * (n - 1) / (size - 1)
	default:
		return (j+0.5)/scale - 0.5
	}
}

func (c call) nearest(at float64) float64 {
	switch c.text("nearest_mode", "round_prefer_floor") {
	case "floor":
		return math.Floor(at)
	case "ceil":
		return math.Ceil(at)
	case "round_prefer_ceil":
		return math.Floor(at + 0.5)
	default:
		return math.Ceil(at - 0.5)
	}
}
