package manifest

import (
	"cmp"
	"errors"
)

// Decoder describes the VAE decoder of a latent model.
type Decoder struct {
	// Network names the ONNX file. It is given latent/Scale + Shift.
	Network string `json:"network"`
	// Shape is that of its pictures, as CHW.
	Shape []int `json:"shape"`
	// Scale is 1 if it is 0.
	Scale float64 `json:"scale,omitempty"`
	Shift float64 `json:"shift,omitempty"`
}

func (c Config) validateDecoder() error {
	switch d := c.Decoder; {
	case d == nil:
		return nil
	case !inFolder(d.Network) || !validShape(d.Shape) || !positive(cmp.Or(d.Scale, 1)):
		return errors.New(`"decoder" must name a "network" inside the model's folder, ` +
			`and give the "shape" of its pictures; any "scale" must be above 0`)
	case c.Tiles != nil || c.Clamp:
		return errors.New(`"tiles" and "clamp" are for pictures, and cannot go with a "decoder"`)
	default:
		return nil
	}
}
