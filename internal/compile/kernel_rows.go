package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/pkg/graph"
	"github.com/fmps/fmps/shaders"
)

// A phase is one pass over the rows.
type phase struct {
	reductions []graph.Value // all of one kind
	results    []graph.Value // every member with one value a row that is known after it
}

// phases puts each reduction in the earliest pass at which what it reads is known.
func (k *kernel) phases() []phase {
	var phases []phase
	passesBefore := map[graph.Value]int{}
	for _, v := range k.members {
		passes := 0
		for _, read := range k.reads[v] {
			passes = max(passes, passesBefore[read])
		}
		if v.Op().Kind() == graph.Reduction {
			for passes < len(phases) && phases[passes].reductions[0].Op() != v.Op() {
				passes++
			}
			if passes == len(phases) {
				phases = append(phases, phase{})
			}
			phases[passes].reductions = append(phases[passes].reductions, v)
			passes++
		}
		passesBefore[v] = passes
		if k.holds(v) == ownRow {
			phases[passes-1].results = append(phases[passes-1].results, v)
		}
	}
	return phases
}

// rowFunction starts a function of (row, i). It returns the offsets of the row and of the element.
// The lanes lie along the innermost axis, whether that is reduced or kept.
func (w *writer) rowFunction(known []phase) (f *function, row, element index.Expr) {
	innermost := w.rows[len(w.rows)-1]
	f = w.newFunction(lanesFor(innermost.size))
	for _, p := range known {
		for _, v := range p.results {
			f.given[v] = w.rowVariable(v)
		}
	}
	along := func(name string, reduced bool) (position, offset index.Expr) {
		position = f.Var(name, w.rows.count(reduced))
		if innermost.reduced == reduced {
			position = f.vector(name, w.rows.count(reduced))
		}
		var sizes, strides []int
		stride := w.size
		for _, s := range w.rows {
			stride /= s.size
			if s.reduced == reduced {
				sizes, strides = append(sizes, s.size), append(strides, stride)
			}
		}
		return position, f.Restride(position, sizes, strides)
	}
	row, start := along("row", false)
	_, step := along("i", true)
	return f, row, start.Plus(step)
}

func (w *writer) rowVariable(v graph.Value) string {
	return fmt.Sprintf("row_value%d", slices.Index(w.members, v))
}

// reduction fills in rows.wgsl.
func (w *writer) reduction(target Target) shader {
	phases := w.phases()
	constants := shaders.Constants{"PHASES": len(phases)}
	for i, p := range phases {
		w.writePhase(phases[:i], p)
		constants[fmt.Sprintf("TERMS_%du", i)] = len(p.reductions)
		constants[fmt.Sprintf("LARGEST_%du", i)] = oneIf(p.reductions[0].Op() == graph.OpLargest)
	}
	perRow, row, _ := w.rowFunction(phases)
	perElement, _, element := w.rowFunction(phases)
	for _, v := range w.members {
		if w.holds(v) == ownRow {
			perRow.store(v, row)
		} else {
			perElement.store(v, element)
		}
	}
	perRow.close("store_row(row: u32)")
	perElement.close("store_element(row: u32, i: u32)")

	lanes, alongRow := perRow.lanes, w.rows[len(w.rows)-1].reduced
	rows, steps := w.rows.count(false)/lanes, w.rows.count(true)
	if alongRow {
		rows, steps = w.rows.count(false), w.rows.count(true)/lanes
	}
	threads, together := scheduleRows(rows, steps, target)
	constants["THREAD_STRIDE"], constants["ROW_STRIDE"] = together, 1
	if alongRow {
		constants["THREAD_STRIDE"], constants["ROW_STRIDE"] = 1, threads
	}
	constants["THREADS"], constants["ROWS_PER_WORKGROUP"], constants["WORKGROUP"] = threads, together, threads*together
	constants["SHARED"] = oneIf(threads > 1)
	constants["FOLD_LANES"] = oneIf(alongRow && lanes > 1)
	constants["STORES_ELEMENTS"] = oneIf(perElement.body.Len() > 0)
	label := fmt.Sprintf("rows %d of %d", w.rows.count(false), w.rows.count(true))
	return w.assemble(label, shaders.Rows, constants, shaders.Constants{"ROWS": rows, "STEPS": steps}, lanes,
		ceilDiv(rows, together))
}

func (w *writer) writePhase(earlier []phase, p phase) {
	f, _, element := w.rowFunction(earlier)
	terms := make([]string, len(p.reductions))
	for i, v := range p.reductions {
		terms[i] = f.value(v.Arg(0), element)
	}
	list := fmt.Sprintf("array<Value, %d>", len(terms))
	f.line("return %s(%s);", list, strings.Join(terms, ", "))
	f.close("terms_%du(row: u32, i: u32) -> %s", len(earlier), list)

	f, row, _ := w.rowFunction(earlier)
	for i, v := range p.reductions {
		f.given[v] = fmt.Sprintf("totals[%d]", i)
	}
	for _, v := range p.results {
		fmt.Fprintf(&w.functions, "var<private> %s: Value;\n", w.rowVariable(v))
		f.line("%s = %s;", w.rowVariable(v), f.value(v, row))
	}
	f.close("settle_%du(row: u32, totals: %s)", len(earlier), list)
}
