package fmps

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/fmps/fmps/internal/format/npy"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// This file takes arrays with their axes as people have them, and puts those in order.

// NewArray returns numbers of any shape as an array, in the model's range. Axes of size 1 are added in
// front, or the first axes joined, to make three.
func NewArray(values []float32, shape ...int) *Array {
	return &Array{Shape: folded(shape), Values: values, axes: slices.Clone(shape)}
}

func folded(shape graph.Shape) [3]int {
	shape = append(graph.Shape{1, 1, 1}, shape...)
	rest := len(shape) - 2
	return [3]int{shape[:rest].Size(), shape[rest], shape[rest+1]}
}

// ReadArray reads a .npy file of any shape, as [NewArray] folds it. Complex numbers get a first axis for their two parts.
func ReadArray(folder fs.FS, name string) (*Array, error) {
	file, err := readFile(folder, name, largestArrayFile)
	if err != nil {
		return nil, err
	}
	stored, err := npy.Decode(file, 3*MaxPixels)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	a := NewArray(stored.Values, stored.Shape...)
	a.whole = stored.Whole
	return a, nil
}

// AsPicture returns the array as one picture, for a model with so many channels. It was made with the shape (rows, columns),
// (channels, rows, columns) or (rows, columns, channels), perhaps as a batch of one.
func (a *Array) AsPicture(channels int) (_ *Array, err error) {
	defer graph.Catch(&err)
	mustBeReadable("array", a)
	shape := a.ownAxes()
	for len(shape) > 3 && slices.Contains(shape[:2], 1) {
		shape = shape.Replace(slices.Index(shape, 1))
	}
	switch {
	case len(shape) != 2 && len(shape) != 3:
		return nil, fmt.Errorf("shape %v is not one picture of [channels, rows, columns]", shape)
	case len(shape) == 3 && shape[0] != channels && (shape[2] == channels || shape[2] < shape[0]):
		return a.transposed(shape, []int{2, 0, 1}, graph.Shape{shape[2], shape[0], shape[1]}), nil
	default:
		return a, nil
	}
}

func (a *Array) ownAxes() graph.Shape {
	if a.axes == nil || folded(a.axes) != a.Shape {
		return a.Shape[:]
	}
	return a.axes
}

// transposed sees the numbers in a shape, reorders its axes, and gives the result another.
func (a *Array) transposed(shape graph.Shape, order []int, result graph.Shape) *Array {
	return &Array{Shape: folded(result), Values: interp.Transposed(a.Values, shape, order), Range: a.Range, whole: a.whole}
}

// shapedAs returns a measurement in the shape that an operator returns. Axes of size 1 do not count, and
// its first or its last axis may stand elsewhere, since channels and the parts of complex numbers often do.
func (a *Array) shapedAs(want graph.Shape) *Array {
	if a.axes == nil && a.Shape == folded(want) {
		return a
	}
	squeezed := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	have, need := squeezed(a.ownAxes()), squeezed(want)
	for _, order := range ordersWithAnEndMoved(len(have)) {
		if slices.EqualFunc(order, need, func(axis, n int) bool { return have[axis] == n }) {
			return a.transposed(have, order, want)
		}
	}
	graph.Refuse("the measurement has shape %v, but the operator returns %v", have, need)
	return nil
}

// ordersWithAnEndMoved starts with the order that moves nothing.
func ordersWithAnEndMoved(rank int) [][]int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	orders := [][]int{axes}
	for place := rank - 1; place > 0; place-- {
		orders = append(orders, slices.Insert(slices.Clone(axes[1:]), place, 0), slices.Insert(slices.Clone(axes[:rank-1]), rank-1-place, rank-1))
	}
	return orders
}
