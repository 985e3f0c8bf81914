package fmps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings say how to sample. A model folder may record them for each task, and [Options] may
// replace them. What neither gives is the method's own default. docs/method.md explains each.
type Settings struct {
	// Method is one of [Methods]. The default is "fmps-free" with a [Decoder], "fmps-guide" with a guide, and otherwise "fmps".
	Method   string   `json:"method,omitempty"`
	Steps    *int     `json:"steps,omitempty"`
	Strength *float64 `json:"strength,omitempty"`
	// Start, below 1, is the time at which to begin, from the measured picture with noise added.
	Start *float64 `json:"start,omitempty"`
	// Shift spends more of the steps at high noise if it is above 1, and fewer if it is below.
	Shift *float64 `json:"shift,omitempty"`
	// Texture goes from 0, for the smooth picture that is nearest on average, to 1, for invented detail.
	Texture *float64 `json:"texture,omitempty"`
}

const generateTask = "generate"

// plainTasks lists those that a model may have settings for, besides its guides.
func plainTasks() []string {
	return slices.Concat([]string{generateTask}, Restorations(), []string{solveTask})
}

// Methods lists the names that [Options.Method] takes.
func Methods() []string { return slices.Sorted(maps.Keys(methods)) }

// A sampler is a method with all its settings decided.
type sampler struct {
	method
	name                            string
	steps                           int
	strength, start, shift, texture float64
}

func (s sampler) settings() Settings {
	return Settings{Method: s.name, Steps: &s.steps, Strength: &s.strength, Start: &s.start, Shift: &s.shift, Texture: &s.texture}
}

// defaultMethod takes no backward pass of a latent model's network, since those are large.
func (c Config) defaultMethod(conditions []Condition) string {
	switch {
	case c.Decoder != nil:
		return "fmps-free"
	case slices.ContainsFunc(conditions, Condition.isGuided):
		return "fmps-guide"
	default:
		return "fmps"
	}
}

// samplerFor takes the model's settings only with their own method, since they are tuned for it.
func (c Config) samplerFor(o Options) (sampler, error) {
	chosen, recorded := Settings{o.Method, o.Steps, o.Strength, o.Start, o.Shift, o.Texture}, c.Defaults[taskOf(o.Conditions)]
	if len(o.Conditions) == 0 {
		s, err := c.sampler(cmp.Or(o.Method, "euler"), recorded, chosen)
		s.name, s.method = "euler", methods["euler"]
		return s, err
	}
	name := cmp.Or(recorded.Method, c.defaultMethod(o.Conditions))
	if o.Method != "" && o.Method != name {
		name, recorded = o.Method, Settings{}
	}
	usual, _ := c.sampler(name, recorded) // The next call has any error.
	s, err := c.sampler(name, recorded, chosen)
	switch {
	case err != nil:
	case name == "euler" && s.start == 1:
		err = errors.New("method euler from a start of 1 would ignore the conditions; give a lower start, or another method")
	case name == "fmps" && o.Strength == nil && s.steps > usual.steps:
		s.strength *= float64(s.steps) / float64(usual.steps) // Its pull shrinks with the step, and its fresh noise does not.
	}
	return s, err
}

// noteIgnored tells of each setting that was given and changes nothing.
func (s sampler) noteIgnored(o Options) {
	if o.Method != "" && o.Method != s.name {
		o.notify("with no condition the model is sampled plainly, so method %s is ignored", o.Method)
	}
	if o.Strength != nil && s.defaults.Strength == nil {
		o.notify("method %s has no strength, so that is ignored", s.name)
	}
	if o.Texture != nil && s.defaults.Texture == nil {
		o.notify("method %s draws no fresh noise, so the texture is ignored", s.name)
	}
}

// sampler applies settings in turn over a method's defaults.
func (c Config) sampler(name string, layers ...Settings) (sampler, error) {
	m, known := methods[name]
	if !known {
		return sampler{}, fmt.Errorf("unknown method %q; choose from %s", name, strings.Join(Methods(), ", "))
	}
	s, base := sampler{method: m, name: name, start: 1, shift: 1}, m.defaults
	if c.Shift != 0 {
		base.Shift = &c.Shift
	}
	var err error
	for _, layer := range append([]Settings{base}, layers...) {
		err = cmp.Or(err,
			choose("steps", &s.steps, layer.Steps, 1, MaxSteps),
			choose("strength", &s.strength, layer.Strength, 0, MaxStrength),
			choose("start", &s.start, layer.Start, 0, 1),
			choose("shift", &s.shift, layer.Shift, leastShift, 1/leastShift),
			choose("texture", &s.texture, layer.Texture, 0, 1),
		)
	}
	return s, err
}

func (c Config) validateDefaults() error {
	tasks := slices.Concat(plainTasks(), slices.Sorted(maps.Keys(c.Guides)))
	for _, task := range slices.Sorted(maps.Keys(c.Defaults)) {
		if !slices.Contains(tasks, task) {
			return fmt.Errorf(`"defaults" has the unknown task %q; choose from %s`, task, strings.Join(tasks, ", "))
		}
		if _, err := c.sampler(cmp.Or(c.Defaults[task].Method, "fmps"), c.Defaults[task]); err != nil {
			return fmt.Errorf(`"defaults" for %s: %w`, task, err)
		}
	}
	return nil
}
