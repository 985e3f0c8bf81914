package manifest

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/fmps/fmps/internal/limit"
)

// The limits of the settings. Those of the shift keep the timesteps apart in float32.
const (
	MaxSteps           = 10_000
	MaxStrength        = 1e6
	minShift, maxShift = 0.01, 100
)

// Settings configure a sampler. A model folder may record them for each task, and a run may replace them. An empty
// field leaves the choice open.
//
// The command line's flags and the TypeScript types are made from its tags. fmps.Options repeats its fields, since a Go
// literal cannot name those of an embedded struct.
type Settings struct {
	Method   string   `json:"method,omitempty"   kong:"-"        help:"The sampler."`
	Steps    *int     `json:"steps,omitempty"    placeholder:"N" help:"The number of sampling steps."`
	Strength *float64 `json:"strength,omitempty" placeholder:"R" help:"The step size toward the conditions."`
	Start    *float64 `json:"start,omitempty"    placeholder:"T" help:"The img2img (SDEdit) strength; 1 is pure noise."`
	Shift    *float64 `json:"shift,omitempty"    placeholder:"K" help:"The timestep shift; above 1 favours high noise."`
	Texture  *float64 `json:"texture,omitempty"  placeholder:"X" help:"Noise kept per step: 0 is smooth, 1 detailed."`
}

// Check refuses a number that is out of range.
func (s Settings) Check() error {
	return cmp.Or(
		limit.Optional("steps", s.Steps, 1, MaxSteps),
		limit.Optional("strength", s.Strength, 0, MaxStrength),
		limit.Optional("start", s.Start, 0, 1),
		limit.Optional("shift", s.Shift, minShift, maxShift),
		limit.Optional("texture", s.Texture, 0, 1),
	)
}

// CopySettings copies each setting that is not empty from one struct to a pointer to another. Each must have all the
// fields of [Settings]. The two share no memory afterwards.
func CopySettings(into, from any) {
	for field := range reflect.TypeFor[Settings]().Fields() {
		value := reflect.ValueOf(from).FieldByName(field.Name)
		if value.IsZero() {
			continue
		}
		if value.Kind() == reflect.Pointer {
			pointee := value.Elem()
			value = reflect.New(pointee.Type())
			value.Elem().Set(pointee)
		}
		reflect.ValueOf(into).Elem().FieldByName(field.Name).Set(value)
	}
}

// NumericSettings lists the keys of all the settings but the method.
func NumericSettings() (keys []string) {
	for field := range reflect.TypeFor[Settings]().Fields() {
		if field.Type.Kind() == reflect.Pointer {
			keys = append(keys, strings.ToLower(field.Name))
		}
	}
	return keys
}

// The plug-and-play samplers, which add no noise unless they are given a texture.
const (
	PnP     = "pnp"
	FMPSPnP = "fmps-pnp"
)

// IsPnP reports whether the method is a plug-and-play one.
func (s Settings) IsPnP() bool { return s.Method == PnP || s.Method == FMPSPnP }

// DrawsNoNoise reports whether a run from a picture is the same for any seed.
func (s Settings) DrawsNoNoise() bool {
	if s.IsPnP() {
		return (s.Texture == nil || *s.Texture == 0) && (s.Start == nil || *s.Start < 1)
	}
	return s.Start != nil && *s.Start == 0 && s.Steps != nil && *s.Steps == 1 // It only denoises.
}
