package graph

import (
	"slices"

	"github.com/fmps/fmps/internal/filter"
)

// Tap is one term of a weighted sum along an axis. It is a struct of a Position int and a Weight float64.
type Tap = filter.Tap

// Resample applies a sparse matrix along an axis: position j of the result is the weighted sum
// that rows[j] lists. It expresses resizing, pooling and separable filters, with any border.
func (v Value) Resample(axis int, rows [][]Tap) Value {
	axis = v.Axis(axis)
	width := 1
	for _, row := range rows {
		width = max(width, len(row))
	}
	checkTable(len(rows), width)
	positions, weights := make([]int, len(rows)*width), make([]float64, len(rows)*width)
	for j, row := range rows {
		for k, tap := range row {
			if tap.Position < 0 || tap.Position >= v.Dim(axis) {
				Refuse("resample: position %d is outside axis %d of %v", tap.Position, axis, v.Shape())
			}
			positions[j*width+k], weights[j*width+k] = tap.Position, tap.Weight
		}
	}
	terms := v.Gather(axis, Const(positions, len(positions))).
		Reshape(v.Shape().Replace(axis, len(rows), width)...)
	if slices.ContainsFunc(weights, func(w float64) bool { return w != 1 }) {
		trailing := Shape{}.withRank(v.Rank() - axis - 1)
		terms = terms.Mul(Const(weights, slices.Concat(Shape{len(rows), width}, trailing)...))
	}
	return terms.Sum(axis + 1).Reshape(v.Shape().Replace(axis, len(rows))...)
}

// Cubic returns Keys's interpolation kernel, as a function of distance. PyTorch's a is -0.75, and Pillow's -0.5.
func Cubic(a float64) func(d float64) float64 { return filter.Cubic(a) }

// gatherGradient adds each element of dy to the position it was read from. WebGPU has no atomic
// float addition, so every position collects its own terms.
func gatherGradient(v, dy Value) Value {
	axis, positions := v.Attrs().Axis, v.Arg(1)
	n := v.Arg(0).Dim(axis)
	if table := positions.Unshaped(); table.Op() == OpConst {
		checkTable(n)
		readers := make([][]Tap, n)
		for j, p := range table.Attrs().Data {
			source := Edge(int(p), n)
			readers[source] = append(readers[source], Tap{Position: j, Weight: 1})
		}
		return dy.Resample(axis, readers)
	}
	read := positions.Floor().Max(Scalar(0)).Min(Scalar(float64(n - 1)))
	oneHot := Iota(n).Reshape(n, 1).Equal(read)
	return oneHot.MatMul(dy.Reshape(dy.Shape()[:axis].Size(), dy.Dim(axis), -1)).Reshape(v.Arg(0).Shape()...)
}
