package compile

import (
	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/shaders"
)

func (b *builder) elementwise() ir.Map {
	f := b.newFunction(lanesFor(b.size))
	at := f.vector("i", b.size)
	for _, v := range b.members {
		f.store(v, at)
	}
	return ir.Map{Count: b.size / f.Lanes, Compute: f.Function}
}

// fillMap fills in map.wgsl.
func (sh *shader) fillMap(m ir.Map) {
	const workgroup = 64
	var w wgslFile
	w.print(m.Compute, "compute(i: u32)", "")
	sh.sizes, sh.workgroups = shaders.Constants{"COUNT": m.Count}, ceilDiv(m.Count, workgroup)
	sh.assemble(&w, shaders.Map, shaders.Constants{"WORKGROUP": workgroup}, m.Compute.Lanes)
}
