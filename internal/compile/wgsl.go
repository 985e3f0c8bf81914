package compile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/pkg/graph"
)

// decoders say how four numbers lie in a buffer, and which function of halves.wgsl widens them.
var decoders = map[graph.Encoding]struct{ element, function string }{
	graph.Float32:  {"vec4<f32>", ""},
	graph.Float16:  {"vec2<u32>", "widen_f16"},
	graph.BFloat16: {"vec2<u32>", "widen_bf16"},
}

// A wgslFile collects the functions that a shader's template expects to be supplied.
type wgslFile struct {
	functions  strings.Builder
	usesMath   bool
	usesHalves bool
}

// A wgslFunction is one of those being printed.
type wgslFunction struct {
	*wgslFile
	index.Printer
	lanes int
	names []string // of the values
	body  strings.Builder
	lets  int
}

// print adds a function. Its results are passed to the constructor of its return type, unless that is empty.
func (w *wgslFile) print(f *ir.Function, signature, constructor string) {
	p := &wgslFunction{wgslFile: w, lanes: f.Lanes}
	p.Printer = index.NewPrinter(p.let)
	for _, instruction := range f.Body {
		p.names = append(p.names, p.instruction(instruction))
	}
	if results := strings.Join(p.all(f.Results), ", "); constructor != "" {
		p.line("return %s(%s);", constructor, results)
	} else if results != "" {
		p.line("return %s;", results)
	}
	fmt.Fprintf(&w.functions, "fn %s {\n%s}\n", signature, &p.body)
}

// instruction returns the name of the result.
func (p *wgslFunction) instruction(instruction ir.Instruction) string {
	switch i := instruction.(type) {
	case ir.Supplied:
		return suppliedName(i)
	case ir.Literal:
		return p.construct(strconv.FormatFloat(float64(float32(i.Number)), 'e', -1, 64) + "f")
	case ir.Load:
		return p.load(i)
	case ir.Apply:
		p.usesMath = p.usesMath || ir.Formulas[i.Op].UsesMath
		return p.let(ir.Formulas[i.Op].With(p.all(i.Args)))
	case ir.Pack:
		lanes := make([]string, len(i.Values))
		for k, v := range i.Values {
			lanes[k] = p.scalar(v)
		}
		return p.construct(strings.Join(lanes, ", "))
	case ir.Pick:
		p.line("var components = %s;", p.names[i.From]) // wgpu indexes only variables dynamically.
		return p.let(fmt.Sprintf("components[%s & 3u]", i.Parameter))
	case ir.Guard:
		return p.let(fmt.Sprintf("select(%s, %s, %s)", p.names[i.Fill], p.names[i.Value], p.Test(i.Inside)))
	case ir.Position:
		p.Rename(i.Variable, p.let(fmt.Sprintf("min(u32(max(%s, 0.0f)), %du)", p.scalar(i.From), i.Limit-1)))
	case ir.Store:
		value := p.names[i.Value]
		if i.Lanes == 1 {
			value = p.scalar(i.Value)
		}
		p.line("buffer%d[%s] = %s;", i.Buffer, p.Expr(i.At), value)
	case ir.Keep:
		name := suppliedName(ir.Supplied{Role: ir.RowValue, Index: i.Index})
		fmt.Fprintf(&p.functions, "var<private> %s: Value;\n", name)
		p.line("%s = %s;", name, p.names[i.Value])
	}
	return ""
}

func suppliedName(s ir.Supplied) string {
	switch s.Role {
	case ir.Total:
		return fmt.Sprintf("totals[%d]", s.Index)
	case ir.RowValue:
		return fmt.Sprintf("row_value%d", s.Index)
	default:
		return "sums"
	}
}

func (p *wgslFunction) load(l ir.Load) string {
	text := fmt.Sprintf("buffer%d[%s]", l.Buffer, p.Expr(l.Vector))
	if widen := decoders[l.Encoding].function; widen != "" {
		text, p.usesHalves = widen+"("+text+")", true
	}
	if l.Whole {
		return p.let(text)
	}
	return p.construct(fmt.Sprintf("%s[%s]", text, p.Expr(l.Component)))
}

func (p *wgslFunction) line(format string, args ...any) {
	fmt.Fprintf(&p.body, "  "+format+"\n", args...)
}

func (p *wgslFunction) let(definition string) string {
	p.lets++
	name := "v" + strconv.Itoa(p.lets)
	p.line("let %s = %s;", name, definition)
	return name
}

func (p *wgslFunction) construct(args string) string {
	return p.let(vectorType("f32", p.lanes) + "(" + args + ")")
}

// scalar returns a value's first lane.
func (p *wgslFunction) scalar(v ir.Value) string {
	if p.lanes == 1 {
		return p.names[v]
	}
	return p.names[v] + ".x"
}

func (p *wgslFunction) all(values []ir.Value) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = p.names[v]
	}
	return names
}

func vectorType(scalar string, lanes int) string {
	if lanes == 1 {
		return scalar
	}
	return "vec4<" + scalar + ">"
}
