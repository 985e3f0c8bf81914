package fmps

import (
	"errors"
	"fmt"
	"math"
	"slices"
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

// DDPM returns the schedule of the original DDPM, which most diffusion models of pixels share.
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
		return inRange(`"steps" of "diffusion"`, d.Steps, 2, 100_000)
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
		share := float64(k) / float64(d.Steps-1)
		switch d.Betas {
		case "linear":
			signal *= 1 - lerp(d.Start, d.End, share)
		case "scaled-linear":
			root := lerp(math.Sqrt(d.Start), math.Sqrt(d.End), share)
			signal *= 1 - root*root
		default:
			signal *= max(cosine(k+1)/cosine(k), 0.001)
		}
		// A noise prediction is divided by 1 - t, which float32 must be able to tell from 0.
		times[k] = min(1/(1+math.Sqrt(signal/(1-signal))), 1-1e-5)
	}
	return times
}

func lerp(from, to, share float64) float64 { return from + share*(to-from) }

// An instant is a time of the flow, with the value of the network's time input there.
type instant struct{ t, input float64 }

// instant returns the one that lies a share of the way from data to noise, in the network's own time.
// For a diffusion model, it is the nearest training step.
func (c Config) instant(share float64, trained []float64) instant {
	if trained == nil {
		return instant{share, lerp(c.Time.Data, c.Time.Noise, share)}
	}
	last := float64(len(trained) - 1)
	k := math.Round(share * last)
	return instant{trained[int(k)], lerp(c.Time.Data, c.Time.Noise, k/last)}
}

// nearest returns the instant closest to a time of the flow.
func (c Config) nearest(t float64) instant {
	trained := c.Diffusion.times()
	return c.instant(shareAt(t, trained), trained)
}

func shareAt(t float64, trained []float64) float64 {
	if trained == nil {
		return t
	}
	k, _ := slices.BinarySearch(trained, t)
	return min(float64(k)/float64(len(trained)-1), 1)
}

// shiftTime returns the time at which the ratio of noise to signal is k times that at t.
func shiftTime(t, k float64) float64 { return k * t / (1 + (k-1)*t) }

// leastShift keeps the steps apart in float32. Its inverse is the largest.
const leastShift = 0.01

// schedule returns the instant at which each step starts, from the time start on, and then t = 0.
func (c Config) schedule(steps int, start, shift float64) ([]instant, error) {
	trained := c.Diffusion.times()
	if trained != nil && steps > len(trained) {
		return nil, fmt.Errorf("steps must be at most the %d that model %s was trained with, but is %d", len(trained), c.Name, steps)
	}
	instants, first := make([]instant, steps+1), shareAt(start, trained)
	for i := range steps {
		share := float64(steps-i) / float64(steps)
		if c.LastTime > 0 {
			share = lerp(1, c.LastTime, float64(i)/float64(max(steps-1, 1)))
		}
		share = first * shiftTime(share, shift)
		if n := float64(len(trained)); trained != nil { // This is the spacing that diffusers calls trailing.
			share = max(math.RoundToEven(share*n)-1, 0) / (n - 1)
		}
		instants[i] = c.instant(share, trained)
	}
	return instants, nil
}

// keptNoise returns the share of x's noise that a step from t to s keeps. A texture of 0 keeps none,
// one of 1/2 gives DDPM's ancestral step, and one of 1 gives Euler's.
func keptNoise(texture, t, s float64) float64 {
	if texture == 0 {
		return 0
	}
	return math.Pow(s*(1-t)/(t*(1-s)), 1/texture-1)
}
