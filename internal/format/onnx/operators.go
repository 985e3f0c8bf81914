package onnx

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An operator is the meaning of one kind of node.
type operator struct {
	// attributes lists the names that it understands. "name=a|b" also lists the values. A node with
	// any other is refused, which also catches the forms that old opsets had.
	attributes string
	build      func(c call) []Tensor
}

var operators = func() map[string]operator {
	all := map[string]operator{}
	for _, family := range []map[string]operator{
		mathOperators, activationOperators, reduceOperators, shapeOperators, indexOperators,
		productOperators, convOperators, poolOperators, normOperators, resizeOperators, attentionOperators,
	} {
		maps.Copy(all, family)
	}
	return all
}()

func (m *Model) checkSupport() error {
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
