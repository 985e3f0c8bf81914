package manifest

import (
	"errors"

	"github.com/fmps/fmps/internal/limit"
)

// Problem is a model folder's own inverse problem.
type Problem struct {
	// Network names the ONNX file of the forward operator. It takes a sample, and returns what is measured of it.
	Network string `json:"network"`
	// Measurement may name a .npy file, which is solved for when no other is given.
	Measurement string `json:"measurement,omitempty"`
	// Noise is the default for a run's measurement noise.
	Noise float64 `json:"noise,omitempty"`
}

func (p *Problem) validate() error {
	if p == nil {
		return nil
	}
	if !inFolder(p.Network) || (p.Measurement != "" && !inFolder(p.Measurement)) {
		return errors.New(`"operator" must name a "network", and perhaps a "measurement", inside the model's folder`)
	}
	return limit.Check(`"noise" of "operator"`, p.Noise, 0, 1)
}
