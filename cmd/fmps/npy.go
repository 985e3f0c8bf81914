package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/graph"
)

// numericType matches NumPy's codes for floats, complex numbers, integers and booleans.
var numericType = regexp.MustCompile(`^'?[<>|=]?[fciub]\d+'?$`)

func isArray(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npy") }

// readArray reads a .npy file for a model with so many channels. Integers must lie in the range,
// if one is given: others are most likely levels from 0 to 255 that nobody scaled.
func readArray(name string, channels int, valueRange []float64) (*fmps.Array, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	x, whole, err := decodeArray(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if x, err = channelsFirst(x, channels); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	values, err := eval.Run(x, nil)
	if err != nil {
		return nil, err
	}
	if low, high := slices.Min(values), slices.Max(values); whole && valueRange != nil && (low < valueRange[0] || high > valueRange[1]) {
		return nil, fmt.Errorf("%s holds integers from %v to %v, but the model's range is %v; scale them to that, as floats", name, low, high, valueRange)
	}
	return &fmps.Array{Shape: [3]int(x.Shape()), Values: eval.Convert[float32](values)}, nil
}

// decodeArray gives complex numbers a first axis for their two parts.
func decodeArray(data []byte) (x graph.Value, whole bool, err error) {
	defer graph.Catch(&err)
	reader, err := npy.NewReader(bytes.NewReader(data))
	if err != nil {
		return x, false, err
	}
	header := reader.Header.Descr
	shape := slices.Clone(header.Shape)
	if !numericType.MatchString(header.Type) {
		return x, false, fmt.Errorf("its type, %s, is not a number", header.Type)
	}
	size, incomplete := graph.Shape(shape).Size(), errors.New("the array is empty or cut short")
	if size <= 0 || size > len(data) {
		return x, false, incomplete
	}
	var array npy.Array
	if err := reader.Read(&array); err != nil {
		return x, false, fmt.Errorf("the array is cut short or damaged: %w", err)
	}
	numbers, parts, whole := flatten(reflect.ValueOf(array.Data()))
	if len(numbers) != size*parts {
		return x, false, incomplete
	}

	order := []int{len(shape)} // The parts come last in the file.
	for axis := range shape {
		order = append(order, axis)
	}
	if header.Fortran {
		slices.Reverse(shape)
		slices.Reverse(order[1:])
	}
	return graph.Const(numbers, append(shape, parts)...).Transpose(order...), whole, nil
}

func flatten(list reflect.Value) (numbers []float64, parts int, whole bool) {
	parts = 1
	for i := 0; list.Kind() == reflect.Slice && i < list.Len(); i++ {
		element := list.Index(i)
		if half, ok := reflect.TypeAssert[float16.Num](element); ok {
			element = reflect.ValueOf(half.Float32())
		}
		switch {
		case element.CanComplex():
			numbers, parts = append(numbers, real(element.Complex()), imag(element.Complex())), 2
		case element.Kind() == reflect.Bool:
			numbers = append(numbers, map[bool]float64{true: 1}[element.Bool()])
		default:
			numbers, whole = append(numbers, element.Convert(reflect.TypeFor[float64]()).Float()), !element.CanFloat()
		}
	}
	return numbers, parts, whole
}

// channelsFirst accepts (rows, columns), (channels, rows, columns) and (rows, columns, channels),
// each also as a batch of one.
func channelsFirst(x graph.Value, channels int) (graph.Value, error) {
	for x.Rank() > 3 && slices.Contains(x.Shape()[:2], 1) {
		x = x.Reshape(x.Shape().Replace(slices.Index(x.Shape(), 1))...)
	}
	switch {
	case x.Rank() != 3:
		return x, fmt.Errorf("shape %v is not one picture of [channels, rows, columns]", x.Shape())
	case x.Dim(0) == channels:
		return x, nil
	case x.Dim(2) == channels || x.Dim(2) < x.Dim(0):
		return x.Transpose(2, 0, 1), nil
	default:
		return x, nil
	}
}

// writeArray writes float32 of shape (channels, rows, columns).
func writeArray(name string, a *fmps.Array) error {
	nested := reflect.TypeFor[float32]()
	for _, n := range slices.Backward(a.Shape[:]) {
		nested = reflect.ArrayOf(n, nested)
	}
	shaped := reflect.NewAt(nested, reflect.ValueOf(a.Values).UnsafePointer()) // npy takes the shape from the type.
	return writeWhole(name, func(file *bytes.Buffer) error { return npy.Write(file, shaped.Elem().Interface()) })
}
