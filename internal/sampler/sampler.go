package sampler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/graph"
)

// A Sampler is a method with its settings, none of which is empty.
type Sampler struct {
	manifest.Settings
	method method
}

// A Task is as much of a run's conditions as the choice of a sampler depends on.
type Task struct {
	// Name is the key into the model's defaults.
	Name                     string
	HasConditions, HasGuides bool
	// Defaults, if they have a method, are for a case that the model's were not tuned for. They start from a picture.
	Defaults manifest.Settings
}

// For returns the sampler for a task. The user's settings come first, then the model's, and then the method's own. The
// model's count only with the method that they were tuned for.
func For(c manifest.Config, task Task, given manifest.Settings) (Sampler, error) {
	recorded := c.Defaults[task.Name]
	if !task.HasConditions {
		s, err := layered(c, cmp.Or(given.Method, "euler"), recorded, given)
		s.Method, s.method = "euler", methods["euler"]
		return s, err
	}
	name := cmp.Or(recorded.Method, defaultMethod(c, task))
	fromNoise := given.Start != nil && *given.Start == 1
	if special := task.Defaults.Method; special != "" && cmp.Or(given.Method, special) == special && !fromNoise {
		name, recorded = special, task.Defaults
	}
	if given.Method != "" && given.Method != name {
		name, recorded = given.Method, manifest.Settings{}
	}
	usual, _ := layered(c, name, recorded) // The next call has any error.
	s, err := layered(c, name, recorded, given)
	switch {
	case err != nil:
	case name == "euler" && *s.Start == 1:
		err = errors.New("method euler from a start of 1 would ignore the conditions; " +
			"give a lower start, or another method")
	case name == "fmps" && given.Strength == nil && *s.Steps > *usual.Steps:
		// Its correction shrinks with the step size, and its fresh noise does not.
		*s.Strength *= float64(*s.Steps) / float64(*usual.Steps)
	}
	return s, err
}

// defaultMethod avoids the backward pass of a latent model's denoiser, since those are large.
func defaultMethod(c manifest.Config, task Task) string {
	switch {
	case c.Decoder != nil:
		return "fmps-free"
	case task.HasGuides:
		return "fmps-guide"
	default:
		return "fmps"
	}
}

// layered applies settings in turn over a method's defaults.
func layered(c manifest.Config, name string, layers ...manifest.Settings) (Sampler, error) {
	m, known := methods[name]
	if !known {
		return Sampler{}, fmt.Errorf("unknown method %q; choose from %s", name, strings.Join(Methods(), ", "))
	}
	s := Sampler{settings{Strength: new(0.0), Start: new(1.0), Shift: new(1.0), Texture: new(0.0)}, m}
	manifest.CopySettings(&s.Settings, m.defaults)
	if c.Shift != 0 {
		s.Shift = &c.Shift
	}
	for _, layer := range layers {
		manifest.CopySettings(&s.Settings, layer)
	}
	s.Method = name
	return s, s.Check()
}

// CheckDefaults refuses a model's defaults if they name an unknown method.
func CheckDefaults(c manifest.Config) error {
	for _, task := range slices.Sorted(maps.Keys(c.Defaults)) {
		if _, err := layered(c, cmp.Or(c.Defaults[task].Method, "euler")); err != nil {
			return fmt.Errorf(`"defaults" for %s: %w`, task, err)
		}
	}
	return nil
}

// Ignored returns a notice for each setting that was given and has no effect.
func (s Sampler) Ignored(given manifest.Settings) (notices []string) {
	note := func(format, name string) { notices = append(notices, fmt.Sprintf(format, name)) }
	if given.Method != "" && given.Method != s.Method {
		note("with no condition the model is sampled plainly, so method %s is ignored", given.Method)
	}
	if given.Strength != nil && s.method.defaults.Strength == nil {
		note("method %s has no strength, so that is ignored", s.Method)
	}
	if given.Texture != nil && s.method.defaults.Texture == nil {
		note("method %s draws no fresh noise, so the texture is ignored", s.Method)
	}
	return notices
}

// Accepts refuses an objective that the method cannot meet.
func (s Sampler) Accepts(o Objective) error {
	if _, err := o.Measurements(); err != nil && s.method.linearOnly {
		return fmt.Errorf("method %s needs every condition to be a linear measurement, but %w; choose another method",
			s.Method, err)
	}
	return nil
}

// Step returns the samples at the next time. The objective must have passed [Sampler.Accepts].
func (s Sampler) Step(state State) graph.Value { return s.method.step(state) }

// Backward reports whether a step takes a backward pass of the denoiser.
func (s Sampler) Backward(o Objective) bool { return s.method.backward(o) }

// Mirror returns 1 for each axis that a step flips for the denoiser, if the sampler shows it mirrored views. A
// network's errors differ from view to view, and so they do not pile up.
func Mirror(step int) (down, across int) {
	view := [...]int{0, 3, 1, 2, 2, 1, 3, 0}[step%8]
	return view % 2, view / 2
}
