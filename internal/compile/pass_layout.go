package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// chooseLayouts removes the transposes between layers. A transpose only changes the layout that is
// noted for a value, and other operations work in whichever layout their argument has. Elements
// are reordered only for a contraction or an output, or where two layouts meet. So a network written
// with channels first runs with channels last, even through the reshapes of a group normalisation.
func chooseLayouts(outputs []graph.Value, _ Target) []graph.Value {
	order := graph.Sort(outputs...)
	p := placer{placed: map[graph.Value]placement{}, stages: stagesOf(order, nil)}
	for _, v := range order {
		p.placed[v] = p.place(v)
	}
	return p.inRowMajor(outputs)
}

// A placement is a value of the new graph, which holds the elements of an old one in a layout.
type placement struct {
	stored graph.Value
	layout layout
}

type placer struct {
	placed map[graph.Value]placement
	stages map[graph.Value]stage
}

func (p placer) place(v graph.Value) placement {
	switch op := v.Op(); {
	case op == graph.OpReshape:
		return p.placed[v.Arg(0)]
	case op == graph.OpTranspose:
		stored, ps := p.cut(v.Arg(0))
		for i := range ps {
			ps[i].axis = slices.Index(v.Attrs().Axes, ps[i].axis)
		}
		return placement{stored, ps.layout(v.Shape())}
	case op == graph.OpBroadcast:
		stored, ps := p.cut(v.Arg(0))
		repeated := graph.RepeatedAxes(v)
		for _, axis := range repeated {
			ps = ps.with(axis, v.Dim(axis))
		}
		return placement{stored.Reshape(ps.collapsed(repeated).sizes()...).Broadcast(ps.sizes()...), ps.layout(v.Shape())}
	case op.Kind() == graph.View:
		return p.placeAlongAxis(v)
	case op.Kind() == graph.Reduction:
		stored, ps := p.cut(v.Arg(0))
		axes := v.Attrs().Axes
		return placement{stored.Reduce(op, ps.along(axes...)...), ps.collapsed(axes).layout(v.Shape())}
	case op.Kind() == graph.Elementwise:
		l := p.placed[slices.MaxFunc(v.Args(), func(a, b graph.Value) int { return p.say(a) - p.say(b) })].layout
		args := make([]graph.Value, len(v.Args()))
		for i, arg := range v.Args() {
			args[i] = p.in(arg, l).Reshape(-1)
		}
		return placement{graph.Apply(op, args...), l}
	default:
		return placement{v.With(p.inRowMajor(v.Args())...), rowMajor(v.Size())}
	}
}

// placeAlongAxis handles a slice, a pad or a gather, which need their axis in one piece.
func (p placer) placeAlongAxis(v graph.Value) placement {
	attrs, x := v.Attrs(), v.Arg(0)
	stored, ps := p.cut(x)
	if len(ps.along(attrs.Axis)) > 1 {
		stored, ps = p.cutRowMajor(x)
	}
	if x.Dim(attrs.Axis) == 1 {
		ps = ps.with(attrs.Axis, 1)
	}
	stored = stored.Reshape(ps.sizes()...)
	axis, size := ps.along(attrs.Axis)[0], v.Dim(attrs.Axis)
	switch v.Op() {
	case graph.OpSlice:
		stored = stored.Stride(axis, attrs.Start, size, attrs.Step)
	case graph.OpPad:
		stored = stored.Pad(axis, attrs.Start, size-attrs.Start-stored.Dim(axis), attrs.Number)
	default:
		stored = stored.Gather(axis, p.inRowMajor(v.Args()[1:])[0])
	}
	ps[axis].size = size
	return placement{stored, ps.layout(v.Shape())}
}

// say ranks the arguments of an elementwise operation by their claim to choose its layout. A
// constant is reordered only once and a broadcast is small, and a layout that is not row-major
// has usually come from a convolution and is on its way to the next.
func (p placer) say(v graph.Value) int {
	switch {
	case p.stages[v] == atLoad:
		return 0
	case v.Unshaped().Op() == graph.OpBroadcast:
		return 1
	case len(p.placed[v].layout) <= 1:
		return 2
	default:
		return 3
	}
}

// cut returns v as it is stored, with one axis for each piece.
func (p placer) cut(v graph.Value) (graph.Value, pieces) {
	if ps, ok := p.placed[v].layout.cut(v.Shape()); ok {
		return p.placed[v].stored.Reshape(ps.sizes()...), ps
	}
	return p.cutRowMajor(v)
}

func (p placer) cutRowMajor(v graph.Value) (graph.Value, pieces) {
	l := rowMajor(v.Size())
	ps, _ := l.cut(v.Shape())
	return p.in(v, l).Reshape(ps.sizes()...), ps
}

// in returns the elements of v in a layout, and in no particular shape.
func (p placer) in(v graph.Value, l layout) graph.Value {
	v = v.Unshaped()
	if v.Op() == graph.OpBroadcast {
		// Reordering before repeating keeps the broadcast outermost, where fusion looks for it.
		if ps, ok := l.cut(v.Shape()); ok {
			source := ps.collapsed(graph.RepeatedAxes(v))
			return p.in(v.Arg(0), source.layout(v.Arg(0).Shape())).Reshape(source.sizes()...).Broadcast(ps.sizes()...)
		}
	}
	from := p.placed[v]
	if slices.Equal(from.layout, l) {
		return from.stored
	}
	return l.arrange(from.layout.restore(from.stored))
}

func (p placer) inRowMajor(values []graph.Value) []graph.Value {
	result := make([]graph.Value, len(values))
	for i, v := range values {
		result[i] = p.in(v, rowMajor(v.Size())).Reshape(v.Shape()...)
	}
	return result
}
