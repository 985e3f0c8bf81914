package fmps

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/internal/npy"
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
	return Condition{measured: &measuredBy{picture: measurement, byNetwork: true}}
}

// DecodeArray reads a .npy file of any shape, as [NewArray] folds it. Complex numbers get a first axis for their two parts.
func DecodeArray(file []byte) (*Array, error) {
	stored, err := npy.Decode(file)
	if err != nil {
		return nil, err
	}
	return NewArray(stored.Values, stored.Shape...), nil
}

func (m *Model) completeProblem(ctx context.Context, c Condition) (_ Condition, err error) {
	problem, by := m.config.Operator, *c.measured
	if c.network == nil {
		if problem == nil {
			return c, fmt.Errorf(`model %s names no "operator", so one must be given`, m.config.Name)
		}
		if c.network, err = m.own(ctx, solveTask, Guide{Network: problem.Network}); err != nil {
			return c, err
		}
		by.noise = problem.Noise
	}
	if by.picture == nil {
		if by.picture, err = problem.readMeasurement(m.folderFor(ctx)); err != nil {
			return c, err
		}
		by.noise = problem.Noise
	}
	by.operator, by.network = c.network.Apply, c.network
	c.measured = &by
	return c, nil
}

func (p *Problem) readMeasurement(folder fs.FS) (*Array, error) {
	if p == nil || p.Measurement == "" {
		return nil, errors.New("the model folder names no measurement, so one must be given")
	}
	file, err := fs.ReadFile(folder, path.Clean(p.Measurement))
	if err != nil {
		return nil, err
	}
	measurement, err := DecodeArray(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Measurement, err)
	}
	return measurement, nil
}

// shapedAs returns a measurement in the shape that an operator returns. Axes of size 1 do not count, and
// its first or its last axis may stand elsewhere, since channels and the parts of complex numbers often do.
func (a *Array) shapedAs(want graph.Shape) *Array {
	squeezed := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	have, need := squeezed(a.axes), squeezed(want)
	if a.axes == nil || folded(a.axes) != a.Shape {
		if have = squeezed(a.Shape[:]); a.Shape == folded(want) {
			return a
		}
	}
	x := a.Value().Reshape(have...)
	for _, order := range ordersWithAnEndMoved(len(have)) {
		if moved := x.Transpose(order...); slices.Equal(moved.Shape(), need) {
			values, err := eval.Run(moved, nil)
			must(err)
			return &Array{Shape: folded(want), Values: eval.Convert[float32](values), Range: a.Range}
		}
	}
	graph.Refuse("the measurement has shape %v, but the operator returns %v", have, need)
	return nil
}

// ordersWithAnEndMoved starts with the order that moves nothing.
func ordersWithAnEndMoved(rank int) [][]int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	orders := [][]int{axes}
	for place := rank - 1; place > 0; place-- {
		orders = append(orders, slices.Insert(slices.Clone(axes[1:]), place, 0), slices.Insert(slices.Clone(axes[:rank-1]), rank-1-place, rank-1))
	}
	return orders
}
