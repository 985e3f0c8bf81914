package fmps

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path"

	"github.com/fmps/fmps/pkg/graph"
)

// Problem is a model folder's own inverse problem.
type Problem struct {
	// Network names the ONNX file of the forward operator. It takes a sample, and returns what is measured of it.
	Network string `json:"network"`
	// Measurement may name a .npy file, which is solved for when no other is given.
	Measurement string `json:"measurement,omitempty"`
	// Noise is the default for [Options.Noise].
	Noise float64 `json:"noise,omitempty"`
}

func (p *Problem) validate() error {
	if p == nil {
		return nil
	}
	if !inFolder(p.Network) || (p.Measurement != "" && !inFolder(p.Measurement)) {
		return errors.New(`"operator" must name a "network", and perhaps a "measurement", inside the model's folder`)
	}
	return inRange(`"noise" of "operator"`, p.Noise, 0, 1)
}

// Solve returns the condition that the model folder's operator gives this measurement, or if that
// is nil, the folder's own. [Condition.Using] puts another operator in its place.
func Solve(measurement image.Image) Condition {
	return Condition{demand: solving{measurement}, task: solveTask}
}

const solveTask = "solve"

type solving struct{ measurement image.Image }

// addTo takes the folder's noise if it takes the folder's operator or measurement.
func (given solving) addTo(ctx context.Context, g *goal, s slot) {
	m, n, by := s.model, s.network, measuredBy{picture: given.measurement}
	problem := m.config.Operator
	var err error
	if n == nil {
		if problem == nil {
			graph.Refuse(`model %s names no "operator", so one must be given`, m.config.Name)
		}
		n, err = m.own(ctx, solveTask, Guide{Network: problem.Network})
		must(err)
		by.noise = problem.Noise
	}
	if by.picture == nil {
		by.picture, err = problem.readMeasurement(m.folderFor(ctx))
		must(err)
		by.noise = problem.Noise
	}
	if array, ok := by.picture.(*Array); ok {
		mustBeReadable("measurement", array)
		by.picture = array.shapedAs(n.outputs(s.x)[0].Shape())
	}
	by.operator, by.description = n.Apply, fmt.Sprint("network ", n.id)
	by.addTo(ctx, g, s)
}

func (p *Problem) readMeasurement(folder fs.FS) (*Array, error) {
	if p == nil || p.Measurement == "" {
		return nil, errors.New("the model folder names no measurement, so one must be given")
	}
	return ReadArray(folder, path.Clean(p.Measurement))
}
