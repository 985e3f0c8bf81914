package compile

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/fmps/fmps/pkg/graph"
)

// Dump is an [Observer] that prints all that it is shown.
type Dump struct{ io.Writer }

// Graph prints a value a line, as in "v7 = sum v6 [1 4 1] axes=[2]".
func (w Dump) Graph(title string, outputs []graph.Value) {
	text, names := fmt.Appendf(nil, "== %s\n", title), map[graph.Value]int{}
	appendNames := func(values []graph.Value) {
		for _, v := range values {
			text = fmt.Appendf(text, " v%d", names[v])
		}
	}
	for i, v := range graph.Sort(outputs...) {
		names[v], text = i, fmt.Appendf(text, "v%d = %s", i, v.Op())
		appendNames(v.Args())
		text = fmt.Appendf(text, " %v%s\n", v.Shape(), attributesOf(v))
	}
	text = append(text, "return"...)
	appendNames(outputs)
	_, _ = w.Write(append(text, '\n')) // A dump must not fail a compilation.
}

func attributesOf(v graph.Value) string {
	const shown = 8 // numbers of a constant
	switch a := v.Attrs(); v.Op() {
	case graph.OpInput:
		return fmt.Sprintf(" %q", a.Name)
	case graph.OpConst:
		return fmt.Sprintf(" starting %.4g", a.Data[:min(len(a.Data), shown)])
	case graph.OpWeight:
		return fmt.Sprintf(" offset=%d", a.Weight.Offset)
	case graph.OpSlice, graph.OpPad, graph.OpGather:
		return fmt.Sprintf(" axis=%d start=%d step=%d fill=%g", a.Axis, a.Start, a.Step, a.Number)
	case graph.OpConv:
		return fmt.Sprintf(" %+v", a.Window)
	case graph.OpTranspose, graph.OpSum, graph.OpLargest, graph.OpNormalize, graph.OpSoftmax:
		return fmt.Sprintf(" axes=%v", a.Axes)
	default:
		return ""
	}
}

// Plan prints the dispatches of each stage, and then the shaders.
func (w Dump) Plan(plan *Plan) {
	var text []byte
	for i, dispatches := range [][]Dispatch{plan.Setup, plan.Prepare, plan.Step} {
		text = fmt.Appendf(text, "== %s\n", []string{"setup", "prepare", "step"}[i])
		for _, d := range dispatches {
			text = fmt.Appendf(text, "%s: shader %d, %d workgroups, binds %v, writes %v\n",
				d.Label, d.Shader, d.Workgroups, d.Buffers, d.Written)
		}
	}
	for i, source := range plan.Shaders {
		if !utf8.ValidString(source) {
			source = fmt.Sprint(len(source), " bytes of WebAssembly")
		}
		text = fmt.Appendf(text, "== shader %d\n%s\n", i, source)
	}
	_, _ = w.Write(text) // A dump must not fail a compilation.
}
