package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fmps/fmps/pkg/graph"
	"github.com/fmps/fmps/shaders"
)

// A shader is a kernel written out. Its source names no value, so like layers share it.
type shader struct {
	label      string
	flops      int
	stage      stage
	bytes      int
	bindings   []binding
	workgroups int
	shared     string   // the source, if others have it too
	uniform    []uint32 // then, its own sizes

	// The source is made of these.
	sizes     shaders.Constants // the template's constants that could as well be variables
	template  string
	functions string
}

func (sh shader) source() string {
	if sh.shared != "" {
		return sh.shared
	}
	return shaders.Expand(sh.sizes) + sh.template + sh.functions
}

type binding struct {
	value   graph.Value
	element string // its WGSL type
	written bool
}

func (k *kernel) write(target Target) (shader, error) {
	w := &writer{kernel: k}
	switch {
	case k.contracts():
		return w.contraction(target)
	case k.rows != nil:
		return w.reduction(target), nil
	default:
		return w.elementwise(), nil
	}
}

// A writer collects the parts of a shader that its template expects to be supplied.
type writer struct {
	*kernel
	bindings   []binding
	functions  strings.Builder
	usesMath   bool
	usesHalves bool
}

// bind returns the name of a buffer.
func (w *writer) bind(b binding) string {
	if !slices.Contains(w.bindings, b) {
		w.bindings = append(w.bindings, b)
	}
	return fmt.Sprintf("buffer%d", slices.Index(w.bindings, b))
}

// assemble completes the shader. Its Value type has the given number of lanes.
func (w *writer) assemble(
	label string, template shaders.Template, constants, sizes shaders.Constants, lanes, workgroups int,
) shader {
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
	bytes := 0
	for i, b := range w.bindings {
		bytes += Buffer{Len: b.value.Size(), Weight: w.packings[b.value]}.Bytes()
		access := "read"
		if b.written {
			access = "read_write"
		}
		fmt.Fprintf(&source, "@group(0) @binding(%d) var<storage, %s> buffer%d: array<%s>;\n", i, access, i, b.element)
	}
	source.WriteString(shaders.Expand(constants, templates...))
	return shader{
		label: label, stage: w.stages[w.members[0]], bindings: w.bindings, bytes: bytes, workgroups: workgroups,
		sizes: sizes, template: source.String(), functions: w.functions.String(),
	}
}

func vectorType(scalar string, lanes int) string {
	if lanes == 1 {
		return scalar
	}
	return "vec4<" + scalar + ">"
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
