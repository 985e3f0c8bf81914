package onnx

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/x448/float16"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fmps/fmps/pkg/graph"
)

// Saving says how to save a model.
type Saving struct {
	// Location is the name of the file of the weights, which is to lie beside the model's.
	Location string
	// Halve stores float32 kernels and matrices as float16. A Cast restores their type, so that any ONNX runtime can still
	// run the file.
	Halve bool
	// Replaced has new numbers for some of the [Model.Parameters]. Each keeps its type.
	Replaced map[string][]float32
}

// Save returns the model's file again, with its large weights written to data.
func (m *Model) Save(data io.Writer, how Saving) ([]byte, error) {
	s := saver{Model: m, decoder: &decoder{file: m.source.file, size: m.source.size}, data: data, Saving: how}
	if how.Halve {
		s.halvable = m.multipliedOnly()
	}
	var file []byte
	for f := range s.fields(extent{0, s.size}) {
		if f.tag == 7 {
			file = appendBytes(file, 7, s.saveGraph(f.contents))
		} else {
			file = s.appendField(file, f)
		}
	}
	return file, s.err
}

type saver struct {
	*Model
	*decoder
	data io.Writer
	Saving
	written  int
	halvable map[string]bool
}

// multipliedOnly returns the tensors that only convolutions and matrix products read, perhaps
// through a transpose. Those bear rounding, which a table of angles, say, does not.
func (m *Model) multipliedOnly() map[string]bool {
	only := map[string]bool{}
	for _, n := range slices.Backward(m.nodes) {
		multiplies := slices.Contains([]string{"Conv", "ConvTranspose", "MatMul", "Gemm"}, n.op) ||
			(n.op == "Transpose" && len(n.outputs) == 1 && only[n.outputs[0]])
		for _, name := range n.inputs {
			soFar, seen := only[name]
			only[name] = multiplies && (soFar || !seen)
		}
	}
	return only
}

func (s *saver) saveGraph(message extent) []byte {
	var casts, rest []byte // A node must come after those that it reads.
	for f := range s.fields(message) {
		switch f.tag {
		case 1: // A node's doc_string and metadata hold stack traces, which name the user's folders.
			var node []byte
			for part := range s.fields(f.contents) {
				if part.tag != 6 && part.tag != 9 {
					node = s.appendField(node, part)
				}
			}
			rest = appendBytes(rest, 1, node)
		case 10, 13, 16: // So may the graph's doc_string, value_info and metadata.
		case 5:
			initializer, cast := s.saveTensor(f.contents)
			rest, casts = appendBytes(rest, 5, initializer), append(casts, cast...)
		case 11: // Old exporters also list initializers as inputs, which a Cast's result may not be.
			name, _ := s.child(f.contents, 1)
			if _, filled := s.initializers[s.text(name)]; !filled {
				rest = s.appendField(rest, f)
			}
		default:
			rest = s.appendField(rest, f)
		}
	}
	return append(casts, rest...)
}

// saveTensor returns an initializer, and the node that widens it if it was halved.
func (s *saver) saveTensor(message extent) (initializer, cast []byte) {
	t := describeTensor(s.decoder, message)
	numbers, replaced := s.Replaced[t.name]
	if !replaced && len(t.external) == 0 && s.initializers[t.name].Op() != graph.OpWeight {
		return s.peek(message), nil
	}
	raw, err := t.read(s.decoder, s.files)
	if err != nil {
		s.fail(err)
	}
	if replaced {
		raw = encodings[t.element].Encode(numbers)
	}
	for _, n := range t.shape {
		initializer = appendNumber(initializer, 1, n)
	}
	name := t.name
	var halved []byte
	if s.halvable[name] && t.element == Float32 && len(t.shape) > 1 && t.shape.Size() > largestEager {
		halved = toFloat16(raw)
	}
	if halved != nil {
		const intType = 2 // AttributeProto.INT
		to := appendNumber(appendNumber(appendBytes(nil, 1, "to"), 3, int(Float32)), 20, intType)
		cast = appendBytes(appendBytes(appendBytes(appendBytes(nil, 1, name+".f16"), 2, name), 4, "Cast"), 5, to)
		cast, raw, name, t.element = appendBytes(nil, 1, cast), halved, name+".f16", Float16
	}
	initializer = appendBytes(appendNumber(initializer, 2, int(t.element)), 8, name)
	for _, entry := range [][2]string{
		{"location", s.Location}, {"offset", strconv.Itoa(s.written)}, {"length", strconv.Itoa(len(raw))},
	} {
		initializer = appendBytes(initializer, 13, appendBytes(appendBytes(nil, 1, entry[0]), 2, entry[1]))
	}
	if _, err := s.data.Write(raw); err != nil {
		s.fail(err)
	}
	s.written += len(raw)
	const external = 1 // TensorProto.EXTERNAL
	return appendNumber(initializer, 14, external), cast
}

// toFloat16 returns nil if a number would overflow.
func toFloat16(raw []byte) []byte {
	halved := make([]byte, 0, len(raw)/2)
	for word := range slices.Chunk(raw, 4) {
		x := float16.Fromfloat32(math.Float32frombits(binary.LittleEndian.Uint32(word)))
		if !x.IsFinite() {
			return nil
		}
		halved = binary.LittleEndian.AppendUint16(halved, x.Bits())
	}
	return halved
}

func (d *decoder) appendField(message []byte, f field) []byte {
	return append(message, d.peek(f.whole)...)
}

func appendNumber(message []byte, tag protowire.Number, n int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, tag, protowire.VarintType), uint64(n))
}

func appendBytes[T string | []byte](message []byte, tag protowire.Number, contents T) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, tag, protowire.BytesType), []byte(contents))
}
