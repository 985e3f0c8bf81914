package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// A layout is the order in which a tensor's elements lie in memory, as nested segments, outermost
// first. It does not mention the tensor's shape, so a reshape leaves it as it is.
//
// A picture of 48 channels and 1,024 pixels, with channels last, is {{1024, 1}, {48, 1024}}.
type layout []segment

// A segment is size elements whose row-major offsets are stride apart.
type segment struct{ size, stride int }

func rowMajor(size int) layout { return layout{{size, 1}}.merged() }

// merged returns the one shortest form of a layout, so that equal layouts compare equal.
func (l layout) merged() layout {
	var runs layout
	for _, r := range l {
		if last := len(runs) - 1; last >= 0 && runs[last].stride == r.size*r.stride {
			runs[last] = segment{runs[last].size * r.size, r.stride}
		} else if r.size > 1 {
			runs = append(runs, r)
		}
	}
	return runs
}

// transposition returns a shape of the row-major tensor, and the order of its axes that gives l.
func (l layout) transposition() (graph.Shape, []int) {
	sorted := slices.SortedFunc(slices.Values(l), func(a, b segment) int { return b.stride - a.stride })
	shape, order := make(graph.Shape, len(l)), make([]int, len(l))
	for i, r := range l {
		order[i] = slices.Index(sorted, r)
		shape[order[i]] = r.size
	}
	return shape, order
}

// arrange puts a row-major tensor in this layout.
func (l layout) arrange(v graph.Value) graph.Value {
	shape, order := l.transposition()
	return v.Reshape(shape...).Transpose(order...)
}

// restore undoes arrange.
func (l layout) restore(v graph.Value) graph.Value {
	shape, order := l.transposition()
	stored := make(graph.Shape, len(l))
	for i, axis := range order {
		stored[i] = shape[axis]
	}
	return v.Reshape(stored...).Transpose(graph.InverseOrder(order)...)
}

// A piece is a segment that lies within one axis of a shape: size positions along it, stride apart.
type piece struct{ axis, size, stride int }

// pieces is a layout told in terms of a shape.
type pieces []piece

// cut divides the segments where the shape's axes meet. That fails if a boundary does not divide its segment.
func (l layout) cut(shape graph.Shape) (pieces, bool) {
	var result pieces
	strides := shape.Strides()
	for _, r := range l {
		for axis, stride := range strides {
			low, high := max(stride, r.stride), min(stride*shape[axis], r.stride*r.size)
			if low >= high {
				continue
			}
			if high%low != 0 || low%stride != 0 || low%r.stride != 0 {
				return nil, false
			}
			result = append(result, piece{axis, high / low, low / stride})
		}
	}
	return result, true
}

// layout is the inverse of cut.
func (ps pieces) layout(shape graph.Shape) layout {
	strides := shape.Strides()
	l := make(layout, len(ps))
	for i, p := range ps {
		l[i] = segment{p.size, p.stride * strides[p.axis]}
	}
	return l.merged()
}

func (ps pieces) sizes() graph.Shape {
	sizes := make(graph.Shape, len(ps))
	for i, p := range ps {
		sizes[i] = p.size
	}
	return sizes
}

// along returns the places of the pieces that belong to any of these axes.
func (ps pieces) along(axes ...int) []int {
	var places []int
	for i, p := range ps {
		if slices.Contains(axes, p.axis) {
			places = append(places, i)
		}
	}
	return places
}

// collapsed returns the pieces once these axes have size 1.
func (ps pieces) collapsed(axes []int) pieces {
	ps = slices.Clone(ps)
	for _, i := range ps.along(axes...) {
		ps[i].size = 1
	}
	return ps
}

// with adds a piece for an axis that had size 1. It goes just inside the axis before it, so that
// repeating the rows and columns of a picture leaves its channels last.
func (ps pieces) with(axis, size int) pieces {
	place, nearest := 0, -1
	for i, p := range ps {
		if p.axis < axis && p.axis > nearest && p.stride == 1 {
			place, nearest = i+1, p.axis
		}
	}
	return slices.Insert(slices.Clone(ps), place, piece{axis, size, 1})
}
