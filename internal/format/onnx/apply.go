package onnx

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// Apply returns the model's outputs as expressions of the given inputs.
// An input that sets a shape must be a constant, or have its numbers in known.
func (m *Model) Apply(known interp.Inputs, inputs ...graph.Value) ([]graph.Value, error) {
	if len(inputs) != len(m.Inputs) {
		return nil, fmt.Errorf("the network takes %d inputs but got %d", len(m.Inputs), len(inputs))
	}
	values, costs := maps.Clone(m.initializers), newLedger(inputs)
	for i, port := range m.Inputs {
		if !port.Accepts(inputs[i].Shape()) {
			return nil, fmt.Errorf("the network's input %q has shape %v but got %v", port.Name, port.Shape, inputs[i].Shape())
		}
		values[port.Name] = Tensor{inputs[i], port.Element}
	}
	for _, n := range m.nodes {
		if err := (call{node: n, opset: m.opset, known: known, ledger: costs}).run(values); err != nil {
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
			values[name] = c.fold(results[i])
			c.count(values[name].Value)
		}
	}
	return nil
}

// largestFolded is the size of the largest result that is worked out while importing.
const largestFolded = 1 << 12

// fold works out a small result of constants at once. Shape arithmetic thus stays exact and cheap,
// and is rounded to float32 wherever the exporter's runtime would round it.
func (c call) fold(result Tensor) Tensor {
	varies := func(arg Tensor) bool {
		return arg.Value != graph.Value{} && (arg.Op() != graph.OpConst || arg.Size() > largestFolded)
	}
	if result.Op().Kind() == graph.Leaf || result.Size() > largestFolded || slices.ContainsFunc(c.args, varies) {
		return result
	}
	data, err := c.evaluate(result.Value, nil)
	if err != nil { // The GPU can still work it out.
		return result
	}
	if result.Element == Float32 {
		return Tensor{graph.Const(interp.Convert[float32](data), result.Shape()...), Float32}
	}
	return Tensor{graph.Const(data, result.Shape()...), result.Element}
}
