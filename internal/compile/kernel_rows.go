package compile

import (
	"fmt"
	"slices"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/internal/compile/ir"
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
func (b *builder) rowFunction(known []phase) (f *function, row, element index.Expr) {
	innermost := b.rows[len(b.rows)-1]
	f = b.newFunction(lanesFor(innermost.size))
	for _, p := range known {
		for _, v := range p.results {
			f.given[v] = ir.Supplied{Role: ir.RowValue, Index: slices.Index(b.members, v)}
		}
	}
	along := func(name string, reduced bool) (position, offset index.Expr) {
		position = f.Var(name, b.rows.count(reduced))
		if innermost.reduced == reduced {
			position = f.vector(name, b.rows.count(reduced))
		}
		var sizes, strides []int
		stride := b.size
		for _, s := range b.rows {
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

func (b *builder) reduction() ir.Rows {
	var r ir.Rows
	phases := b.phases()
	for i, p := range phases {
		r.Phases = append(r.Phases, b.phase(phases[:i], p))
	}
	perRow, row, _ := b.rowFunction(phases)
	perElement, _, element := b.rowFunction(phases)
	for _, v := range b.members {
		if b.holds(v) == ownRow {
			perRow.store(v, row)
		} else {
			perElement.store(v, element)
		}
	}
	r.StoreRow, r.StoreElement = perRow.Function, perElement.Function
	r.Rows, r.Steps = b.rows.count(false), b.rows.count(true)
	if b.rows[len(b.rows)-1].reduced {
		r.Steps, r.FoldLanes = r.Steps/perRow.Lanes, perRow.Lanes > 1
	} else {
		r.Rows /= perRow.Lanes
	}
	return r
}

func (b *builder) phase(earlier []phase, p phase) ir.Phase {
	terms, _, element := b.rowFunction(earlier)
	settle, row, _ := b.rowFunction(earlier)
	for i, v := range p.reductions {
		terms.Results = append(terms.Results, terms.value(v.Arg(0), element))
		settle.given[v] = ir.Supplied{Role: ir.Total, Index: i}
	}
	for _, v := range p.results {
		settle.Add(ir.Keep{Index: slices.Index(b.members, v), Value: settle.value(v, row)})
	}
	return ir.Phase{Largest: p.reductions[0].Op() == graph.OpLargest, Terms: terms.Function, Settle: settle.Function}
}

// fillRows fills in rows.wgsl.
func (sh *shader) fillRows(r ir.Rows, alongRow bool, target Target) {
	var w wgslFile
	constants := shaders.Constants{"PHASES": len(r.Phases)}
	for i, p := range r.Phases {
		list := fmt.Sprintf("array<Value, %d>", len(p.Terms.Results))
		w.print(p.Terms, fmt.Sprintf("terms_%du(row: u32, i: u32) -> %s", i, list), list)
		w.print(p.Settle, fmt.Sprintf("settle_%du(row: u32, totals: %s)", i, list), "")
		constants[fmt.Sprintf("TERMS_%du", i)] = len(p.Terms.Results)
		constants[fmt.Sprintf("LARGEST_%du", i)] = oneIf(p.Largest)
	}
	w.print(r.StoreRow, "store_row(row: u32)", "")
	w.print(r.StoreElement, "store_element(row: u32, i: u32)", "")

	threads, together := scheduleRows(r.Rows, r.Steps, target)
	constants["THREAD_STRIDE"], constants["ROW_STRIDE"] = together, 1
	if alongRow {
		constants["THREAD_STRIDE"], constants["ROW_STRIDE"] = 1, threads
	}
	constants["THREADS"], constants["ROWS_PER_WORKGROUP"], constants["WORKGROUP"] = threads, together, threads*together
	constants["SHARED"] = oneIf(threads > 1)
	constants["FOLD_LANES"] = oneIf(r.FoldLanes)
	constants["STORES_ELEMENTS"] = oneIf(len(r.StoreElement.Body) > 0)
	sh.sizes, sh.workgroups = shaders.Constants{"ROWS": r.Rows, "STEPS": r.Steps}, ceilDiv(r.Rows, together)
	sh.assemble(&w, shaders.Rows, constants, r.StoreRow.Lanes)
}
