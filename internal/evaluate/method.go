package evaluate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/format/strictjson"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/fmps"
)

// These stand beside the samplers' names.
const (
	// Default is the model's own settings for the task.
	Default = "default"
	// Unguided samples with no condition, and is scored as if it had had one.
	Unguided = "unguided"
)

// A Method is one row of a comparison.
type Method struct {
	label    string
	settings fmps.Settings
}

// UnmarshalText reads a name with any settings of its own, such as dps:steps=20:strength=0.5.
func (m *Method) UnmarshalText(text []byte) error {
	words := strings.Split(strings.TrimSpace(string(text)), ":")
	if names := append(fmps.Methods(), Default, Unguided); !slices.Contains(names, words[0]) {
		return fmt.Errorf("unknown method %q; choose from %s", words[0], strings.Join(names, ", "))
	}
	numbers := map[string]float64{}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		number, err := strconv.ParseFloat(value, 64)
		if names := manifest.NumericSettings(); err != nil || !slices.Contains(names, key) {
			return fmt.Errorf("%q is not a setting such as strength=0.5; there are %s", word, strings.Join(names, ", "))
		}
		numbers[key] = number
	}
	*m = Method{label: strings.Join(words, ":"), settings: fmps.Settings{Method: words[0]}}
	object, err := json.Marshal(numbers)
	return cmp.Or(err, strictjson.Decode(object, &m.settings))
}

func (m Method) options(p problem) fmps.Options {
	settings, o := m.settings, p.options
	if settings.Method != Unguided {
		o.Conditions = []fmps.Condition{p.condition}
	}
	if settings.Method == Unguided || settings.Method == Default {
		settings.Method = ""
	}
	return o.With(settings)
}
