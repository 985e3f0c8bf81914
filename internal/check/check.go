// Package check runs ONNX test cases on the GPU.
//
// A case is a folder with model.onnx and any number of test_data_set_N folders. Each of those has
// input_i.pb and output_i.pb. If it also has cotangent_0.pb and gradient_0.pb, the gradient of
// sum(output 0 × cotangent) by input 0 is checked as well. A set may also have a [RoundedMarker].
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// Tolerance is the largest error that passes, as a share of a tensor's largest expected magnitude.
const Tolerance = 1e-3

// halfTolerances apply where the expected numbers were themselves computed in 16 bits. Each is 16
// of that type's rounding errors.
var halfTolerances = map[onnx.Element]float64{onnx.Float16: 1.0 / (1 << 7), onnx.BFloat16: 1.0 / (1 << 4)}

// RoundedMarker names a file that says that the weights were rounded to float16 after the set's numbers were
// computed. The set then has the tolerance of float16.
const RoundedMarker = "rounded_to_float16.txt"

// Report gives the largest errors found, in the terms of [Tolerance].
type Report struct {
	Value, Gradient float64
	HasGradient     bool
}

// Folder checks one case. The error wraps [onnx.ErrUnsupported] if the model cannot be run at all.
func Folder(ctx context.Context, device *device.Device, target compile.Target, folder fs.FS) (Report, error) {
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
	cache  *device.Cache
	target compile.Target
	report Report
	unread error // the first error of read
}

// read returns a tensor's file as a constant, or else notes why it cannot, and returns a zero.
func (c *checker) read(set, name string, i int) onnx.Tensor {
	tensor, err := onnx.ReadTensor(c.folder, path.Join(set, fmt.Sprintf("%s_%d.pb", name, i)))
	var data []float64
	if err == nil {
		data, err = interp.Run(tensor.Value, nil)
	}
	if err != nil {
		c.unread = cmp.Or(c.unread, err)
		return onnx.Tensor{Value: graph.Scalar(0)}
	}
	return onnx.Tensor{Value: graph.Const(data, tensor.Shape()...), Element: tensor.Element}
}

// inputs feeds a set's numbers at run time, so that the GPU does the work and the host cannot fold
// it away. The importer still sees the numbers of those that set a shape or an attribute.
func (c *checker) inputs(set string) ([]graph.Value, interp.Inputs) {
	inputs, known := make([]graph.Value, len(c.model.Inputs)), interp.Inputs{}
	for i, port := range c.model.Inputs {
		inputs[i] = c.read(set, "input", i).Value
		data := inputs[i].Attrs().Data
		if !port.Element.Whole() || !slices.ContainsFunc(data, func(x float64) bool { return float64(float32(x)) != x }) {
			known[port.Name], inputs[i] = data, graph.Input(port.Name, inputs[i].Shape()...)
		}
	}
	return inputs, known
}

// A claim is that an expression has the expected numbers.
type claim struct {
	name     string
	value    graph.Value
	expected onnx.Tensor
	worst    *float64
}

func (c *checker) checkSet(ctx context.Context, set string) (err error) {
	defer graph.Catch(&err)
	inputs, known := c.inputs(set)
	outputs, err := c.model.Apply(known, inputs...)
	if err := cmp.Or(c.unread, err); err != nil {
		return err
	}
	var claims []claim
	for i, output := range outputs {
		claims = append(claims, claim{fmt.Sprint("output ", i), output, c.read(set, "output", i), &c.report.Value})
	}
	has := func(name string) bool { _, err := fs.Stat(c.folder, path.Join(set, name)); return err == nil }
	if len(inputs) > 0 && (has("cotangent_0.pb") || has("gradient_0.pb")) {
		gradient := graph.Grad(outputs[0].Mul(c.read(set, "cotangent", 0).Value), inputs[0])
		claims = append(claims, claim{"the gradient", gradient, c.read(set, "gradient", 0), &c.report.Gradient})
		c.report.HasGradient = true
	}
	if c.unread != nil {
		return c.unread
	}
	for _, claim := range claims {
		if !claim.value.Shape().Equal(claim.expected.Shape()) {
			return fmt.Errorf("%s has shape %v, but %v is expected", claim.name, claim.value.Shape(), claim.expected.Shape())
		}
	}
	tolerance := Tolerance
	if has(RoundedMarker) {
		tolerance = halfTolerances[onnx.Float16]
	}
	claims = slices.DeleteFunc(claims, func(claim claim) bool { return claim.value.Size() == 0 })
	return c.verify(ctx, claims, known, tolerance)
}

func (c *checker) verify(ctx context.Context, claims []claim, known interp.Inputs, tolerance float64) error {
	if len(claims) == 0 {
		return nil
	}
	var outputs []graph.Value
	for _, claim := range claims {
		outputs = append(outputs, claim.value)
	}
	plan, err := compile.Compile(outputs, c.target)
	if err != nil {
		return err
	}
	fed := map[string][]float32{}
	for name, data := range known {
		fed[name] = interp.Convert[float32](data)
	}
	results, err := c.cache.Once(ctx, plan, fed)
	if err != nil {
		return err
	}
	for i, claim := range claims {
		share, err := compare(results[i], claim.expected, max(tolerance, halfTolerances[claim.expected.Element]))
		if err != nil {
			return fmt.Errorf("%s: %w", claim.name, err)
		}
		*claim.worst = max(*claim.worst, share)
	}
	return nil
}

// compare returns the largest error, as a share of the largest expected magnitude.
func compare(got []float32, expected onnx.Tensor, tolerance float64) (float64, error) {
	want := expected.Attrs().Data
	scale := 1e-4 // Where all that is expected is zero, a rounding error still passes.
	for _, x := range want {
		if !math.IsInf(x, 0) && !math.IsNaN(x) {
			scale = max(scale, math.Abs(x))
		}
	}
	worst := 0.0
	for i, x := range interp.Convert[float64](got) {
		if x == want[i] || (math.IsNaN(x) && math.IsNaN(want[i])) {
			continue
		}
		share := math.Abs(x-want[i]) / scale
		if !(share <= tolerance) {
			return 0, fmt.Errorf("element %d is %g, but %g is expected", i, got[i], float32(want[i]))
		}
		worst = max(worst, share)
	}
	return worst, nil
}
