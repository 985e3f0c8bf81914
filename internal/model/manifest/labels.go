package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/limit"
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

func (l *Labels) validate() error {
	if l == nil {
		return nil
	}
	if len(l.Names) > 0 && len(l.Names) != l.Count {
		return fmt.Errorf(`"labels" has %d names for a "count" of %d`, len(l.Names), l.Count)
	}
	_, err := l.Class("")
	return cmp.Or(limit.Check(`"count" of "labels"`, l.Count, 1, 1<<24), err)
}

// Class returns the number of a label's class, or for no label that of the default. It returns -1 if there is neither.
func (l *Labels) Class(label Label) (int, error) {
	if l == nil {
		if label != "" {
			return -1, errors.New("this model takes no label")
		}
		return -1, nil
	}
	label = cmp.Or(label, l.Default)
	if label == "" {
		return -1, nil
	}
	class := slices.IndexFunc(l.Names, func(name string) bool { return strings.EqualFold(name, string(label)) })
	if number, err := strconv.Atoi(string(label)); class < 0 && err == nil && number < l.Count {
		class = number
	}
	if class < 0 {
		return -1, fmt.Errorf("unknown label %q; choose a number from 0 to %d%s", label, l.Count-1, l.examples())
	}
	return class, nil
}

func (l *Labels) examples() string {
	if len(l.Names) == 0 {
		return ""
	}
	return ", or a name such as " + strings.Join(l.Names[:min(len(l.Names), 10)], ", ")
}
