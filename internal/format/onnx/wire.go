package onnx

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

var errDamaged = errors.New("the file is cut short or damaged")

// A decoder reads protobuf fields straight from a file, and skips over their contents until asked.
// So the weights are never read. Its first error sticks, and ends every loop over fields.
type decoder struct {
	file   io.ReaderAt
	size   int64
	window []byte // the bytes read last, from start on
	start  int64
	err    error

	held, weightBytes int64 // so far, in the host's memory and in all files
}

// An extent is a stretch of the file.
type extent struct{ offset, size int64 }

// A field has either a number, or contents in the file.
type field struct {
	tag      protowire.Number
	kind     protowire.Type
	number   uint64
	contents extent
	whole    extent // with its tag
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// peek returns bytes that are valid until the next call.
func (d *decoder) peek(e extent) []byte {
	if e.offset < d.start || e.offset+e.size > d.start+int64(len(d.window)) {
		d.start, d.window = e.offset, make([]byte, max(e.size, min(1<<14, d.size-e.offset)))
		if n, err := d.file.ReadAt(d.window, d.start); n < len(d.window) {
			d.fail(fmt.Errorf("reading the file: %w", err))
		}
	}
	return d.window[e.offset-d.start:][:e.size]
}

func (d *decoder) fields(message extent) iter.Seq[field] {
	return func(yield func(field) bool) {
		for message.size > 0 && d.hold(fieldBytes) {
			const longestHeader = 20
			f, n := parseField(d.peek(extent{message.offset, min(longestHeader, message.size)}))
			if n < 0 || (f.kind == protowire.BytesType && f.number > uint64(message.size)-uint64(n)) {
				d.fail(errDamaged)
				return
			}
			f.contents.offset = message.offset + int64(n)
			if f.kind == protowire.BytesType {
				f.contents.size, f.number = int64(f.number), 0
			}
			length := int64(n) + f.contents.size
			f.whole = extent{message.offset, length}
			message = extent{message.offset + length, message.size - length}
			if !yield(f) {
				return
			}
		}
	}
}

// parseField reads a tag and the number or length after it. It returns their size, or less than 0.
func parseField(b []byte) (f field, n int) {
	if f.tag, f.kind, n = protowire.ConsumeTag(b); n < 0 {
		return f, n
	}
	kind := f.kind
	if kind == protowire.BytesType {
		kind = protowire.VarintType
	}
	var m int
	if f.number, m = parseNumber(b[n:], kind); m < 0 {
		return f, m
	}
	return f, n + m
}

func parseNumber(b []byte, kind protowire.Type) (number uint64, n int) {
	switch kind {
	case protowire.VarintType:
		return protowire.ConsumeVarint(b)
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(b)
	case protowire.Fixed32Type:
		bits, n := protowire.ConsumeFixed32(b)
		return uint64(bits), n
	default:
		return 0, -1
	}
}

// take is peek, for bytes that the host will hold at a cost for each. It returns none if there is no room.
func (d *decoder) take(e extent, cost int64) []byte {
	if !d.hold(e.size * cost) {
		return nil
	}
	return d.peek(e)
}

func (d *decoder) text(f field) string { return string(d.take(f.contents, 1)) }

// shortest is the fewest bytes that a number of each kind takes.
var shortest = map[protowire.Type]int64{protowire.VarintType: 1, protowire.Fixed32Type: 4, protowire.Fixed64Type: 8}

// numbers reads one occurrence of a repeated field, packed or not.
func (d *decoder) numbers(f field, kind protowire.Type) []uint64 {
	if f.kind != protowire.BytesType {
		return []uint64{f.number}
	}
	var numbers []uint64
	for packed := d.take(f.contents, numberBytes/shortest[kind]); len(packed) > 0; {
		number, n := parseNumber(packed, kind)
		if n < 0 {
			d.fail(errDamaged)
			break
		}
		numbers, packed = append(numbers, number), packed[n:]
	}
	return numbers
}

// child returns a message's first field with this tag, if it has one.
func (d *decoder) child(message extent, tag protowire.Number) (field, bool) {
	for f := range d.fields(message) {
		if f.tag == tag {
			return f, true
		}
	}
	return field{}, false
}
