package graphtest

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Primitives has a case for every primitive that has arguments.
var Primitives = map[graph.Op]func(b *Builder) graph.Value{
	graph.OpNeg:     unary(graph.Value.Neg),
	graph.OpAbs:     unary(graph.Value.Abs),
	graph.OpFloor:   unary(graph.Value.Floor),
	graph.OpExp:     unary(graph.Value.Exp),
	graph.OpSin:     unary(func(x graph.Value) graph.Value { return x.Scale(8).Sin() }),
	graph.OpCos:     unary(func(x graph.Value) graph.Value { return x.Scale(8).Cos() }),
	graph.OpTanh:    unary(graph.Value.Tanh),
	graph.OpSigmoid: unary(graph.Value.Sigmoid),
	graph.OpErf:     unary(graph.Value.Erf),
	graph.OpF16:     unary(func(x graph.Value) graph.Value { return x.RoundTo(graph.Float16) }),
	graph.OpBF16:    unary(func(x graph.Value) graph.Value { return x.RoundTo(graph.BFloat16) }),
	graph.OpLog:     func(b *Builder) graph.Value { return b.Positive(b.Shape(2)...).Log() },
	graph.OpSqrt:    func(b *Builder) graph.Value { return b.Positive(b.Shape(2)...).Sqrt() },
	graph.OpAdd:     pair(graph.Value.Add),
	graph.OpSub:     pair(graph.Value.Sub),
	graph.OpMul:     pair(graph.Value.Mul),
	graph.OpMax:     pair(graph.Value.Max),
	graph.OpMin:     pair(graph.Value.Min),
	graph.OpLess:    pair(graph.Value.Less),
	graph.OpDiv: func(b *Builder) graph.Value {
		s := b.Shape(3)
		return b.Normal(s...).Div(b.Positive(b.partOf(s)...))
	},
	graph.OpPow: func(b *Builder) graph.Value {
		s := b.Shape(3)
		return b.Positive(s...).Pow(b.Normal(b.partOf(s)...))
	},
	graph.OpRem: func(b *Builder) graph.Value {
		s := b.Shape(3)
		return b.Normal(s...).Scale(8).Rem(b.Positive(b.partOf(s)...))
	},
	graph.OpEqual: func(b *Builder) graph.Value {
		s := b.Shape(3)
		return b.Whole(3, s...).Equal(b.Whole(3, b.partOf(s)...))
	},
	graph.OpWhere: func(b *Builder) graph.Value {
		s := b.Shape(3)
		return graph.Where(b.Whole(2, s...), b.Normal(b.partOf(s)...), b.Normal(b.partOf(s)...))
	},
	graph.OpNoise: func(b *Builder) graph.Value {
		s := b.Shape(3)
		return graph.Noise(b.Whole(1<<24), b.Whole(1<<24, b.partOf(s)...), b.Whole(9, s...), graph.Iota(s[2]))
	},

	graph.OpReshape:   unary(func(x graph.Value) graph.Value { return x.Reshape(x.Dim(-1), -1) }),
	graph.OpTranspose: layer((*Builder).transpose),
	graph.OpBroadcast: func(b *Builder) graph.Value {
		s := b.Shape(4)
		return b.Normal(b.partOf(s)...).Broadcast(append([]int{2}, s...)...)
	},
	graph.OpSlice:  layer((*Builder).slice),
	graph.OpPad:    layer((*Builder).pad),
	graph.OpGather: layer((*Builder).gather),

	graph.OpSum:       reduction(graph.Value.Sum),
	graph.OpLargest:   reduction(graph.Value.Largest),
	graph.OpSoftmax:   reduction(graph.Value.Softmax),
	graph.OpNormalize: reduction(func(x graph.Value, axes ...int) graph.Value { return x.Normalize(1e-2, axes...) }),
	graph.OpMatMul: func(b *Builder) graph.Value {
		batch, k := graph.Shape{b.Dim(2), b.Dim(3)}, b.Dim(21)
		return b.Normal(append(batch, b.Dim(19), k)...).MatMul(b.Normal(append(b.partOf(batch), k, b.Dim(21))...))
	},
	graph.OpConv: func(b *Builder) graph.Value {
		batch, groups, in, out := b.Dim(2), max(b.Between(-1, 3), 1), b.Dim(9), b.Dim(13)
		switch b.IntN(6) {
		case 0: // depthwise
			groups, in, out = b.Dim(21), 1, 1
		case 1: // a filter over planes
			batch, groups, in, out = b.Dim(9), 1, 1, 1
		}
		return b.conv(b.Normal(batch, groups*in, b.Between(1, 7), b.Between(1, 19)), groups, out)
	},
}

