package onnx

import (
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

var resizeOperators = map[string]operator{
	"Resize": {"mode=nearest|linear|cubic nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil " +
		"coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|" +
		"tf_half_pixel_for_nn|tf_crop_and_resize keep_aspect_ratio_policy=stretch|not_larger|not_smaller " +
		"antialias axes cubic_coeff_a exclude_outside extrapolation_value", resize},
}

// A stretch is the resizing of one axis.
type stretch struct {
	call
	from, to   int
	scale      float64 // to/from, before to was rounded
	start, end float64 // of the part that is kept, from 0 to 1
}

func resize(c call) []Tensor {
	x, axes := c.in(0), toInts(c.attributes["axes"].numbers)
	if len(axes) == 0 {
		axes = axesFrom(x, 0)
	}
	for i, s := range c.stretches(axes) {
		x = s.apply(x, x.Axis(axes[i]))
	}
	return c.out(x)
}

func (c call) stretches(axes []int) []stretch {
	region, scales, sizes := c.floatsIn(1), c.floatsIn(2), c.floatsIn(3)
	if c.opset < 11 {
		region, scales = nil, region
	}
	if len(scales)+len(sizes) != len(axes) || len(scales)*len(sizes) != 0 || len(axes) == 0 {
		graph.Refuse("it needs either %d scales or %[1]d sizes", len(axes))
	}
	scales = slices.Clone(scales)
	for i, size := range sizes {
		scales = append(scales, size/float64(c.in(0).Dim(axes[i])))
	}
	policies := map[string]float64{"not_larger": slices.Min(scales), "not_smaller": slices.Max(scales)}
	common, keepsAspect := policies[c.text("keep_aspect_ratio_policy", "")]

	stretches := make([]stretch, len(axes))
	for i, axis := range axes {
		s := stretch{call: c, from: c.in(0).Dim(axis), scale: scales[i], end: 1}
		if len(region) == 2*len(axes) {
			s.start, s.end = region[i], region[len(axes)+i]
		}
		size := math.Floor(float64(float32(float64(s.from) * s.scale)))
		if len(sizes) > 0 {
			if keepsAspect {
				s.scale = common
			}
			size = math.Round(float64(s.from) * s.scale)
		}
		s.to = toInt(size)
		if s.to < 1 || s.from < 1 {
			graph.Refuse("axis %d cannot be resized from %d to %v", axis, s.from, size)
		}
		checkTable(max(s.to, s.from))
		stretches[i] = s
	}
	return stretches
}

func (s stretch) apply(x graph.Value, axis int) graph.Value {
	rows, outside := make([][]graph.Tap, s.to), make([]int, s.to)
	repeats := s.to%s.from == 0
	for j := range rows {
		at := s.source(float64(j))
		if s.transformation() == "tf_crop_and_resize" && !(at >= 0 && at <= float64(s.from-1)) {
			outside[j] = 1
		} else {
			rows[j] = s.taps(at)
		}
		repeats = repeats && slices.Equal(rows[j], []graph.Tap{{Position: j / (s.to / s.from), Weight: 1}})
	}
	if repeats { // Plain repetition needs no table of positions.
		return repeat(x, axis, s.to/s.from)
	}
	x = x.Resample(axis, rows)
	if slices.Contains(outside, 1) {
		x = graph.Where(along(graph.Const(outside, s.to), x, axis), graph.Scalar(s.float("extrapolation_value", 0)), x)
	}
	return x
}

func (s stretch) transformation() string {
	if s.opset < 11 {
		return "asymmetric"
	}
	return s.text("coordinate_transformation_mode", "half_pixel")
}

// source returns where position j of the result lies in the input.
func (s stretch) source(j float64) float64 {
	from, to := float64(s.from), float64(s.to)
	switch mode := s.transformation(); {
	case mode == "asymmetric":
		return j / s.scale
	case mode == "tf_half_pixel_for_nn":
		return (j + 0.5) / s.scale
	case mode == "half_pixel_symmetric":
		return (from-to/s.scale)/2 + (j+0.5)/s.scale - 0.5
	case mode == "tf_crop_and_resize" && to == 1:
		return (s.start + s.end) / 2 * (from - 1)
	case mode == "tf_crop_and_resize":
		return (s.start + j*(s.end-s.start)/(to-1)) * (from - 1)
	case mode != "half_pixel" && to == 1:
		return 0
	case mode == "align_corners":
		return j * (from - 1) / (to - 1)
	default:
		return (j+0.5)/s.scale - 0.5
	}
}

func (s stretch) taps(at float64) []graph.Tap {
	radius, filter := 1.0, func(d float64) float64 { return max(1-math.Abs(d), 0) }
	switch s.text("mode", "nearest") {
	case "nearest":
		return []graph.Tap{{Position: graph.Edge(int(s.nearest(at)), s.from), Weight: 1}}
	case "cubic":
		radius, filter = 2, graph.Cubic(s.float("cubic_coeff_a", -0.75))
	}
	width := 1.0
	if s.flag("antialias") {
		width = max(1/s.scale, 1)
	}
	var taps []graph.Tap
	total := 0.0
	for p := int(math.Ceil(at - radius*width)); float64(p) <= at+radius*width; p++ {
		weight := filter((float64(p) - at) / width)
		if weight != 0 && (p == graph.Edge(p, s.from) || !s.flag("exclude_outside")) {
			taps, total = append(taps, graph.Tap{Position: graph.Edge(p, s.from), Weight: weight}), total+weight
		}
	}
	for i := range taps {
		taps[i].Weight /= total
	}
	return taps
}

func (s stretch) nearest(at float64) float64 {
	at = float64(float32(at)) // Runtimes work in float32, where 3/1.5 and the like land on the whole number.
	switch mode := s.text("nearest_mode", "round_prefer_floor"); {
	case s.opset < 11 && s.scale < 1: // Opset 10 names no rule, so this is onnxruntime's.
		return math.Ceil(at)
	case s.opset < 11 || mode == "floor":
		return math.Floor(at)
	case mode == "ceil":
		return math.Ceil(at)
	case mode == "round_prefer_ceil":
		return math.Floor(at + 0.5)
	default:
		return math.Ceil(at - 0.5)
	}
}
