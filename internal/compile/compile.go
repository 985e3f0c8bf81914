// Package compile turns a graph into a plan: kernels in WGSL or for the CPU, and the buffers that they read and write.
// It needs no GPU.
//
// First the passes rewrite the graph into another graph with the same values. Then the compiler
// chooses which values to store (store.go), groups them into kernels (fuse.go), builds each
// kernel's IR (kernel_*.go) and prints it, cuts long ones into parts (parts.go), and shares buffers among them
// (memory.go). verify.go checks the result of each pass and the plan, and dump.go prints them.
package compile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/pkg/graph"
)

// ErrTooLarge is wrapped by the error for a graph that the target has no room for.
var ErrTooLarge = errors.New("the job is too large")

// Target describes the device that a plan is for.
type Target struct {
	// CPU, if set, writes the kernels in place of WGSL. Software must be set too.
	CPU func(ir.Kernel) []ir.Routine
	// Software is set for an adapter that runs on the CPU, which wants few, large tiles.
	Software bool
	// SwiftShader is set too for Chromium's software adapter, which wants larger ones still.
	SwiftShader bool
	// StorageBuffers is the number of buffers that one kernel may bind. WebGPU grants at least 8.
	StorageBuffers int
	// BufferBytes is the size of the largest buffer that a kernel may bind.
	BufferBytes int
	// Skip names what to leave out, of [Optional]. The values stay the same.
	Skip []string
	// Tile, if set, is used for every contraction, to test or to tune.
	Tile *Tile
	// Observer may be nil.
	Observer Observer
}

// An Observer is shown the graph before the first pass and after each, and then the plan. [Dump] is one.
type Observer interface {
	Graph(title string, outputs []graph.Value)
	Plan(*Plan)
}

func (t Target) show(title string, outputs []graph.Value) {
	if t.Observer != nil {
		t.Observer.Graph(title, outputs)
	}
}

type pass struct {
	name     string
	optional bool
	rewrite  func(outputs []graph.Value, target Target) []graph.Value
}

var passes = []pass{
	{"expand", false, expand},
	{"simplify", true, simplify},
	{"heads", true, separateHeads},
	{"planes", true, gatherPlanes},
	{"layout", true, chooseLayouts},
	{"groups", true, reduceGroupsLast},
	{"split", true, splitLongLoops},
	{"simplify", true, simplify},
}

func (t Target) skips(name string) bool { return slices.Contains(t.Skip, name) }

// Optional lists what [Target.Skip] may name: passes, and then the later stages that only save time or memory.
func Optional() []string {
	var names []string
	for _, p := range passes {
		if p.optional && !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return append(names, "inline", "hoist", "fuse", "reuse")
}

// Compile returns a plan that computes the outputs. If any inputs are named as changing, the others
// are taken to be held over many runs, and what depends only on those is computed when they are written.
func Compile(outputs []graph.Value, target Target, changing ...string) (plan *Plan, err error) {
	defer graph.Catch(&err)
	if outputs, err = runPasses(passes, outputs, target); err != nil {
		return nil, err
	}
	storage := chooseStored(widenWeights(outputs), changing, target)
	kernels := fuse(storage, target)
	var shaders []shader
	for _, k := range kernels {
		written, err := k.write(target)
		if err != nil {
			return nil, err
		}
		shaders = append(shaders, written...)
	}
	if plan, err = planMemory(storage, shaders, target); err != nil {
		return nil, err
	}
	if target.Observer != nil {
		target.Observer.Plan(plan)
	}
	return plan, verifyPlan(plan, target)
}

func runPasses(passes []pass, outputs []graph.Value, target Target) ([]graph.Value, error) {
	target.show("input", outputs)
	kept, err := invariantsOf(outputs)
	if err != nil {
		return nil, err
	}
	for _, p := range passes {
		if p.optional && target.skips(p.name) {
			continue
		}
		outputs = p.rewrite(outputs, target)
		target.show("after "+p.name, outputs)
		if err := kept.verify(outputs); err != nil {
			return nil, fmt.Errorf("%w after the pass %s: %w", errInternal, p.name, err)
		}
	}
	return outputs, nil
}

// widenWeights has a kernel copy each output that is only a view of a weight. An output is read as
// float32, and the weight may be packed as fp16.
func widenWeights(outputs []graph.Value) []graph.Value {
	outputs = slices.Clone(outputs)
	for i, v := range outputs {
		if underStrides(v).Op() == graph.OpWeight {
			outputs[i] = v.Scale(1)
		}
	}
	return outputs
}
