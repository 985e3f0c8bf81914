package fmps

import (
	"image"
	"log"

	"github.com/fmps/fmps/internal/condition"
	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model"
	"github.com/fmps/fmps/internal/model/manifest"
)

// Options describes a run. A nil pointer asks for the default.
type Options struct {
	// Conditions add up. With none, the model is sampled unconditionally, with Euler steps.
	Conditions []Condition `json:"-"`

	// These replace the [Settings] that the model has for the conditions. docs/method.md explains each.
	Method   string   `json:"method"`
	Steps    *int     `json:"steps"`
	Strength *float64 `json:"strength"`
	Start    *float64 `json:"start"`
	Shift    *float64 `json:"shift"`
	Texture  *float64 `json:"texture"`

	// Seed chooses the noise. The same seed, options and device give the same samples.
	Seed uint64 `json:"seed"`
	// Count is the number of samples. The default is 1.
	Count *int `json:"count"`
	// Label is a class, by name or by number, for a model that has [Labels].
	Label Label `json:"label"`
	// Prompt describes what to draw, for a model that has a [Prompt].
	Prompt string `json:"prompt"`
	// Guidance is the scale of classifier-free guidance (CFG). At 0 the prompt is ignored, and above 1 exaggerated.
	Guidance *float64 `json:"guidance"`
	// Noise is the standard deviation of the measurement noise, where black to white is 1. By default it is estimated
	// from each picture; [Colorize] and [Measured] assume none, and [Solve] what the model folder says.
	Noise *float64 `json:"noise"`

	// OnStep is called after each step, on the goroutine that called [Model.Sample].
	OnStep func(Progress) `json:"-"`
	// Previews asks for previews and distances in each [Progress]. They cost a little time, and with a VAE much.
	Previews bool `json:"-"`
	// States asks for the noisy samples in each [Progress].
	States bool `json:"-"`
	// OnNotice is told what the user should know, such as that a picture was resized or a word ignored. By default,
	// notices go to the standard logger.
	OnNotice func(string) `json:"-"`
}

// With returns the options with each setting that is not empty in place of its own. Given a sample's
// [Effort.Settings], it repeats how that was made.
func (o Options) With(settings Settings) Options {
	manifest.CopySettings(&o, settings)
	return o
}

// Progress describes a step that has just finished.
type Progress struct {
	// Step counts from 1 to Steps over the whole run, also where samples or tiles are made in turn.
	Step, Steps int
	// Previews are the current estimates of the samples being made, which start at index First.
	Previews []Sample
	First    int
	// Distances says how far each of those estimates is from the conditions, as [Model.Distance] would.
	Distances []float64
	// States has the values of those samples as the step left them, with the noise that remains.
	States [][]float32
	// Size is that of a whole result.
	Size image.Point
	// Bounds is the part of the result that the previews show. They have its size, unless the picture was resized for
	// the model.
	Bounds image.Rectangle
}

func (o Options) settings() (settings Settings) {
	manifest.CopySettings(&settings, o)
	return settings
}

func (o Options) request() model.Request {
	return model.Request{Label: o.Label, Seed: o.Seed, Prompt: o.Prompt, Guidance: o.Guidance}
}

func (o Options) problem(m *model.Model) (p condition.Problem, err error) {
	p = condition.Problem{Model: m, Noise: o.Noise, Notify: o.OnNotice}
	for _, c := range o.Conditions {
		p.Conditions = append(p.Conditions, c.internal())
	}
	if p.Notify == nil {
		p.Notify = func(notice string) { log.Print("fmps: ", notice) }
	}
	p.Count, err = limit.Or("count", o.Count, 1, 1, MaxCount)
	return p, err
}

func ignoreNotice(string) {}
