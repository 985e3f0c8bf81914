// Package check runs ONNX test cases on the GPU.
//
// A case is a folder with model.onnx and any number of test_data_set_N folders. Each of those has
// input_i.pb and output_i.pb. If it also has cotangent_0.pb and gradient_0.pb, the gradient of
// sum(output 0 × cotangent) by input 0 is checked as well.
package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/eval"
	"github.com/fmps/fmps/internal/gpu"
	"github.com/fmps/fmps/internal/onnx"
	"github.com/fmps/fmps/pkg/graph"
)

// Tolerance is the largest error that passes, as a share of a tensor's largest expected magnitude.
const Tolerance = 1e-3

// Report gives the largest errors found, in the terms of [Tolerance].
type Report struct {
	Value, Gradient float64
	HasGradient     bool
}

// Folder checks one case. The error wraps [onnx.ErrUnsupported] if the model cannot be run at all.
func Folder(ctx context.Context, device *gpu.Device, target compile.Target, folder fs.FS) (Report, error) {
	model, err := onnx.Open(folder, "model.onnx")
	if err != nil {
		return Report{}, err
	}
	defer model.Close()
	sets, _ := fs.Glob(folder, "test_data_set_*") // The pattern is valid.
	if len(sets) == 0 {
		return Report{}, errors.New("there is no test_data_set_0 beside model.onnx, so nothing to compare with")
	}
	c := checker{model: model, target: target, folder: folder, cache: device.NewCache()}
	defer c.cache.Close()
	for _, set := range sets {
		if err := c.checkSet(ctx, set); err != nil {
			return Report{}, fmt.Errorf("%s: %w", set, err)
		}
	}
	return c.report, nil
}

type checker struct {
	model  *onnx.Model
	folder fs.FS
	cache  *gpu.Cache
	target compile.Target
	report Report
}

// read returns a tensor's file as a constant.
func (c *checker) read(set, name string, i int) graph.Value {
	tensor, err := onnx.ReadTensor(c.folder, path.Join(set, fmt.Sprintf("%s_%d.pb", name, i)))
	var data []float64
	if err == nil {
		data, err = eval.Run(tensor.Value, nil)
	}
	if err != nil {
		graph.Refuse("%w", err)
	}
	return graph.Const(data, tensor.Shape()...)
}

func (c *checker) checkSet(ctx context.Context, set string) (err error) {
	defer graph.Catch(&err)
	// Floats are fed at run time, so that the GPU does the work and the host cannot fold it away.
	inputs, known, fed := make([]graph.Value, len(c.model.Inputs)), eval.Inputs{}, map[string][]float32{}
	for i, port := range c.model.Inputs {
		if inputs[i] = c.read(set, "input", i); !port.Whole && inputs[i].Size() > 0 {
			known[port.Name] = inputs[i].Attrs().Data
			fed[port.Name] = eval.Convert[float32](known[port.Name])
			inputs[i] = graph.Input(port.Name, inputs[i].Shape()...)
		}
	}
	outputs, err := c.model.Apply(known, inputs...)
	if err != nil {
		return err
	}
	var expected []graph.Value
	for i := range outputs {
		expected = append(expected, c.read(set, "output", i))
	}
	if gradients, _ := fs.Glob(c.folder, path.Join(set, "[cg]*_0.pb")); len(gradients) > 0 && len(inputs) > 0 {
		outputs = append(outputs, graph.Grad(outputs[0].Mul(c.read(set, "cotangent", 0)), inputs[0]))
		expected = append(expected, c.read(set, "gradient", 0))
		c.report.HasGradient = true
	}

	plan, err := compile.Compile(outputs, c.target)
	if err != nil {
		return err
	}
	results, err := c.cache.Once(ctx, plan, fed)
	if err != nil {
		return err
	}
	for i, result := range results {
		name, worst := fmt.Sprintf("output %d", i), &c.report.Value
		if i == len(c.model.Outputs) {
			name, worst = "the gradient", &c.report.Gradient
		}
		if !outputs[i].Shape().Equal(expected[i].Shape()) {
			return fmt.Errorf("%s has shape %v, but %v is expected", name, outputs[i].Shape(), expected[i].Shape())
		}
		share, err := compare(result, expected[i].Attrs().Data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		*worst = max(*worst, share)
	}
	return nil
}

// compare returns the largest error, as a share of the largest expected magnitude.
func compare(got []float32, want []float64) (float64, error) {
	scale := 1e-4 // Where all that is expected is zero, a rounding error still passes.
	for _, x := range want {
		if !math.IsInf(x, 0) && !math.IsNaN(x) {
			scale = max(scale, math.Abs(x))
		}
	}
	worst := 0.0
	for i, x := range eval.Convert[float64](got) {
		if x == want[i] || (math.IsNaN(x) && math.IsNaN(want[i])) {
			continue
		}
		share := math.Abs(x-want[i]) / scale
		if !(share <= Tolerance) {
			return 0, fmt.Errorf("element %d is %g, but %g is expected", i, got[i], float32(want[i]))
		}
		worst = max(worst, share)
	}
	return worst, nil
}
