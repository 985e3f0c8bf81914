package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// separateHeads computes attention one head at a time, forward and backward, where the scores of
// all the heads would not fit one buffer. With WebGPU's default limit, a head may have 5,792 tokens.
func separateHeads(outputs []graph.Value, target Target) []graph.Value {
	s := separator{target.BufferBytes / 4, map[graph.Value][]graph.Value{}}
	return graph.Rewrite(outputs, func(v graph.Value) graph.Value {
		heads := s.separate(v)
		if heads == nil {
			return v
		}
		if v.Size() <= s.limit {
			flat := make([]graph.Value, len(heads))
			for i, head := range heads {
				flat[i] = head.Reshape(-1)
			}
			v = graph.Concat(0, flat...).Reshape(v.Shape()...)
		}
		s.heads[v] = heads
		return v
	})
}

type separator struct {
	limit int
	heads map[graph.Value][]graph.Value // of the values that are too large, and of what is computed from those
}

// separate returns nil unless v is, or reads, a value that is too large, and can be computed by heads.
func (s separator) separate(v graph.Value) []graph.Value {
	count := 0
	for _, arg := range v.Args() {
		if arg.Size() > s.limit || v.Size() > s.limit {
			count = max(count, len(s.heads[arg]))
		}
	}
	if v.Op() == graph.OpMatMul && v.Size() > s.limit {
		count = s.parts(v)
	}
	unfit := func(v graph.Value) bool { shape, _ := partOf(v.Shape(), count); return shape == nil }
	if count < 2 || unfit(v) || slices.ContainsFunc(v.Args(), unfit) {
		return nil
	}
	heads := make([]graph.Value, count)
	for i := range heads {
		args := make([]graph.Value, len(v.Args()))
		for j, arg := range v.Args() {
			args[j] = s.head(arg, i, count)
		}
		var ok bool
		if heads[i], ok = onOneHead(v, args, count); !ok {
			return nil
		}
	}
	return heads
}

// parts returns how many to cut a product into: its heads, or groups of them if it has very many.
func (s separator) parts(product graph.Value) int {
	const most = 64
	if product.Dim(0) <= most {
		return product.Dim(0)
	}
	for count := ceilDiv(product.Size(), s.limit); count <= most; count++ {
		if product.Dim(0)%count == 0 {
			return count
		}
	}
	return 0
}

// onOneHead applies v's primitive, unless that mixes the heads.
func onOneHead(v graph.Value, args []graph.Value, count int) (graph.Value, bool) {
	shape, lead := partOf(v.Shape(), count)
	switch op, axes := v.Op(), v.Attrs().Axes; {
	case op.Kind() == graph.Elementwise:
		return graph.Apply(op, args...), true
	case op == graph.OpMatMul && lead == 1:
		return args[0].MatMul(args[1]), true
	case op == graph.OpReshape:
		return args[0].Reshape(shape...), true
	case op == graph.OpBroadcast && v.Arg(0).Shape()[:lead].Equal(v.Shape()[:lead]):
		return args[0].Broadcast(shape...), true
	case op == graph.OpTranspose && slices.IsSorted(axes[:lead]) && axes[lead-1] == lead-1:
		return args[0].Transpose(axes...), true
	case op.Kind() == graph.Reduction && axes[0] >= lead:
		return args[0].Reduce(op, axes...), true
	default:
		return graph.Value{}, false
	}
}

// head returns one of count equal parts of v.
func (s separator) head(v graph.Value, i, count int) graph.Value {
	if heads := s.heads[v]; len(heads) == count {
		return heads[i]
	}
	shape, _ := partOf(v.Shape(), count)
	return v.Reshape(count, -1).Slice(0, i, 1).Reshape(shape...)
}

// partOf returns the shape of one of count equal parts, and how many of the first axes they are cut
// along. The shape is nil if the axes do not divide so.
func partOf(whole graph.Shape, count int) (part graph.Shape, lead int) {
	part = slices.Clone(whole)
	for ; count > 1 && lead < len(part); lead++ {
		cuts := min(count, part[lead])
		if count%cuts != 0 || part[lead]%cuts != 0 {
			return nil, 0
		}
		count, part[lead] = count/cuts, part[lead]/cuts
	}
	if count > 1 {
		return nil, 0
	}
	return part, lead
}