func unary(f func(graph.Value) graph.Value) func(*Builder) graph.Value {
	return func(b *Builder) graph.Value { return f(b.Normal(b.Shape(b.Between(1, 3))...)) }
}

func pair(f func(a, b graph.Value) graph.Value) func(*Builder) graph.Value {
	return func(b *Builder) graph.Value {
		shape := b.Shape(3)
		return f(b.Normal(b.partOf(shape)...), b.Normal(b.partOf(shape)...))
	}
}

func layer(f func(*Builder, graph.Value) graph.Value) func(*Builder) graph.Value {
	return func(b *Builder) graph.Value { return f(b, b.Normal(b.Shape(4)...)) }
}

func reduction(f func(graph.Value, ...int) graph.Value) func(*Builder) graph.Value {
	return func(b *Builder) graph.Value {
		shape := b.Shape(3)
		shape[b.IntN(3)] = b.Dim(300) // long enough for invocations to share a row
		return f(b.Normal(shape...), b.axes(3)...)
	}
}

// partOf returns a shape that broadcasts to this one.
func (b *Builder) partOf(shape graph.Shape) graph.Shape {
	part := slices.Clone(shape)
	for axis := range part {
		if b.IntN(3) == 0 {
			part[axis] = 1
		}
	}
	return part
}

func (b *Builder) axes(rank int) []int { return b.Perm(rank)[:b.Between(1, rank)] }

func (b *Builder) transpose(x graph.Value) graph.Value { return x.Transpose(b.Perm(x.Rank())...) }

func (b *Builder) slice(x graph.Value) graph.Value {
	axis, step := b.IntN(x.Rank()), b.Between(1, 3)
	start := b.IntN(x.Dim(axis)/2 + 1)
	if b.IntN(3) == 0 {
		return x.Stride(axis, x.Dim(axis)-1-start, (x.Dim(axis)-1-start)/step+1, -step)
	}
	return x.Stride(axis, start, (x.Dim(axis)-1-start)/step+1, step)
}

func (b *Builder) pad(x graph.Value) graph.Value {
	return x.Pad(b.IntN(x.Rank()), b.Dim(5)%5, b.Dim(4), float64(b.IntN(2)))
}

func (b *Builder) gather(x graph.Value) graph.Value {
	axis, count := b.IntN(x.Rank()), b.Dim(9)
	positions := b.Whole(x.Dim(axis)+1, count)
	if b.IntN(2) == 0 {
		positions = graph.Const(b.Data[positions.Attrs().Name], count)
	}
	return x.Gather(axis, positions)
}

func (b *Builder) conv(x graph.Value, groups, out int) graph.Value {
	window := graph.Window{Groups: groups}
	kernel := graph.Shape{groups * out, x.Dim(1) / groups, b.Between(1, 3), b.Between(1, 5)}
	for i := range 2 {
		window.Stride[i], window.Dilation[i] = max(b.Between(0, 3), 1), max(b.Between(-1, 2), 1)
		window.Before[i] = b.IntN(3)
		window.After[i] = max(b.IntN(3), (kernel[2+i]-1)*window.Dilation[i]+1-x.Dim(2+i)-window.Before[i])
	}
	return x.Conv(b.Normal(kernel...).Scale(0.2), window)
}
