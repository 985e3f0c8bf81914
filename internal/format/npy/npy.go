// Package npy reads and writes NumPy's array files.
//
// The wasm reads them too, and the Go library for them would make it a quarter larger.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

const (
	magic    = "\x93NUMPY"
	mostAxes = 32
)

// Array is a file's numbers, in row-major order.
type Array struct {
	// Shape starts with one more axis for the two parts of complex numbers.
	Shape  []int
	Values []float32
	Whole  bool // whether they were integers
}

var errIncomplete = errors.New("the array is empty or cut short")

// Decode reads an array of at most so many floats, complex numbers, integers or booleans.
func Decode(file []byte, most int) (Array, error) {
	h, data, err := parseHeader(file)
	if err != nil {
		return Array{}, err
	}
	parts := 1
	if h.kind == 'c' {
		h.kind, h.bytes, parts = 'f', h.bytes/2, 2
	}
	stored, size := slices.Concat(h.shape, []int{parts}), 1
	for _, n := range stored {
		if n < 1 || n > len(data)/h.bytes/size {
			return Array{}, errIncomplete
		}
		size *= n
	}
	if size > most || len(stored) > mostAxes {
		return Array{}, fmt.Errorf("it is over the limit of %d numbers and %d axes", most, mostAxes)
	}
	numbers := make([]float32, size)
	for i := range numbers {
		numbers[i] = float32(h.number(data[i*h.bytes:][:h.bytes]))
	}

	order := []int{len(h.shape)}
	for axis := range h.shape {
		order = append(order, axis)
	}
	if h.fortran {
		slices.Reverse(stored[:len(h.shape)])
		slices.Reverse(order[1:])
	}
	if h.fortran || parts > 1 {
		numbers = interp.Transposed(numbers, stored, order)
	}
	if parts > 1 {
		h.shape = slices.Insert(h.shape, 0, parts)
	}
	return Array{h.shape, numbers, h.kind == 'i' || h.kind == 'u'}, nil
}

type header struct {
	kind               byte
	bytes              int
	bigEndian, fortran bool
	shape              []int
}

var types = strings.Fields("f2 f4 f8 c8 c16 i1 i2 i4 i8 u1 u2 u4 u8 b1")

// parseHeader reads a line such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 8), }.
func parseHeader(file []byte) (h header, data []byte, err error) {
	_, dictionary, _ := bytes.Cut(file, []byte("{'"))
	line, data, ended := bytes.Cut(dictionary, []byte("\n"))
	if !bytes.HasPrefix(file, []byte(magic)) || !ended {
		return h, nil, errors.New("this is not a .npy array")
	}
	between := func(start, end string) string {
		_, rest, _ := strings.Cut(string(line), start)
		inner, _, _ := strings.Cut(rest, end)
		return inner
	}
	description := between("descr': ", ", '")
	code := strings.Trim(description, "'<>|=")
	if !slices.Contains(types, code) {
		return h, nil, fmt.Errorf("its type, %s, is not a number", description)
	}
	h = header{kind: code[0], bigEndian: strings.Contains(description, ">"), fortran: between("order': ", ",") == "True"}
	h.bytes, _ = strconv.Atoi(code[1:]) // All the types end in a number.
	for _, word := range strings.FieldsFunc(between("shape': (", ")"), func(r rune) bool { return r == ',' || r == ' ' }) {
		n, _ := strconv.Atoi(word) // Anything else counts as an empty axis.
		h.shape = append(h.shape, n)
	}
	return h, data, nil
}

func (h header) number(stored []byte) float64 {
	var word [8]byte
	if copy(word[:], stored); h.bigEndian {
		slices.Reverse(word[:h.bytes])
	}
	switch bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*h.bytes; {
	case h.kind == 'i':
		return float64(int64(bits) << spare >> spare)
	case h.kind != 'f':
		return float64(bits)
	case h.bytes == 2:
		return graph.Float16.Decode(bits)
	case h.bytes == 4:
		return graph.Float32.Decode(bits)
	default:
		return math.Float64frombits(bits)
	}
}

// Write writes float32 of shape (channels, rows, columns).
func Write(w io.Writer, values []float32, shape [3]int) error {
	const length = 128 - len(magic) - 4 // The numbers start at a multiple of 64 bytes.
	line := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, %d), }", shape[0], shape[1], shape[2])
	if _, err := fmt.Fprintf(w, "%s\x01\x00%c\x00%-*s\n", magic, length, length-1, line); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
