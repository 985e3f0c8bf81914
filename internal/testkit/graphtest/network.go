package graphtest

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/x448/float16"

	"github.com/fmps/fmps/pkg/graph"
)

// Weight returns standard normal numbers that lie in a file, in any encoding.
func (b *Builder) Weight(shape ...int) graph.Value {
	encoding := graph.Encoding(b.IntN(3))
	var file []byte
	for range graph.Shape(shape).Size() {
		switch x := float32(b.NormFloat64()); encoding {
		case graph.Float32:
			file = binary.LittleEndian.AppendUint32(file, math.Float32bits(x))
		case graph.Float16:
			file = binary.LittleEndian.AppendUint16(file, float16.Fromfloat32(x).Bits())
		case graph.BFloat16:
			file = binary.LittleEndian.AppendUint16(file, uint16(math.Float32bits(x)>>16))
		}
	}
	return (&graph.Weight{File: bytes.NewReader(file), Shape: shape, Encoding: encoding}).Value()
}

// Network returns a chain of layers, with skips, that gives layouts and fusion much to get wrong.
// Its only variable is its input.
func (b *Builder) Network(layers int) graph.Value {
	x := b.Normal(b.Dim(2), b.Dim(8), b.Dim(6), b.Dim(8))
	var earlier []graph.Value
	for range layers {
		earlier = append(earlier, x)
		if next := b.randomLayer(x); next.Size() <= 4000 {
			x = next
		}
		i := slices.IndexFunc(earlier, func(skip graph.Value) bool { return skip.Size() == x.Size() })
		if i >= 0 && b.IntN(2) == 0 {
			x = x.Add(earlier[i].Reshape(x.Shape()...).Tanh())
		}
	}
	b.Variables = b.Variables[:1]
	return x
}

// randomLayer takes and returns four axes.
func (b *Builder) randomLayer(x graph.Value) graph.Value {
	n, c, h, w := x.Dim(0), x.Dim(1), x.Dim(2), x.Dim(3)
	switch b.IntN(15) {
	case 0:
		return b.transpose(x)
	case 1:
		return b.slice(x)
	case 2:
		return b.pad(x)
	case 3:
		return b.gather(x)
	case 4:
		if b.IntN(3) == 0 {
			y := b.conv(x.Reshape(n*c, 1, h, w), 1, 1)
			return y.Reshape(n, c, y.Dim(2), y.Dim(3))
		}
		return b.conv(x, 1, b.Dim(13))
	case 5:
		out := b.Dim(8)
		same := graph.Window{Before: [2]int{1, 1}, After: [2]int{1, 1}}
		return x.Conv(b.Weight(out, c, 3, 3), same).Scale(0.2).Add(b.Weight(out, 1, 1))
	case 6:
		y := x.Reshape(n, b.divisor(c), -1).Normalize(0.1, 2).Reshape(n, c, h, w).Mul(b.Weight(c, 1, 1))
		return y.Mul(y.Sigmoid())
	case 7:
		return x.MatMul(x.Transpose(0, 1, 3, 2)).Scale(0.1).Softmax(-1).MatMul(x)
	case 8:
		return x.MatMul(b.Weight(b.Dim(9), w).Transpose(1, 0)).Scale(0.3)
	case 9:
		return x.Reshape(n, c, h, 1, w, 1).Broadcast(n, c, h, 2, w, 2).Reshape(n, c, 2*h, 2*w)
	case 10:
		pool := b.divisor(w)
		return x.Reshape(n, c, h, w/pool, pool).Mean(4).Reshape(n, c, h, -1)
	case 11:
		return graph.Concat(b.IntN(4), x, x.Sin(), b.Weight(n, c, h, w).Abs())
	case 12:
		return x.Sub(x.Mean(b.axes(4)...)).Mul(x.Mean(b.axes(4)...).Cos())
	case 13:
		rows := b.divisor(x.Size())
		return x.Reshape(1, rows, b.divisor(x.Size()/rows), -1)
	default:
		return x.Mul(b.Normal(b.partOf(x.Shape())...).Erf())
	}
}

func (b *Builder) divisor(n int) int {
	for {
		if d := b.Between(1, min(n, 12)); n%d == 0 {
			return d
		}
	}
}
