package condition

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// This file has the inverse problems whose forward operator is the user's own.

// Measured takes the operator as an expression.
func Measured(operator Operator, y image.Image) Condition {
	return Condition{kind: inverseProblem{operator: operator, y: y}}
}

type inverseProblem struct {
	operator Operator
	y        image.Image
	noise    float64 // unless the run gives one
}

func (p inverseProblem) addTo(_ context.Context, o *Objective, s slot) error {
	measured, err := probe("operator", p.operator, s.x)
	if err != nil {
		return err
	}
	shape, c := measured.Shape(), s.Model.Config
	if len(shape) != 4 || shape[0] != 1 {
		return fmt.Errorf("a forward operator must return NCHW, but returns %v for one sample", shape)
	}
	if err := raster.CheckReadable("measurement", p.y); err != nil {
		return err
	}
	size := p.y.Bounds().Size()
	if size != image.Pt(shape[3], shape[2]) {
		return fmt.Errorf("the measurement is %dx%d, but the operator returns %dx%d", size.X, size.Y, shape[3], shape[2])
	}
	y, err := raster.LazyOf(p.y, shape[1], [2]float64(c.Range))
	if err != nil {
		return err
	}
	whole := y.Cut(image.Rectangle{Max: size}, 0)
	o.addMeasurement(s, &measurement{
		degradation: degradationOf(p.operator, s.x), sigma: *cmp.Or(s.Noise, &p.noise) * c.Span(),
		cut: func(image.Rectangle) raster.Patch { return whole },
	})
	return nil
}

// Solve takes the operator from an ONNX file. It and y default to the model folder's.
func Solve(y image.Image) Condition { return Condition{kind: storedProblem{y}, task: manifest.Solve} }

type storedProblem struct{ y image.Image }

// addTo takes the folder's noise if it takes the folder's operator or measurement.
func (given storedProblem) addTo(ctx context.Context, o *Objective, s slot) error {
	network, err := s.network(ctx, s.Model)
	if err != nil {
		return err
	}
	p := inverseProblem{operator: network.Apply, y: given.y}
	if p.y == nil {
		if p.y, err = s.Model.Measurement(ctx); err != nil {
			return err
		}
	}
	if s.Network == nil || given.y == nil {
		p.noise = s.Model.Config.Operator.Noise
	}
	if array, isArray := p.y.(*raster.Array); isArray {
		if p.y, err = shapedAs(array, network.Outputs(s.x)[0].Shape()); err != nil {
			return err
		}
	}
	return p.addTo(ctx, o, s)
}

// shapedAs returns a measurement in the shape that an operator returns. Axes of size 1 do not count. Its first or its
// last axis may stand elsewhere, as channels and the two parts of complex numbers often do.
func shapedAs(a *raster.Array, want graph.Shape) (*raster.Array, error) {
	if err := raster.CheckReadable("measurement", a); err != nil {
		return nil, err
	}
	if a.Axes == nil && a.Shape == raster.Folded(want) {
		return a, nil
	}
	squeezed := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	have, need := squeezed(a.Unfolded()), squeezed(want)
	for _, order := range ordersWithAnEndMoved(len(have)) {
		if slices.EqualFunc(order, need, func(axis, n int) bool { return have[axis] == n }) {
			values := interp.Transposed(a.Values, have, order)
			return &raster.Array{Shape: raster.Folded(want), Values: values, Range: a.Range, Integers: a.Integers}, nil
		}
	}
	return nil, fmt.Errorf("the measurement has shape %v, but the operator returns %v", have, need)
}

// ordersWithAnEndMoved starts with the order that moves nothing.
func ordersWithAnEndMoved(rank int) [][]int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	orders := [][]int{axes}
	for place := rank - 1; place > 0; place-- {
		firstMoved := slices.Insert(slices.Clone(axes[1:]), place, 0)
		lastMoved := slices.Insert(slices.Clone(axes[:rank-1]), rank-1-place, rank-1)
		orders = append(orders, firstMoved, lastMoved)
	}
	return orders
}
