// Package compile turns a graph into a plan: WGSL kernels, and the buffers that they read and write.
// It needs no GPU.
//
// First the passes rewrite the graph into another graph with the same values. Then the compiler
// chooses which values to store (store.go), groups them into kernels (fuse.go), writes each
// kernel's shader (kernel_*.go), and shares buffers among them (memory.go).
package compile

import (
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// Target describes the device that a plan is for.
type Target struct {
	// Software is set for an adapter that runs on the CPU, which wants few, large tiles.
	Software bool
	// StorageBuffers is the number of buffers that one kernel may bind. WebGPU grants at least 8.
	StorageBuffers int
	// BufferBytes is the size of the largest buffer that a kernel may bind.
	BufferBytes int
	// Skip names optional passes to leave out. The values stay the same.
	Skip []string
}

type pass struct {
	name     string
	optional bool
	rewrite  func(outputs []graph.Value) []graph.Value
}

var passes = []pass{
	{"expand", false, expand},
	{"simplify", true, simplify},
	{"planes", true, gatherPlanes},
	{"layout", true, chooseLayouts},
	{"split", false, splitLongLoops},
	{"simplify", true, simplify},
}

// Compile returns a plan that computes the outputs.
func Compile(outputs []graph.Value, target Target) (plan *Plan, err error) {
	defer graph.Catch(&err)
	for _, p := range passes {
		if !p.optional || !slices.Contains(target.Skip, p.name) {
			outputs = p.rewrite(outputs)
		}
	}
	storage := chooseStored(widenWeights(outputs), target)
	kernels := fuse(storage, target)
	shaders := make([]shader, len(kernels))
	for i, k := range kernels {
		if shaders[i], err = k.write(target); err != nil {
			return nil, err
		}
	}
	return planMemory(storage, shaders, target)
}

// widenWeights has a kernel copy each output that is only a view of a weight. An output is read as
// float32, and the weight may be packed in 16 bits.
func widenWeights(outputs []graph.Value) []graph.Value {
	outputs = slices.Clone(outputs)
	for i, v := range outputs {
		if underStrides(v).Op() == graph.OpWeight {
			outputs[i] = v.Scale(1)
		}
	}
	return outputs
}
