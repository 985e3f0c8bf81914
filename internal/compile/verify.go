package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// errInternal marks a fault of the compiler, and not of the graph that it was given.
var errInternal = errors.New("internal compiler error")

// invariants are what every pass must keep of a graph. Package graph has already checked the shapes of each node.
type invariants struct {
	outputs []graph.Shape
	inputs  map[string]int // their sizes, by name
}

func invariantsOf(outputs []graph.Value) (invariants, error) {
	c := invariants{inputs: map[string]int{}}
	for _, v := range outputs {
		c.outputs = append(c.outputs, v.Shape())
	}
	for _, v := range graph.Sort(outputs...) {
		if v.Op() != graph.OpInput {
			continue
		}
		name := v.Attrs().Name
		if size, seen := c.inputs[name]; seen && size != v.Size() {
			return c, fmt.Errorf("the input %q has both %d and %d numbers", name, size, v.Size())
		}
		c.inputs[name] = v.Size()
	}
	return c, nil
}

// verify checks a graph after any pass.
func (c invariants) verify(outputs []graph.Value) error {
	if len(outputs) != len(c.outputs) {
		return fmt.Errorf("%d outputs became %d", len(c.outputs), len(outputs))
	}
	for i, v := range outputs {
		if !v.Shape().Equal(c.outputs[i]) {
			return fmt.Errorf("output %d changed its shape from %v to %v", i, c.outputs[i], v.Shape())
		}
	}
	for _, v := range graph.Sort(outputs...) {
		if v.Op().Kind() == graph.Normalization {
			return fmt.Errorf("a %s is left, which no kernel computes", v.Op())
		}
		if name := v.Attrs().Name; v.Op() == graph.OpInput && c.inputs[name] != v.Size() {
			return fmt.Errorf("the input %q of %d numbers is not one of the graph's", name, v.Size())
		}
	}
	return nil
}

// verifyPlan checks that each dispatch is within the target's limits, reads only buffers that have been filled, and
// writes to none that the host fills or that it binds twice.
func verifyPlan(plan *Plan, target Target) error {
	fromHost := make([]bool, len(plan.Buffers))
	for id, b := range plan.Buffers {
		fromHost[id] = b.Data != nil || b.Weight != nil || b.Uniform != nil || b.Len == 0
	}
	for _, id := range plan.Inputs {
		fromHost[id] = true
	}
	filled := slices.Clone(fromHost)
	for _, d := range slices.Concat(plan.Setup, plan.Prepare, plan.Step) {
		if err := verifyDispatch(plan, d, target, fromHost, filled); err != nil {
			return fmt.Errorf("%w in the kernel %s: %w", errInternal, d.Label, err)
		}
		for _, id := range d.Written {
			filled[id] = true
		}
	}
	for i, output := range plan.Outputs {
		if !filled[output.Buffer] || output.Len > plan.Buffers[output.Buffer].Len {
			return fmt.Errorf("%w: output %d is not all computed", errInternal, i)
		}
	}
	return nil
}

func verifyDispatch(plan *Plan, d Dispatch, target Target, fromHost, filled []bool) error {
	storage := 0
	for i, id := range d.Buffers {
		switch written := slices.Contains(d.Written, id); {
		case written && (fromHost[id] || slices.Contains(d.Buffers[:i], id)):
			return fmt.Errorf("it overwrites buffer %d, which is still needed", id)
		case !written && !filled[id]:
			return fmt.Errorf("it reads buffer %d before that is written", id)
		case plan.Buffers[id].Uniform == nil:
			storage++
		}
	}
	if storage > target.StorageBuffers || (d.Workgroups > mostWorkgroups && target.CPU == nil) {
		return fmt.Errorf("its %d buffers or %d workgroups are over the device's limits", storage, d.Workgroups)
	}
	return nil
}
