package onnx

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fmps/fmps/pkg/graph"
)

type node struct {
	name, op        string
	inputs, outputs []string
	attributes      map[string]attribute
}

// An attribute is text, a tensor, or numbers. A single number is a list of one.
type attribute struct {
	text    string
	tensor  Tensor
	numbers []float64
}

func (n *node) String() string { return fmt.Sprintf("%s (node %q)", n.op, n.name) }

func parseNode(d *decoder, message extent, files *folder) *node {
	n := &node{attributes: map[string]attribute{}}
	var domain string
	for f := range d.fields(message) {
		switch f.tag {
		case 1:
			n.inputs = append(n.inputs, d.text(f))
		case 2:
			n.outputs = append(n.outputs, d.text(f))
		case 3:
			n.name = d.text(f)
		case 4:
			n.op = d.text(f)
		case 5:
			name, value := parseAttribute(d, f.contents, files)
			n.attributes[name] = value
		case 7:
			domain = d.text(f)
		}
		d.limit("inputs or outputs of one node", max(len(n.inputs), len(n.outputs)), longestList)
	}
	if !isStandard(domain) {
		n.op = domain + "." + n.op
	}
	if n.name == "" && len(n.outputs) > 0 {
		n.name = n.outputs[0]
	}
	return n
}

func parseAttribute(d *decoder, message extent, files *folder) (name string, a attribute) {
	for f := range d.fields(message) {
		switch f.tag {
		case 1:
			name = d.text(f)
		case 2, 7:
			for _, bits := range d.numbers(f, protowire.Fixed32Type) {
				a.numbers = append(a.numbers, graph.Float32.Decode(bits))
			}
		case 3, 8:
			for _, bits := range d.numbers(f, protowire.VarintType) {
				a.numbers = append(a.numbers, float64(int64(bits)))
			}
		case 4:
			a.text = d.text(f)
		case 5:
			_, a.tensor = parseTensor(d, f.contents, files)
		}
		d.limit("numbers in an attribute", len(a.numbers), longestList)
	}
	return name, a
}
