package fmps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The limits of a run.
const (
	MaxSteps    = 10_000
	MaxCount    = 10_000
	MaxStrength = 1e6
)

// Options describes a run. A nil pointer asks for the default.
type Options struct {
	// Conditions add up. With none, the model is sampled plainly, with Euler steps.
	Conditions []Condition `json:"-"`
	// Method is one of [Methods]. The default is "fmps".
	Method string `json:"method"`
	// Steps and Strength have a default for each method.
	Steps    *int     `json:"steps"`
	Strength *float64 `json:"strength"`
	// Seed chooses the noise. The same seed, options and GPU give the same samples.
	Seed uint64 `json:"seed"`
	// Count is the number of samples. The default is 1.
	Count *int `json:"count"`
	// Label is a class, by name or by number, for a model that has [Labels].
	Label Label `json:"label"`
	// Noise is the standard deviation of the noise in the conditions' measurements, where black to
	// white is 1. By default [Denoise] estimates it, and other conditions assume none.
	Noise *float64 `json:"noise"`
	// OnStep is called after each step, on the goroutine that called [Model.Sample].
	OnStep func(Progress) `json:"-"`
}

// Progress describes a step that has just finished.
type Progress struct {
	// Step counts from 1 to Steps over the whole run, also where samples are made in turn.
	Step, Steps int
	// Previews are the current guesses at the samples being made, which start at index First.
	Previews []Sample
	First    int
}

// Methods lists the names that [Options.Method] takes.
func Methods() []string { return slices.Sorted(maps.Keys(methods)) }

// settings are checked options, with the defaults filled in.
type settings struct {
	method
	count int
}

func (o Options) settings() (settings, error) {
	m, known := methods[cmp.Or(o.Method, "fmps")]
	if !known {
		return settings{}, fmt.Errorf("unknown method %q; choose from %s", o.Method, strings.Join(Methods(), ", "))
	}
	if len(o.Conditions) == 0 {
		m.step = eulerStep
	}
	s := settings{m, 1}
	return s, cmp.Or(
		choose("steps", &s.steps, o.Steps, 1, MaxSteps),
		choose("strength", &s.strength, o.Strength, 0, MaxStrength),
		choose("count", &s.count, o.Count, 1, MaxCount),
		choose("noise", new(float64), o.Noise, 0, 1),
	)
}

// choose replaces a default by the user's choice, if there is one and it is in range.
func choose[T int | float64](name string, setting, choice *T, low, high T) error {
	if choice == nil {
		return nil
	}
	*setting = *choice
	return inRange(name, *choice, low, high)
}

func inRange[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high { // NaN fails both.
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, but is %v", name, low, high, value)
}
