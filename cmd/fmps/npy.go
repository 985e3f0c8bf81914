package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/npy"
	"github.com/fmps/fmps/internal/scoring"
	"github.com/fmps/fmps/pkg/fmps"
	"github.com/fmps/fmps/pkg/graph"
)

func isArray(name string) bool { return strings.EqualFold(filepath.Ext(name), ".npy") }

// readNPY refuses integers outside the range, if one is given: they are most likely levels from 0 to 255 that nobody scaled.
func readNPY(name string, valueRange []float64) (npy.Array, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return npy.Array{}, err
	}
	stored, err := npy.Decode(data)
	if err != nil {
		return stored, fmt.Errorf("%s: %w", name, err)
	}
	low, high := float64(slices.Min(stored.Values)), float64(slices.Max(stored.Values))
	if stored.Whole && valueRange != nil && (low < valueRange[0] || high > valueRange[1]) {
		return stored, fmt.Errorf("%s holds integers from %v to %v, but the model's range is %v; scale them to that, as floats", name, low, high, valueRange)
	}
	return stored, nil
}

// readArray reads a .npy file for a model with so many channels.
// It accepts (rows, columns), (channels, rows, columns) and (rows, columns, channels), each also as a batch of one.
func readArray(name string, channels int, valueRange []float64) (*fmps.Array, error) {
	stored, err := readNPY(name, valueRange)
	if err != nil {
		return nil, err
	}
	shape := graph.Shape(stored.Shape)
	for len(shape) > 3 && slices.Contains(shape[:2], 1) {
		shape = shape.Replace(slices.Index(shape, 1))
	}
	if len(shape) != 3 {
		return nil, fmt.Errorf("%s: shape %v is not one picture of [channels, rows, columns]", name, shape)
	}
	array := fmps.NewArray(stored.Values, shape...)
	if shape[0] != channels && (shape[2] == channels || shape[2] < shape[0]) {
		return scoring.Apply(array, func(x graph.Value) graph.Value { return x.Transpose(0, 3, 1, 2) })
	}
	return array, nil
}

func writeArray(name string, a *fmps.Array) error {
	return writeWhole(name, func(file *bytes.Buffer) error { return npy.Write(file, a.Values, a.Shape) })
}
