package onnx

import (
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// A call is a node with its inputs: what an operator sees. Like package graph, its methods panic
// on a bad node, so that an operator reads as its formula. Apply returns the panic as an error.
type call struct {
	*node
	*ledger
	opset int
	known interp.Inputs
	args  []Tensor
}

// has reports whether an optional input is there. Exporters also leave one out by making it empty.
func (c call) has(i int) bool {
	return i < len(c.args) && c.args[i].Value != graph.Value{} && c.args[i].Size() > 0
}

func (c call) in(i int) graph.Value { return c.tensor(i).Value }

func (c call) tensor(i int) Tensor {
	if i >= len(c.args) || c.args[i].Value == (graph.Value{}) {
		graph.Refuse("input %d is missing", i)
	}
	return c.args[i]
}

// all returns the inputs of an operator that takes any number, but at least one.
func (c call) all() []graph.Value {
	values := []graph.Value{c.in(0)}
	for i := 1; i < len(c.args); i++ {
		values = append(values, c.in(i))
	}
	return values
}

// number returns an input that must be one number, known before the model runs.
func (c call) number(i int, fallback float64) float64 {
	if numbers := c.floatsIn(i); len(numbers) > 0 {
		return numbers[0]
	}
	return fallback
}

// out returns results with the element type of the first input.
func (c call) out(values ...graph.Value) []Tensor {
	results := make([]Tensor, len(values))
	for i, v := range values {
		results[i] = Tensor{v, c.tensor(0).Element}
	}
	return results
}

// floatsIn returns the numbers of an input that must be known before the model runs.
func (c call) floatsIn(i int) []float64 {
	if !c.has(i) {
		return nil
	}
	checkCount("numbers in a list", c.in(i).Size(), longestList)
	return c.constant(c.in(i), i)
}

// constant returns the numbers of a value that is computed from input i.
func (c call) constant(v graph.Value, i int) []float64 {
	data, err := c.evaluate(v, c.known)
	if err != nil {
		graph.Refuse("%w: input %d must be a constant, but %w", ErrUnsupported, i, err)
	}
	return data
}

func (c call) intsIn(i int) []int { return toInts(c.floatsIn(i)) }

// intsOf returns a list that older opsets give as an attribute, and newer ones as the second input.
func (c call) intsOf(name string) []int {
	if a, ok := c.attributes[name]; ok {
		return toInts(a.numbers)
	}
	return c.intsIn(1)
}

// toInt saturates, since exporters write the largest int64 for "up to the end".
func toInt(x float64) int { return int(min(max(x, -1<<31), 1<<31)) }

func toInts(numbers []float64) []int {
	ints := make([]int, len(numbers))
	for i, x := range numbers {
		ints[i] = toInt(x)
	}
	return ints
}

func (c call) float(name string, fallback float64) float64 {
	if numbers := c.attributes[name].numbers; len(numbers) > 0 {
		return numbers[0]
	}
	return fallback
}

func (c call) int(name string, fallback int) int {
	return toInt(c.float(name, float64(fallback)))
}

// ints returns an attribute, which must be as long as its fallback.
func (c call) ints(name string, fallback ...int) []int {
	a, ok := c.attributes[name]
	if !ok {
		return fallback
	}
	if len(a.numbers) != len(fallback) {
		graph.Refuse("%s has %d numbers but needs %d", name, len(a.numbers), len(fallback))
	}
	return toInts(a.numbers)
}

func (c call) flag(name string) bool { return c.int(name, 0) != 0 }

func (c call) text(name, fallback string) string {
	if a, ok := c.attributes[name]; ok {
		return a.text
	}
	return fallback
}
