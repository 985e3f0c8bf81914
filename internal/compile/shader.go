package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/pkg/graph"
	"github.com/fmps/fmps/shaders"
)

// A shader is a kernel written out. Its source names no value, so like layers share it.
type shader struct {
	label        string
	flops        int
	stage        stage
	bytes        int
	bindings     []binding
	workgroups   int
	scratchBytes int
	sizes        shaders.Constants // of the problem, and not of the schedule
	code         string            // the rest of the WGSL, or a CPU's routine
	uniform      []uint32          // the contents of a last binding, if it has one
}

func (sh shader) source() string { return shaders.Expand(sh.sizes) + sh.code }

// A binding is a kernel's use of a buffer.
type binding struct {
	value        graph.Value
	encoding     graph.Encoding // of one that is read
	writtenLanes int            // the floats in each store, or 0 if it is read
}

func (b binding) written() bool { return b.writtenLanes > 0 }

// A builder turns a kernel's members into its IR.
type builder struct {
	*kernel
	bindings []binding
}

// bind returns a buffer's place among the bindings.
func (b *builder) bind(use binding) int {
	if !slices.Contains(b.bindings, use) {
		b.bindings = append(b.bindings, use)
	}
	return slices.Index(b.bindings, use)
}

// write returns the dispatches that compute a kernel.
func (k *kernel) write(target Target) ([]shader, error) {
	b, sh := &builder{kernel: k}, shader{stage: k.stages[k.members[0]]}
	var built ir.Kernel
	switch v := k.members[0]; {
	case k.contracts():
		built, sh.flops = b.contraction(), contractionOf(v).flops()
		sh.label = fmt.Sprintf("%v %v by %v", v.Op(), v.Arg(0).Shape(), v.Arg(1).Shape())
	case k.rows != nil:
		built, sh.label = b.reduction(), fmt.Sprintf("rows %d of %d", k.rows.count(false), k.rows.count(true))
	default:
		built, sh.label = b.elementwise(), fmt.Sprintf("map %d", k.size)
	}
	sh.bindings = b.bindings
	for _, use := range sh.bindings {
		sh.bytes += Buffer{Len: use.value.Size(), Weight: k.packings[use.value]}.Bytes()
	}
	if target.CPU != nil {
		return k.routines(sh, target.CPU(built)), nil
	}
	switch built := built.(type) {
	case ir.Contraction:
		if err := sh.fillContract(built, contractionOf(k.members[0]), target); err != nil {
			return nil, err
		}
	case ir.Rows:
		sh.fillRows(built, k.rows[len(k.rows)-1].reduced, target)
	case ir.Map:
		sh.fillMap(built)
	}
	return sh.parts(), nil
}

// routines returns a dispatch for each routine of a kernel. One that packs weights runs only as often as they change.
func (k *kernel) routines(whole shader, routines []ir.Routine) (dispatches []shader) {
	var packed graph.Value
	for _, r := range routines {
		sh, use := whole, binding{value: packed}
		if r.PackedLen > 0 {
			packed = graph.Scalar(0).Broadcast(r.PackedLen) // It only names the buffer.
			sh.label, sh.flops, sh.stage = "pack for "+whole.label, 0, k.stages[k.members[0].Arg(1)]
			k.stages[packed], use = sh.stage, binding{value: packed, writtenLanes: 4}
		}
		sh.code, sh.workgroups, sh.scratchBytes, sh.bindings = r.Code, r.Tasks, r.ScratchBytes, nil
		for _, place := range r.Buffers {
			if place == ir.Packed {
				sh.bindings = append(sh.bindings, use)
			} else {
				sh.bindings = append(sh.bindings, whole.bindings[place])
			}
		}
		dispatches = append(dispatches, sh)
	}
	return dispatches
}

// assemble completes the shader's WGSL. Its Value type has the given number of lanes.
func (sh *shader) assemble(w *wgslFile, template shaders.Template, constants shaders.Constants, lanes int) {
	var source strings.Builder
	fmt.Fprintf(&source, "alias Value = %s;\n", vectorType("f32", lanes))
	templates := []shaders.Template{shaders.Grid, template}
	if w.usesMath {
		fmt.Fprintf(&source, "alias Bits = %s;\n", vectorType("u32", lanes))
		templates = append(templates, shaders.Math)
	}
	if w.usesHalves {
		templates = append(templates, shaders.Halves)
	}
	for i, b := range sh.bindings {
		access, element := "read", decoders[b.encoding].element
		if b.written() {
			access, element = "read_write", vectorType("f32", b.writtenLanes)
		}
		fmt.Fprintf(&source, "@group(0) @binding(%d) var<storage, %s> buffer%d: array<%s>;\n", i, access, i, element)
	}
	source.WriteString(shaders.Expand(constants, templates...))
	sh.code = source.String() + w.functions.String()
}

// lanesFor returns how many of n neighbouring elements an invocation handles at once.
func lanesFor(n int) int {
	if n%4 == 0 {
		return 4
	}
	return 1
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}
