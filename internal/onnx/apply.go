package onnx

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/pkg/graph"
)

// oldestOpset is the first whose operators this package follows.
const oldestOpset = 11

// An operator is the meaning of one kind of node.
type operator struct {
	// attributes lists the names that it understands. "name=a|b" also lists the values.
	attributes string
	build      func(c call) []Tensor
}

var operators = func() map[string]operator {
	all := map[string]operator{}
	for _, family := range []map[string]operator{mathOperators, shapeOperators, layerOperators, resizeOperators} {
		maps.Copy(all, family)
	}
	return all
}()

// Operators returns the names of the supported operators, in order.
func Operators() []string { return slices.Sorted(maps.Keys(operators)) }

func (m *Model) checkSupport() error {
	if m.opset < oldestOpset {
		return fmt.Errorf("%w opset %d; export the model with opset %d or later", ErrUnsupported, m.opset, oldestOpset)
	}
	nodesOf := map[string][]string{}
	for _, n := range m.nodes {
		for _, lack := range n.lacks() {
			nodesOf[lack] = append(nodesOf[lack], n.name)
		}
	}
	var list []string
	for _, lack := range slices.Sorted(maps.Keys(nodesOf)) {
		if names := nodesOf[lack]; len(names) == 1 {
			list = append(list, fmt.Sprintf("%s (node %q)", lack, names[0]))
		} else {
			list = append(list, fmt.Sprintf("%s (node %q and %d more)", lack, names[0], len(names)-1))
		}
	}
	if len(list) > 0 {
		return fmt.Errorf("%w operators: %s", ErrUnsupported, strings.Join(list, ", "))
	}
	return nil
}

// lacks lists what the node needs and this package does not have.
func (n *node) lacks() []string {
	op, ok := operators[n.op]
	if !ok {
		return []string{n.op}
	}
	allowed := map[string]string{}
	for entry := range strings.FieldsSeq(op.attributes) {
		name, values, _ := strings.Cut(entry, "=")
		allowed[name] = values
	}
	var lacks []string
	for name, a := range n.attributes {
		value := a.text
		if len(a.numbers) == 1 {
			value = fmt.Sprint(a.numbers[0])
		}
		if values, known := allowed[name]; !known {
			lacks = append(lacks, fmt.Sprintf("%s with %s", n.op, name))
		} else if values != "" && !slices.Contains(strings.Split(values, "|"), value) {
			lacks = append(lacks, fmt.Sprintf("%s with %s=%s", n.op, name, value))
		}
	}
	return lacks
}

// Apply returns the model's outputs as expressions of the given inputs.
// An input that sets a shape must be a constant, or have its numbers in known.
func (m *Model) Apply(known eval.Inputs, inputs ...graph.Value) ([]graph.Value, error) {
	if len(inputs) != len(m.Inputs) {
		return nil, fmt.Errorf("the network takes %d inputs but got %d", len(m.Inputs), len(inputs))
	}
	values := maps.Clone(m.initializers)
	for i, port := range m.Inputs {
		if !port.Accepts(inputs[i].Shape()) {
			return nil, fmt.Errorf("the network's input %q has shape %v but got %v", port.Name, port.Shape, inputs[i].Shape())
		}
		values[port.Name] = Tensor{inputs[i], port.Whole}
	}
	for _, n := range m.nodes {
		if err := (call{node: n, opset: m.opset, known: known}).run(values); err != nil {
			return nil, fmt.Errorf("%v: %w", n, err)
		}
	}
	outputs := make([]graph.Value, len(m.Outputs))
	for i, port := range m.Outputs {
		output, ok := values[port.Name]
		if !ok {
			return nil, fmt.Errorf("nothing computes the output %q", port.Name)
		}
		outputs[i] = output.Value
	}
	return outputs, nil
}

func (c call) run(values map[string]Tensor) (err error) {
	defer graph.Catch(&err)
	for _, name := range c.inputs {
		value, ok := values[name]
		if !ok && name != "" {
			return fmt.Errorf("nothing before it computes its input %q", name)
		}
		c.args = append(c.args, value)
	}
	results := operators[c.op].build(c)
	for i, name := range c.outputs {
		switch {
		case name == "":
		case i >= len(results):
			return fmt.Errorf("%w output %d", ErrUnsupported, i)
		case results[i].Value == graph.Value{}:
			return errors.New("it has no value")
		default:
			values[name] = results[i]
		}
	}
	return nil
}
