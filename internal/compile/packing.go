package compile

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/pkg/graph"
)

// Packing is a weight in the order that a kernel wants. The host reorders it on its way to the
// GPU, which takes less time than compiling a shader to do so, and needs no second buffer.
type Packing struct {
	weight  *graph.Weight
	shape   graph.Shape
	strides []int
	offset  int
	// widened is set if fp16 and bf16 become float32. A software adapter would spend a third of its time unpacking them.
	widened bool
}

// packingOf returns nil unless v is a weight, seen through fixed strides.
func packingOf(v graph.Value, target Target) *Packing {
	source := underStrides(v)
	if source.Op() != graph.OpWeight {
		return nil
	}
	var space index.Space
	coordinates := make([]index.Expr, v.Rank())
	for axis, n := range v.Shape() {
		coordinates[axis] = space.Var("", n)
	}
	at := index.Dot(coordinates, v.Shape().Strides())
	for view := v; view != source; view = view.Arg(0) {
		at = throughStrides(&space, view, at)
	}
	offset, strides, ok := at.Affine(coordinates)
	if !ok {
		return nil
	}
	weight := source.Attrs().Weight
	widened := target.Software && weight.Encoding != graph.Float32 && 4*v.Size() <= target.BufferBytes
	return &Packing{weight, v.Shape(), strides, offset, widened}
}

// PackingKey is equal for packings that hold the same numbers.
type PackingKey struct {
	weight *graph.Weight
	order  string
}

// Key identifies the packing, so that plans can share its buffer.
func (p *Packing) Key() PackingKey {
	return PackingKey{p.weight, fmt.Sprint(p.shape, p.strides, p.offset, p.widened)}
}

// Encoding says how the numbers lie in the buffer.
func (p *Packing) Encoding() graph.Encoding {
	if p.widened {
		return graph.Float32
	}
	return p.weight.Encoding
}

// A Packer reads weights through buffers that it reuses, so that a whole model needs no more
// memory than its largest reordered tensor. The zero Packer is ready to use.
type Packer struct{ source, chunk []byte }

// chunkBytes is how much of a weight is handed on at a time.
const chunkBytes = 1 << 20

// Stream passes the weight's bytes to write in order, in chunks whose size is a multiple of four.
// A chunk is valid only during the call.
func (k *Packer) Stream(p *Packing, write func(offset int, chunk []byte) error) error {
	width, size := p.Encoding().Bytes(), p.shape.Size()
	inOrder := !p.widened && slices.Equal(p.strides, p.rowMajorStrides())
	if !inOrder {
		k.source = resized(k.source, p.weight.Encoding.Bytes()*p.weight.Shape.Size())
		if err := p.weight.ReadAt(k.source, 0); err != nil {
			return err
		}
	}
	position, at := make([]int, len(p.shape)), p.offset
	for start := 0; start < size; start += chunkBytes / width {
		bytes := width * min(chunkBytes/width, size-start)
		k.chunk = resized(k.chunk, ceilDiv(bytes, 4)*4)
		if inOrder {
			if err := p.weight.ReadAt(k.chunk[:bytes], p.offset+start); err != nil {
				return err
			}
		} else {
			for i := 0; i < bytes; i += width {
				p.transfer(k.chunk[i:], k.source, at)
				at = p.advance(position, at)
			}
		}
		if err := write(start*width, k.chunk); err != nil {
			return err
		}
	}
	return nil
}

// transfer writes the weight's number at an offset to the start of a chunk.
func (p *Packing) transfer(chunk, weight []byte, offset int) {
	switch order := binary.LittleEndian; {
	case p.weight.Encoding == graph.Float32:
		order.PutUint32(chunk, order.Uint32(weight[4*offset:]))
	case p.widened:
		order.PutUint32(chunk, math.Float32bits(float32(p.weight.Encoding.Decode(uint64(order.Uint16(weight[2*offset:]))))))
	default:
		order.PutUint16(chunk, order.Uint16(weight[2*offset:]))
	}
}

// rowMajorStrides has a zero for each axis of size 1, as p.strides has.
func (p *Packing) rowMajorStrides() []int {
	strides := p.shape.Strides()
	for axis, n := range p.shape {
		strides[axis] *= oneIf(n > 1)
	}
	return strides
}

// advance moves a position on by one, and returns its new offset in the weight.
func (p *Packing) advance(position []int, offset int) int {
	for axis := len(position) - 1; axis >= 0; axis-- {
		if position[axis]++; position[axis] < p.shape[axis] {
			return offset + p.strides[axis]
		}
		position[axis], offset = 0, offset-(p.shape[axis]-1)*p.strides[axis]
	}
	return offset
}

func resized(buffer []byte, n int) []byte { return slices.Grow(buffer[:0], n)[:n] }
