package compile

import (
	"fmt"
	"slices"

	"github.com/fmps/fmps/pkg/graph"
)

// planMemory gives each stored value a buffer. Once nothing will read a value again, its buffer
// goes to a later one.
func planMemory(s *storage, shaders []shader, target Target) (*Plan, error) {
	m := memory{
		storage: s, plan: &Plan{Inputs: map[string]int{}, Held: map[string]bool{}}, bufferOf: map[graph.Value]int{},
	}
	slices.SortStableFunc(shaders, func(a, b shader) int { return int(a.stage - b.stage) })

	lastUse := map[graph.Value]int{}
	for i, sh := range shaders {
		for _, b := range sh.bindings {
			lastUse[b.value] = i
			if s.uploaded(b.value) || sh.stage != s.stages[b.value] || target.skips("reuse") {
				lastUse[b.value] = len(shaders) // Every step reads it again.
			}
		}
	}
	for _, v := range s.outputs {
		lastUse[v] = len(shaders)
	}

	sources := map[string]int{}
	for i, sh := range shaders {
		source := sh.source()
		if _, seen := sources[source]; !seen {
			sources[source], m.plan.Shaders = len(m.plan.Shaders), append(m.plan.Shaders, source)
		}
		dispatch := Dispatch{
			Label: sh.label, Shader: sources[source], Workgroups: sh.workgroups, FLOPs: sh.flops, Bytes: sh.bytes,
			ScratchBytes: sh.scratchBytes,
		}
		for _, b := range sh.bindings {
			dispatch.Buffers = append(dispatch.Buffers, m.buffer(b.value))
			if b.written() {
				dispatch.Written = append(dispatch.Written, m.buffer(b.value))
			}
		}
		if sh.uniform != nil {
			dispatch.Buffers = append(dispatch.Buffers, len(m.plan.Buffers))
			m.plan.Buffers = append(m.plan.Buffers, Buffer{Len: len(sh.uniform), Uniform: sh.uniform})
		}
		for _, b := range sh.bindings {
			if lastUse[b.value] == i {
				m.free = append(m.free, m.bufferOf[b.value])
			}
		}
		list := map[stage]*[]Dispatch{atLoad: &m.plan.Setup, whenHeld: &m.plan.Prepare, everyStep: &m.plan.Step}[sh.stage]
		*list = append(*list, dispatch)
	}
	for _, v := range s.outputs {
		m.plan.Outputs = append(m.plan.Outputs, Output{m.buffer(v), v.Size()})
	}

	for _, b := range m.plan.Buffers {
		if b.Bytes() > target.BufferBytes {
			return nil, fmt.Errorf("%w: a tensor of %d MiB is larger than this device's limit of %d MiB",
				ErrTooLarge, ceilDiv(b.Bytes(), 1<<20), target.BufferBytes>>20)
		}
	}
	return m.plan, nil
}

type memory struct {
	*storage
	plan     *Plan
	bufferOf map[graph.Value]int
	free     []int
}

func (m *memory) buffer(v graph.Value) int {
	if _, assigned := m.bufferOf[v]; !assigned {
		m.bufferOf[v] = m.assign(v)
	}
	return m.bufferOf[v]
}

func (m *memory) assign(v graph.Value) int {
	if v.Op() == graph.OpInput {
		if id, seen := m.plan.Inputs[v.Attrs().Name]; seen {
			return id
		}
		m.plan.Inputs[v.Attrs().Name], m.plan.Held[v.Attrs().Name] = len(m.plan.Buffers), m.stages[v] == whenHeld
	}
	if !m.uploaded(v) {
		if id, ok := m.reuse(v.Size()); ok {
			return id
		}
	}
	m.plan.Buffers = append(m.plan.Buffers, Buffer{Len: v.Size(), Data: v.Attrs().Data, Weight: m.packings[v]})
	return len(m.plan.Buffers) - 1
}

// reuse takes the smallest free buffer that is large enough, unless most of it would be wasted.
func (m *memory) reuse(size int) (id int, ok bool) {
	best := -1
	for i, id := range m.free {
		if n := m.plan.Buffers[id].Len; n >= size && n <= 4*size && (best < 0 || n < m.plan.Buffers[m.free[best]].Len) {
			best = i
		}
	}
	if best < 0 {
		return 0, false
	}
	id = m.free[best]
	m.free = slices.Delete(m.free, best, best+1)
	return id, true
}
