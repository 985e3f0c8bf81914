package graph

import (
	"math"
	"slices"
)

// Reshape returns v's elements in another shape. One size may be -1, to take what the others leave.
func (v Value) Reshape(sizes ...int) Value {
	shape := Shape(slices.Clone(sizes))
	if free := slices.Index(shape, -1); free >= 0 {
		shape[free] = 1
		shape.Check()
		shape[free] = v.Size() / max(shape.Size(), 1)
	}
	shape.Check()
	if shape.Size() != v.Size() {
		Refuse("reshape: %v does not fit in %v", v.Shape(), sizes)
	}
	if shape.Equal(v.Shape()) {
		return v
	}
	v = v.Unshaped()
	if shape.Equal(v.Shape()) {
		return v
	}
	return newValue(OpReshape, shape, Attrs{}, v)
}

// Unshaped returns the value that v is a reshaping of, or else v: the same elements in the same order.
func (v Value) Unshaped() Value {
	for v.Op() == OpReshape {
		v = v.Arg(0)
	}
	return v
}

// Transpose reorders the axes: axis i of the result is axis order[i] of v.
func (v Value) Transpose(order ...int) Value {
	if !slices.Equal(slices.Sorted(slices.Values(order)), sequence(v.Rank())) {
		Refuse("transpose: %v is not an order of the axes of %v", order, v.Shape())
	}
	if slices.IsSorted(order) {
		return v
	}
	shape := make(Shape, len(order))
	for i, axis := range order {
		shape[i] = v.Dim(axis)
	}
	return newValue(OpTranspose, shape, Attrs{Axes: slices.Clone(order)}, v)
}

// InverseOrder returns the order that undoes Transpose(order...).
func InverseOrder(order []int) []int {
	inverse := make([]int, len(order))
	for i, axis := range order {
		inverse[axis] = i
	}
	return inverse
}

// Broadcast repeats v to fill a shape, by NumPy's rules.
func (v Value) Broadcast(sizes ...int) Value {
	if v.Shape().Equal(sizes) {
		return v
	}
	shape := BroadcastShapes(v.Shape(), sizes)
	if !shape.Equal(sizes) {
		Refuse("broadcast: %v does not repeat to fill %v", v.Shape(), sizes)
	}
	v = v.Reshape(v.Shape().withRank(len(shape))...)
	if v.Shape().Equal(shape) {
		return v
	}
	return newValue(OpBroadcast, shape, Attrs{}, v)
}

// Slice returns count neighbouring positions along an axis, from start on.
func (v Value) Slice(axis, start, count int) Value { return v.Stride(axis, start, count, 1) }

// Flip reverses an axis.
func (v Value) Flip(axis int) Value { return v.Stride(axis, v.Dim(axis)-1, v.Dim(axis), -1) }

// Stride returns count positions along an axis, step apart from start on. The step may be negative.
func (v Value) Stride(axis, start, count, step int) Value {
	axis = v.Axis(axis)
	n := v.Dim(axis)
	if count == 0 {
		return Const([]int{}, v.Shape().Replace(axis, 0)...)
	}
	if count == 1 {
		step = 1
	}
	last := start + (count-1)*step
	if step == 0 || count > n || max(step, -step) > n || min(start, last) < 0 || max(start, last) >= n {
		Refuse("slice: %d positions from %d in steps of %d leave axis %d of %v", count, start, step, axis, v.Shape())
	}
	if count == n && step == 1 {
		return v
	}
	return newValue(OpSlice, v.Shape().Replace(axis, count), Attrs{Axis: axis, Start: start, Step: step}, v)
}

// Pad extends an axis with a number on both sides.
func (v Value) Pad(axis, before, after int, fill float64) Value {
	axis = v.Axis(axis)
	if min(before, after) < 0 || max(before, after) > MaxSize {
		Refuse("pad: cannot add %d and %d positions", before, after)
	}
	if before == 0 && after == 0 {
		return v
	}
	shape := v.Shape().Replace(axis, before+v.Dim(axis)+after)
	if v.Size() == 0 {
		return Scalar(fill).Broadcast(shape...)
	}
	if !(math.Abs(fill) <= math.MaxFloat32) { // A kernel spells its fill out, which WGSL allows only if that is finite.
		inside := Scalar(1).Broadcast(v.Shape()...).Pad(axis, before, after, 0)
		return Where(inside, v.Pad(axis, before, after, 0), Scalar(fill))
	}
	return newValue(OpPad, shape, Attrs{Axis: axis, Start: before, Number: fill}, v)
}

// spread puts step-1 zeros between neighbours along an axis.
func (v Value) spread(axis, step int) Value {
	shape, n := v.Shape(), v.Dim(axis)
	wide := v.Reshape(shape.Replace(axis, n, 1)...).Pad(axis+1, 0, step-1, 0)
	return wide.Reshape(shape.Replace(axis, n*step)...).Slice(axis, 0, (n-1)*step+1)
}

// Concat joins values along an axis.
func Concat(axis int, parts ...Value) Value {
	if len(parts) == 0 {
		Refuse("concat: there is nothing to join")
	}
	if len(parts) == 1 {
		return parts[0]
	}
	// Halving keeps the work per element logarithmic in the number of parts.
	a, b := Concat(axis, parts[:len(parts)/2]...), Concat(axis, parts[len(parts)/2:]...)
	axis = a.Axis(axis)
	if a.Rank() != b.Rank() || !a.Shape().Replace(axis).Equal(b.Shape().Replace(axis)) {
		Refuse("concat: %v and %v differ outside axis %d", a.Shape(), b.Shape(), axis)
	}
	return a.Pad(axis, 0, b.Dim(axis), 0).Add(b.Pad(axis, a.Dim(axis), 0, 0))
}

// Gather reads the given positions along an axis, which is replaced by the axes of positions.
// A position outside the axis reads its nearer end.
func (v Value) Gather(axis int, positions Value) Value {
	axis = v.Axis(axis)
	if v.Dim(axis) == 0 && positions.Size() > 0 {
		Refuse("gather: axis %d of %v is empty", axis, v.Shape())
	}
	shape := v.Shape().Replace(axis, positions.Size())
	gathered := newValue(OpGather, shape, Attrs{Axis: axis}, v, positions.Reshape(-1))
	return gathered.Reshape(shape.Replace(axis, positions.Shape()...)...)
}
