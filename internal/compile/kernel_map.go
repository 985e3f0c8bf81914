package compile

import (
	"fmt"

	"github.com/fmps/fmps/shaders"
)

// elementwise fills in map.wgsl.
func (w *writer) elementwise() shader {
	const workgroup = 64
	f := w.newFunction(lanesFor(w.size))
	at := f.vector("i", w.size)
	for _, v := range w.members {
		f.store(v, at)
	}
	f.close("compute(i: u32)")

	count := w.size / f.lanes
	constants, sizes := shaders.Constants{"WORKGROUP": workgroup}, shaders.Constants{"COUNT": count}
	return w.assemble(fmt.Sprintf("map %d", w.size), shaders.Map, constants, sizes, f.lanes, ceilDiv(count, workgroup))
}
