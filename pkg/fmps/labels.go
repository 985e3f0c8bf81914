package fmps

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fmps/fmps/pkg/graph"
)

// Labels describes the classes of a network whose third input is a class label.
type Labels struct {
	Count int `json:"count"`
	// Names, if given, has one for each class.
	Names []string `json:"names,omitempty"`
	// Default is the label to use when none is asked for, by name or number. Without one, each
	// sample gets a random class.
	Default Label `json:"default,omitempty"`
}

// Label is a class's name or number. In JSON it may be a string or a number.
type Label string

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Label) UnmarshalJSON(text []byte) error {
	if _, err := strconv.Atoi(string(text)); err == nil {
		*l = Label(text)
	} else if json.Unmarshal(text, (*string)(l)) != nil {
		return fmt.Errorf("a label must be a name or a whole number, but is %s", text)
	}
	return nil
}

// checkTables refuses more classes than the network has rows for, which would all read its last.
func (l *Labels) checkTables(output, label graph.Value) {
	for _, v := range graph.Sort(output) {
		if v.Op() != graph.OpGather || !slices.Contains(graph.Sort(v.Arg(1)), label) {
			continue
		}
		if rows := v.Arg(0).Dim(v.Attrs().Axis); rows < l.Count {
			graph.Refuse(`"labels" counts %d classes, but the network has only %d`, l.Count, rows)
		}
	}
}

func (l *Labels) validate() error {
	if l == nil {
		return nil
	}
	if len(l.Names) > 0 && len(l.Names) != l.Count {
		return fmt.Errorf(`"labels" has %d names for a "count" of %d`, len(l.Names), l.Count)
	}
	_, err := l.choose("", 0)
	return cmp.Or(inRange(`"count" of "labels"`, l.Count, 1, 1<<24), err)
}

// choose returns a function that gives the labels of a batch, for the samples from first on.
func (l *Labels) choose(label Label, seed uint64) (func(first, batch int) []float32, error) {
	if l == nil {
		if label != "" {
			return nil, errors.New("this model takes no label")
		}
		return func(int, int) []float32 { return nil }, nil
	}
	label = cmp.Or(label, l.Default)
	class := slices.IndexFunc(l.Names, func(name string) bool { return strings.EqualFold(name, string(label)) })
	if number, err := strconv.Atoi(string(label)); class < 0 && err == nil && number < l.Count {
		class = number
	}
	if class < 0 && label != "" {
		return nil, fmt.Errorf("unknown label %q; choose a number from 0 to %d%s", label, l.Count-1, l.examples())
	}
	return func(first, batch int) []float32 {
		if label != "" {
			return slices.Repeat([]float32{float32(class)}, batch)
		}
		labels := make([]float32, batch)
		for i := range labels {
			const labelDraw = -1 // apart from every draw of noise
			labels[i] = float32(seeded(seed).bits(first+i, labelDraw) % uint64(l.Count))
		}
		return labels
	}, nil
}

func (l *Labels) examples() string {
	if len(l.Names) == 0 {
		return ""
	}
	return ", or a name such as " + strings.Join(l.Names[:min(len(l.Names), 10)], ", ")
}
