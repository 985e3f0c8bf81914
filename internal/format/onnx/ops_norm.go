package onnx

import "github.com/fmps/fmps/pkg/graph"

var normOperators = map[string]operator{
	"BatchNormalization":    {"epsilon momentum training_mode", batchNormalization},
	"InstanceNormalization": {"epsilon", instanceNormalization},
	"GroupNormalization":    {"epsilon num_groups stash_type", groupNormalization},
	"LayerNormalization":    {"epsilon axis stash_type", layerNormalization},
	"RMSNormalization":      {"epsilon axis stash_type", rmsNormalization},
	"LpNormalization":       {"axis p=1|2", lpNormalization},
}

func (c call) epsilon() float64 { return c.float("epsilon", 1e-5) }

// affine applies the scale and the bias along the second axis.
func (c call) affine(y graph.Value) graph.Value {
	return y.Mul(along(c.in(1), y, 1)).Add(along(c.in(2), y, 1))
}

func batchNormalization(c call) []Tensor {
	x, mean, variance := c.in(0), c.in(3), c.in(4)
	if !c.flag("training_mode") {
		scale := c.in(1).Div(variance.Shift(c.epsilon()).Sqrt())
		return c.out(x.Mul(along(scale, x, 1)).Add(along(c.in(2).Sub(mean.Mul(scale)), x, 1)))
	}
	axes, momentum := append(axesFrom(x, 2), 0), c.float("momentum", 0.9)
	update := func(running, current graph.Value) graph.Value {
		return running.Scale(momentum).Add(current.Reshape(-1).Scale(1 - momentum))
	}
	centre := x.Mean(axes...)
	return c.out(c.affine(x.Normalize(c.epsilon(), axes...)), update(mean, centre),
		update(variance, x.Sub(centre).Square().Mean(axes...)))
}

func instanceNormalization(c call) []Tensor {
	x := c.in(0)
	return c.out(c.affine(x.Normalize(c.epsilon(), axesFrom(x, 2)...)))
}

func groupNormalization(c call) []Tensor {
	x := c.in(0)
	y := x.Reshape(x.Dim(0), c.int("num_groups", 0), -1).Normalize(c.epsilon(), 2)
	if c.opset < 21 { // It had one scale and bias for each group.
		return c.out(c.affine(y).Reshape(x.Shape()...))
	}
	return c.out(c.affine(y.Reshape(x.Shape()...)))
}

func (c call) trailingAxes() []int { return axesFrom(c.in(0), c.in(0).Axis(c.int("axis", -1))) }

func layerNormalization(c call) []Tensor {
	x, axes := c.in(0), c.trailingAxes()
	y := x.Normalize(c.epsilon(), axes...).Mul(c.in(1))
	if c.has(2) {
		y = y.Add(c.in(2))
	}
	mean, factor := x.Moments(c.epsilon(), axes...)
	return c.out(y, mean, factor)
}

func rmsNormalization(c call) []Tensor {
	x := c.in(0)
	return c.out(x.Div(x.Square().Mean(c.trailingAxes()...).Shift(c.epsilon()).Sqrt()).Mul(c.in(1)))
}

func lpNormalization(c call) []Tensor {
	x, axis := c.in(0), c.int("axis", -1)
	if c.int("p", 2) == 1 {
		return c.out(x.Div(x.Abs().Sum(axis).OrOne()))
	}
	return c.out(x.Div(x.Length(axis).OrOne()))
}
