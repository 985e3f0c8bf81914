package graph

import (
	"math"
	"slices"
)

// sortedAxes checks a list of axes and puts it in order. Axes of size 1 change no result, and are dropped.
func (v Value) sortedAxes(axes []int) []int {
	var sorted []int
	for _, axis := range axes {
		if v.Dim(axis) != 1 {
			sorted = append(sorted, v.Axis(axis))
		}
	}
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// Reduce applies [OpSum] or [OpLargest] over the given axes, and leaves them with size 1.
func (v Value) Reduce(op Op, axes ...int) Value {
	if op.Kind() != Reduction {
		Refuse("%v is not a reduction", op)
	}
	axes = v.sortedAxes(axes)
	if len(axes) == 0 {
		return v
	}
	shape := slices.Clone(v.Shape())
	for _, axis := range axes {
		shape[axis] = 1
	}
	if v.Size() == 0 {
		return Scalar(map[Op]float64{OpSum: 0, OpLargest: math.Inf(-1)}[op]).Broadcast(shape...)
	}
	return newValue(op, shape, Attrs{Axes: axes}, v)
}

// Sum adds over the given axes, and leaves them with size 1.
func (v Value) Sum(axes ...int) Value { return v.Reduce(OpSum, axes...) }

// Largest is the max reduction. It takes the maximum over the given axes, and leaves them with size 1.
func (v Value) Largest(axes ...int) Value { return v.Reduce(OpLargest, axes...) }

// Mean averages over the given axes, and leaves them with size 1.
func (v Value) Mean(axes ...int) Value {
	sum := v.Sum(axes...)
	return sum.Scale(float64(sum.Size()) / float64(v.Size()))
}

// Norm returns the [Value.Length] of each item of a batch: it reduces every axis but the first.
func (v Value) Norm() Value { return v.Length(sequence(v.Rank())[v.Axis(0)+1:]...) }

// Length returns the Euclidean length over the given axes. Where it is zero, so is its gradient.
func (v Value) Length(axes ...int) Value {
	squares := v.Square().Sum(axes...)
	return Where(squares.Equal(Scalar(0)), Scalar(0), squares.OrOne().Sqrt())
}

// Normalize returns (v - mean)/√(variance + epsilon), with both moments taken over the given axes.
func (v Value) Normalize(epsilon float64, axes ...int) Value {
	return newValue(OpNormalize, v.Shape(), Attrs{Axes: v.sortedAxes(axes), Number: epsilon}, v)
}

// Moments returns the mean and the factor 1/√(variance + epsilon) that [Value.Normalize] applies.
func (v Value) Moments(epsilon float64, axes ...int) (mean, factor Value) {
	// The second pass also measures the first one's rounding error, which in float32 would swamp
	// a small deviation around a large mean.
	// The Max changes nothing, but keeps NVIDIA's compiler from fusing the mean's product into
	// only some of its uses, which would then round differently.
	rough := v.Mean(axes...).Max(Scalar(-math.MaxFloat32))
	centred := v.Sub(rough)
	drift := centred.Mean(axes...)
	variance := centred.Square().Mean(axes...).Sub(drift.Square()).Max(Scalar(0))
	return rough.Add(drift), variance.Shift(epsilon).Sqrt().Reciprocal()
}

// Softmax returns exp(v), scaled to sum to 1 over the given axes.
func (v Value) Softmax(axes ...int) Value {
	return newValue(OpSoftmax, v.Shape(), Attrs{Axes: v.sortedAxes(axes)}, v)
}
