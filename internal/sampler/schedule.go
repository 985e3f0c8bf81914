package sampler

import (
	"fmt"
	"math"

	"github.com/fmps/fmps/internal/filter"
	"github.com/fmps/fmps/internal/model/manifest"
)

// Schedule returns the timestep at which each step starts, from the time start on, and then t = 0.
func Schedule(c manifest.Config, steps int, start, shift float64) ([]manifest.Timestep, error) {
	if c.Diffusion != nil && steps > c.Diffusion.Steps {
		return nil, fmt.Errorf("steps must be at most the %d that model %s was trained with, but is %d",
			c.Diffusion.Steps, c.Name, steps)
	}
	timeline := manifest.TimelineOf(c)
	timesteps, first := make([]manifest.Timestep, steps+1), timeline.Position(start)
	for i := range steps {
		position := float64(steps-i) / float64(steps)
		if c.LastTime > 0 {
			position = filter.Lerp(1, c.LastTime, float64(i)/float64(max(steps-1, 1)))
		}
		position = first * ShiftTime(position, shift)
		if c.Diffusion != nil { // This is the spacing that diffusers calls trailing.
			n := float64(c.Diffusion.Steps)
			position = max(math.RoundToEven(position*n)-1, 0) / (n - 1)
		}
		timesteps[i] = timeline.At(position)
	}
	return timesteps, nil
}

// ShiftTime returns the time at which the ratio of noise to signal is k times that at t.
func ShiftTime(t, k float64) float64 { return k * t / (1 + (k-1)*t) }

// KeptNoise returns [State.Kept] for a step from t to next. A texture of 0 keeps no noise, one of 1/2 gives DDPM's
// ancestral step, and one of 1 gives Euler's.
func KeptNoise(texture, t, next float64) float64 {
	if texture == 0 {
		return 0
	}
	return math.Pow(next*(1-t)/(t*(1-next)), 1/texture-1)
}

// StartTime returns when a run from a picture starts. That is never later than the time at which the measurement's own
// noise, of standard deviation sigma, would be all the noise.
func StartTime(asked, sigma, unit float64) float64 {
	const latest = 1e-3 // on a range from -1 to 1
	return max(asked, sigma/(1+sigma), ShiftTime(latest, unit))
}
