package graph

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/x448/float16"
)

// Encoding is a type of little-endian float in a file.
type Encoding int

// The encodings of a [Weight].
const (
	Float32 Encoding = iota
	Float16
	BFloat16
)

// Bytes returns the size of one number.
func (e Encoding) Bytes() int {
	if e == Float32 {
		return 4
	}
	return 2
}

// Decode returns the number that has these bits.
func (e Encoding) Decode(bits uint64) float64 {
	switch e {
	case Float16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case BFloat16:
		return Float32.Decode(bits << 16)
	default:
		return float64(math.Float32frombits(uint32(bits)))
	}
}

// Encode returns the bytes of numbers, each rounded to the nearest.
func (e Encoding) Encode(numbers []float32) (data []byte) {
	for _, x := range numbers {
		switch bits := math.Float32bits(x); e {
		case Float16:
			data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(x).Bits())
		case BFloat16:
			data = binary.LittleEndian.AppendUint16(data, uint16((bits+0x7fff+bits>>16&1)>>16))
		default:
			data = binary.LittleEndian.AppendUint32(data, bits)
		}
	}
	return data
}

// Weight refers to numbers in a file, so that a model need not sit in memory.
type Weight struct {
	File     io.ReaderAt
	Offset   int64
	Shape    Shape
	Encoding Encoding
}

// Value returns the weight as a tensor.
func (w *Weight) Value() Value { return newValue(OpWeight, w.Shape, Attrs{Weight: w}) }

// ReadAt fills a buffer with the bytes of the numbers from the first one on.
func (w *Weight) ReadAt(buffer []byte, first int) error {
	if n, err := w.File.ReadAt(buffer, w.Offset+int64(first*w.Encoding.Bytes())); n < len(buffer) {
		return fmt.Errorf("reading a weight of shape %v: %w", w.Shape, err)
	}
	return nil
}

// Read loads all the weight's numbers.
func (w *Weight) Read() ([]float64, error) {
	data, width := make([]float64, w.Shape.Size()), w.Encoding.Bytes()
	raw := make([]byte, len(data)*width+2) // The spare bytes let the last number be read as a word.
	if err := w.ReadAt(raw[:len(data)*width], 0); err != nil {
		return nil, err
	}
	for i := range data {
		data[i] = w.Encoding.Decode(uint64(binary.LittleEndian.Uint32(raw[i*width:])))
	}
	return data, nil
}
