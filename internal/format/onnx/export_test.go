package onnx

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
)

// An Example is an operator, with a value for its attributes.
type Example struct {
	Name       string
	Attributes onnxtest.Attributes
}

// Operators returns each operator with no attribute, and then with all of them.
func Operators() (examples []Example) {
	lists := map[string][]int{
		"kernel_shape": {2, 2}, "strides": {1, 1}, "dilations": {1, 1}, "pads": {1, 0, 0, 1}, "output_padding": {0, 0},
		"output_shape": {3, 3}, "perm": {3, 2, 1, 0},
	}
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		attributes := onnxtest.Attributes{}
		for entry := range strings.FieldsSeq(operators[name].attributes) {
			attribute, values, _ := strings.Cut(entry, "=")
			last := values[strings.LastIndex(values, "|")+1:]
			switch number, err := strconv.Atoi(last); {
			case lists[attribute] != nil:
				attributes[attribute] = lists[attribute]
			case attribute == "equation":
				attributes[attribute] = "...ab,...bb->...a"
			case err == nil || last == "":
				attributes[attribute] = max(number, 1)
			default:
				attributes[attribute] = last
			}
		}
		examples = append(examples, Example{name, nil})
		if len(attributes) > 0 {
			examples = append(examples, Example{name, attributes})
		}
	}
	return examples
}
