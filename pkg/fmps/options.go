package fmps

import (
	"fmt"
	"image"
	"log"
)

// Options describes a run. A nil pointer asks for the default.
type Options struct {
	// Conditions add up. With none, the model is sampled plainly, with Euler steps.
	Conditions []Condition `json:"-"`

	// These replace the [Settings] that the model has for the conditions.
	Method   string   `json:"method"`
	Steps    *int     `json:"steps"`
	Strength *float64 `json:"strength"`
	Start    *float64 `json:"start"`
	Shift    *float64 `json:"shift"`
	Texture  *float64 `json:"texture"`

	// Seed chooses the noise. The same seed, options and GPU give the same samples.
	Seed uint64 `json:"seed"`
	// Count is the number of samples. The default is 1.
	Count *int `json:"count"`
	// Label is a class, by name or by number, for a model that has [Labels].
	Label Label `json:"label"`
	// Prompt describes what to draw, for a model that has a [Prompt].
	Prompt string `json:"prompt"`
	// Guidance is how closely to follow the prompt. At 0 it is ignored, and above 1 exaggerated.
	Guidance *float64 `json:"guidance"`
	// Noise is the standard deviation of the noise in the conditions' measurements, where black to
	// white is 1. By default it is estimated from each picture; [Colorize] and [Measured] assume none,
	// and [Solve] what the model folder says.
	Noise *float64 `json:"noise"`

	// OnStep is called after each step, on the goroutine that called [Model.Sample].
	OnStep func(Progress) `json:"-"`
	// Previews asks for previews and distances in each [Progress]. They cost a little time, and with a [Decoder] much.
	Previews bool `json:"-"`
	// States asks for the noisy samples in each [Progress].
	States bool `json:"-"`
	// OnNotice is told what the user should know, such as that a picture was resized or a word
	// ignored. By default, notices go to the standard logger.
	OnNotice func(string) `json:"-"`
}

// Progress describes a step that has just finished.
type Progress struct {
	// Step counts from 1 to Steps over the whole run, also where samples or tiles are made in turn.
	Step, Steps int
	// Previews are the current guesses at the samples being made, which start at index First.
	Previews []Sample
	First    int
	// Distances says how far each of those guesses is from the conditions, as [Model.Distance] would.
	Distances []float64
	// States has the numbers of those samples as the step left them, with the noise that remains.
	States [][]float32
	// Size is that of a whole result.
	Size image.Point
	// Bounds is the part of the result that the previews show. They have its size, unless the
	// picture was resized for the model.
	Bounds image.Rectangle
}

func (o Options) count() (int, error) {
	count := 1
	err := choose("count", &count, o.Count, 1, MaxCount)
	return count, err
}

func (o Options) notify(format string, args ...any) {
	if notice := fmt.Sprintf(format, args...); o.OnNotice != nil {
		o.OnNotice(notice)
	} else {
		log.Print("fmps: ", notice)
	}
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
