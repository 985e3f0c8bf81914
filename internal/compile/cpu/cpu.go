// Package cpu prints kernels as WebAssembly with SIMD. It has the CPU's loop nests.
// All that comes before them is shared with WGSL.
//
// Each routine is a module that imports one memory and exports [Entry].
package cpu

import (
	"slices"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/internal/compile/wasm"
)

// Entry names a routine's function. It takes the address of a table with the address of each buffer, that of the
// thread's scratch memory, a first task, and a later one to stop before.
const Entry = "run"

// Features describe the engine that will run the routines.
type Features struct {
	// RelaxedSIMD allows a fused multiply-add.
	RelaxedSIMD bool
	// SharedMemory is set if the memory is declared as shared between threads.
	SharedMemory bool
	// SlowSplats is set if loading a float into all lanes takes several instructions, as it does in wazero.
	SlowSplats bool
}

// Print is the CPU of a compile.Target.
func (on Features) Print(kernel ir.Kernel) []ir.Routine {
	switch k := kernel.(type) {
	case ir.Map:
		return []ir.Routine{on.mapRoutine(k)}
	case ir.Rows:
		return []ir.Routine{on.rowsRoutine(k)}
	default:
		return contractionRoutines(contraction{k.(ir.Contraction), on})
	}
}

// A routine is a module being written.
type routine struct {
	Features
	module       wasm.Module
	buffers      []int
	scratchBytes int
}

func (on Features) newRoutine() *routine { return &routine{Features: on} }

// A function is one of a routine's. Before its own parameters it has the table and the scratch memory.
type function struct {
	*wasm.Func
	routine *routine
	bases   map[int]wasm.Int
}

const sharedParameters = 2

// function adds one, and returns its own parameters.
func (r *routine) function(params int) (*function, []wasm.Int) {
	f := &function{r.module.Func(sharedParameters + params), r, map[int]wasm.Int{}}
	own := make([]wasm.Int, params)
	for i := range own {
		own[i] = f.Param(sharedParameters + i)
	}
	return f, own
}

func (f *function) call(callee *function, args ...wasm.Int) {
	f.Call(callee.Func, append([]wasm.Int{f.Param(0), f.Param(1)}, args...)...)
}

// base returns the address of one of the kernel's bindings.
func (f *function) base(buffer int) wasm.Int {
	if !slices.Contains(f.routine.buffers, buffer) {
		f.routine.buffers = append(f.routine.buffers, buffer)
	}
	if f.bases[buffer] == "" {
		f.bases[buffer] = f.AtEntry(wasm.LoadInt(f.Param(0), 4*slices.Index(f.routine.buffers, buffer)))
	}
	return f.bases[buffer]
}

// A region is an offset into the scratch memory.
type region int

// reserve returns a region of so many floats.
func (r *routine) reserve(floats int) region {
	start := region(r.scratchBytes)
	r.scratchBytes += floats * floatBytes
	return start
}

// at returns the address of a float in a region.
func (f *function) at(r region, float wasm.Int) wasm.Int {
	return f.Param(1).Plus(int(r)).Add(float.Times(floatBytes))
}

// finish ends a routine whose work is a function of the task's number.
func (r *routine) finish(tasks int, work func(f *function, task wasm.Int)) ir.Routine {
	one, task := r.function(1)
	work(one, task[0])
	// A task is a call of its own, since an engine swaps in optimised code only at a function's next call.
	entry, bounds := r.function(2)
	entry.Range(bounds[0], bounds[1], 1, func(task wasm.Int) { entry.call(one, task) })
	return ir.Routine{
		Code: r.module.Encode(Entry, entry.Func, r.SharedMemory), Buffers: r.buffers, Tasks: tasks,
		ScratchBytes: r.scratchBytes,
	}
}

// multiplyAdd returns a*b + c.
func (f *function) multiplyAdd(a, b, c wasm.Vec) wasm.Vec {
	if f.routine.RelaxedSIMD {
		return wasm.RelaxedMultiplyAdd.Of(a, b, c)
	}
	return wasm.Add.Of(c, wasm.Mul.Of(a, b))
}

// eachOf loops over the items of a task, when n of them are dealt out so many at a time.
func (f *function) eachOf(task wasm.Int, each, n int, body func(i wasm.Int)) {
	first := f.Int(task.Times(each))
	f.Range(first, f.Int(f.Int(first.Plus(each)).Min(n)), 1, body)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
