package onnx

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fmps/fmps/pkg/graph"
)

// Tensor is a value in an ONNX graph. Whatever its element type, it is computed in floats.
type Tensor struct {
	graph.Value
	Element Element
}

// largestEager is the size of the largest tensor of floats that is read with the file's structure.
const largestEager = 1 << 10

// ReadTensor reads a file that holds one tensor, as those of ONNX's test cases do.
func ReadTensor(fsys fs.FS, name string) (Tensor, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return Tensor{}, err
	}
	d := &decoder{file: bytes.NewReader(data), size: int64(len(data))}
	_, tensor := parseTensor(d, extent{0, d.size}, nil)
	if d.err != nil {
		return Tensor{}, fmt.Errorf("%s: %w", name, d.err)
	}
	return tensor, nil
}

// tensorProto is a tensor as the file describes it. Its numbers are in listed, or else in raw.
type tensorProto struct {
	name     string
	shape    graph.Shape
	element  Element
	listed   []uint64
	raw      extent
	external map[string]string
}

func describeTensor(d *decoder, message extent) tensorProto {
	t := tensorProto{external: map[string]string{}}
	for f := range d.fields(message) {
		switch f.tag {
		case 1:
			for _, n := range d.numbers(f, protowire.VarintType) {
				t.shape = append(t.shape, int(n))
			}
		case 2:
			t.element = Element(f.number)
		case 4:
			if f.kind == protowire.BytesType && t.raw.size == 0 { // Packed floats lie just as raw ones do.
				t.raw = f.contents
			} else {
				t.listed = append(t.listed, d.numbers(f, protowire.Fixed32Type)...)
			}
		case 5, 7:
			t.listed = append(t.listed, d.numbers(f, protowire.VarintType)...)
		case 10:
			t.listed = append(t.listed, d.numbers(f, protowire.Fixed64Type)...)
		case 8:
			t.name = d.text(f)
		case 9:
			t.raw = f.contents
		case 13:
			key, _ := d.child(f.contents, 1)
			value, _ := d.child(f.contents, 2)
			t.external[d.text(key)] = d.text(value)
		}
	}
	return t
}

func parseTensor(d *decoder, message extent, files *folder) (string, Tensor) {
	t := describeTensor(d, message)
	if d.err != nil {
		return "", Tensor{}
	}
	tensor, err := t.load(d, files)
	if err != nil {
		d.fail(fmt.Errorf("tensor %q: %w", t.name, err))
	}
	return t.name, tensor
}

func (t tensorProto) load(own *decoder, files *folder) (_ Tensor, err error) {
	defer graph.Catch(&err)
	element, ok := elementTypes[t.element]
	if !ok {
		return Tensor{}, t.element.unsupported()
	}
	if err := overLimit("axes", len(t.shape), highestRank); err != nil {
		return Tensor{}, err
	}
	t.shape.Check()
	size := t.shape.Size()
	own.weightBytes += int64(size * element.bytes)
	if own.weightBytes > mostWeightBytes {
		return Tensor{}, fmt.Errorf("the weights up to here are over the limit of %d GiB", mostWeightBytes>>30)
	}
	d, raw, err := t.locate(own, files)
	if err != nil {
		return Tensor{}, err
	}
	if len(t.listed) == 0 {
		if raw.size != int64(size*element.bytes) {
			return Tensor{}, fmt.Errorf("shape %v does not match its %d bytes", t.shape, raw.size)
		}
		if encoding, ok := encodings[t.element]; ok && size > largestEager {
			weight := &graph.Weight{File: d.file, Offset: raw.offset, Shape: t.shape, Encoding: encoding}
			return Tensor{weight.Value(), t.element}, nil
		}
		if !own.hold(int64(size) * numberBytes) {
			return Tensor{}, own.err
		}
		for number := range slices.Chunk(d.peek(raw), element.bytes) {
			var word [8]byte
			copy(word[:], number)
			t.listed = append(t.listed, binary.LittleEndian.Uint64(word[:]))
		}
	}
	data := make([]float64, len(t.listed))
	for i, bits := range t.listed {
		data[i] = element.decode(bits)
	}
	return Tensor{graph.Const(data, t.shape...), t.element}, d.err
}

func (t tensorProto) read(d *decoder, files *folder) ([]byte, error) {
	d, raw, err := t.locate(d, files)
	if err != nil {
		return nil, err
	}
	data := make([]byte, raw.size)
	_, err = io.ReadFull(io.NewSectionReader(d.file, raw.offset, raw.size), data)
	return data, err
}

// locate finds the tensor's raw bytes, in its own file or in one beside it.
func (t tensorProto) locate(own *decoder, files *folder) (*decoder, extent, error) {
	if len(t.external) == 0 || files == nil {
		return own, t.raw, nil
	}
	size := int64(t.shape.Size() * elementTypes[t.element].bytes)
	location := path.Clean(t.external["location"])
	if !fs.ValidPath(location) || strings.ContainsAny(location, `\:`) {
		return nil, extent{}, fmt.Errorf("its data file %q lies outside the model's folder", location)
	}
	d, err := files.open(location)
	if err != nil {
		return nil, extent{}, fmt.Errorf("its numbers are in a separate file: %w", err)
	}
	var offset int64
	if text, given := t.external["offset"]; given {
		offset, err = strconv.ParseInt(text, 10, 64)
	}
	if err != nil || offset < 0 || size < 0 || offset > d.size-size {
		return nil, extent{}, fmt.Errorf("%s: %w", location, errDamaged)
	}
	return d, extent{offset, size}, nil
}
