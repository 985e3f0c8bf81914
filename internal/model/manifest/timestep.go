package manifest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/limit"
)

// Diffusion is the noise schedule of a model that was trained as DDPM is.
type Diffusion struct {
	// Betas is "linear" or "scaled-linear", from Start to End, or "cosine".
	Betas string  `json:"betas"`
	Start float64 `json:"start,omitempty"`
	End   float64 `json:"end,omitempty"`
	// Steps is the number that it was trained with.
	Steps int `json:"steps"`
}

// DDPM returns the schedule of the original DDPM, which most diffusion models of pixels fraction.
func DDPM() *Diffusion { return &Diffusion{"linear", 0.0001, 0.02, 1000} }

func (d *Diffusion) validate() error {
	switch {
	case d == nil:
		return nil
	case d.Betas != "linear" && d.Betas != "scaled-linear" && d.Betas != "cosine":
		return fmt.Errorf(`"betas" must be "linear", "scaled-linear" or "cosine", but is %q`, d.Betas)
	case d.Betas != "cosine" && !(d.Start > 0 && d.Start <= d.End && d.End < 1):
		return errors.New(`"diffusion" needs betas with 0 < "start" ≤ "end" < 1, such as 0.0001 and 0.02`)
	default:
		return limit.Check(`"steps" of "diffusion"`, d.Steps, 2, 100_000)
	}
}

// times returns the flow's t for each training step, or nil for a model that is a flow.
func (d *Diffusion) times() []float64 {
	if d == nil {
		return nil
	}
	cosine := func(step int) float64 {
		c := math.Cos((float64(step)/float64(d.Steps) + 0.008) / 1.008 * math.Pi / 2)
		return c * c
	}
	times, signal := make([]float64, d.Steps), 1.0 // signal is ᾱ.
	for k := range times {
		fraction := float64(k) / float64(d.Steps-1)
		switch d.Betas {
		case "linear":
			signal *= 1 - filter.Lerp(d.Start, d.End, fraction)
		case "scaled-linear":
			root := filter.Lerp(math.Sqrt(d.Start), math.Sqrt(d.End), fraction)
			signal *= 1 - root*root
		default:
			signal *= max(cosine(k+1)/cosine(k), 0.001)
		}
		// A noise prediction is divided by 1 - t, which float32 must be able to tell from 0.
		times[k] = min(1/(1+math.Sqrt(signal/(1-signal))), 1-1e-5)
	}
	return times
}

// A Timestep is a time T of the flow, with the value that the denoiser's timestep input has there.
type Timestep struct{ T, Input float64 }

// A Timeline converts between the flow's time and the denoiser's timesteps. A position on it runs from 0 at data to 1
// at noise, evenly in the denoiser's own timesteps.
type Timeline struct {
	ends    Times
	trained []float64 // the flow's time at each training step of a diffusion model, and nil for a flow
}

// TimelineOf returns a model's timeline.
func TimelineOf(c Config) Timeline { return Timeline{c.Time, c.Diffusion.times()} }

// At returns the timestep at a position. For a diffusion model, that is the nearest training step.
func (l Timeline) At(position float64) Timestep {
	if l.trained == nil {
		return Timestep{position, filter.Lerp(l.ends.Data, l.ends.Noise, position)}
	}
	last := float64(len(l.trained) - 1)
	k := math.Round(position * last)
	return Timestep{l.trained[int(k)], filter.Lerp(l.ends.Data, l.ends.Noise, k/last)}
}

// Position returns that of a time of the flow.
func (l Timeline) Position(t float64) float64 {
	if l.trained == nil {
		return t
	}
	k, _ := slices.BinarySearch(l.trained, t)
	return min(float64(k)/float64(len(l.trained)-1), 1)
}

// Nearest returns the timestep for a time of the flow.
func (l Timeline) Nearest(t float64) Timestep { return l.At(l.Position(t)) }
