package compile

import (
	"math"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// splitLongLoops does each long reduction or matrix product in two stages.
func splitLongLoops(outputs []graph.Value, target Target) []graph.Value {
	s := splitter(longestRow(target))
	return graph.Rewrite(outputs, func(v graph.Value) graph.Value {
		switch {
		case v.Op().Kind() == graph.Reduction:
			return s.reduction(v)
		case v.Op() == graph.OpMatMul && v.Arg(0).Dim(2) > int(s):
			return s.matMul(v)
		default:
			return v
		}
	})
}

// A splitter is the most terms that it leaves in one sum.
type splitter int

func (s splitter) reduction(v graph.Value) graph.Value {
	if v.Op().Kind() != graph.Reduction || v.Arg(0).Size()/v.Size() <= int(s) {
		return v
	}
	x, axes := v.Arg(0), v.Attrs().Axes
	longest := slices.MaxFunc(axes, func(a, b int) int { return x.Dim(a) - x.Dim(b) })
	neutral := 0.0
	if v.Op() == graph.OpLargest {
		neutral = math.Inf(-1)
	}
	parts := s.cutAxis(x, longest, x.Size()/v.Size(), neutral)
	inner := slices.Clone(axes)
	for i, axis := range axes {
		if axis >= longest {
			inner[i]++
		}
	}
	partial := s.reduction(parts.Reduce(v.Op(), inner...))
	return s.reduction(partial.Reduce(v.Op(), longest)).Reshape(v.Shape()...)
}

func (s splitter) matMul(v graph.Value) graph.Value {
	depth := v.Arg(0).Dim(2)
	a, b := s.cutAxis(v.Arg(0), 2, depth, 0), s.cutAxis(v.Arg(1), 1, depth, 0)
	return s.reduction(a.Transpose(0, 2, 1, 3).MatMul(b).Sum(1)).Reshape(v.Shape()...)
}

// cutAxis replaces an axis by [parts, rest], with enough parts to shorten a sum of so many terms.
// It pads the axis if no such number divides it.
func (s splitter) cutAxis(x graph.Value, axis, terms int, neutral float64) graph.Value {
	n := x.Dim(axis)
	fewest := min(ceilDiv(terms, int(s)/4), n)
	parts := fewest
	for candidate := fewest; candidate < 2*fewest; candidate++ {
		if n%candidate == 0 {
			parts = candidate
			break
		}
	}
	rest := ceilDiv(n, parts)
	return x.Pad(axis, 0, parts*rest-n, neutral).Reshape(x.Shape().Replace(axis, parts, rest)...)
}
