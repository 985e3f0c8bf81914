package cpu

import (
	"math"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/internal/compile/wasm"
)

// taskSteps is about how many vectors a task of elementwise work or of reductions has.
const taskSteps = 1024

func (on Features) mapRoutine(m ir.Map) ir.Routine {
	return on.newRoutine().finish(ceilDiv(m.Count, taskSteps), func(f *function, task wasm.Int) {
		f.eachOf(task, taskSteps, m.Count, func(i wasm.Int) { f.inline(m.Compute, parameters{"i": i}, nil) })
	})
}

func (on Features) rowsRoutine(r ir.Rows) ir.Routine {
	rows := max(taskSteps/r.Steps, 1)
	return on.newRoutine().finish(ceilDiv(r.Rows, rows), func(f *function, task wasm.Int) {
		f.eachOf(task, rows, r.Rows, func(row wasm.Int) {
			known := supplied{}
			for _, phase := range r.Phases {
				for k, total := range f.reduce(r, phase, row, known) {
					known[ir.Supplied{Role: ir.Total, Index: k}] = total
				}
				f.inline(phase.Settle, parameters{"row": row}, known)
			}
			f.inline(r.StoreRow, parameters{"row": row}, known)
			if len(r.StoreElement.Body) > 0 {
				f.For(r.Steps, func(i wasm.Int) { f.inline(r.StoreElement, parameters{"row": row, "i": i}, known) })
			}
		})
	})
}

// reduce passes over a row. It adds up in two levels, since one long sum in float32 would lose its last terms.
func (f *function) reduce(r ir.Rows, phase ir.Phase, row wasm.Int, known supplied) []wasm.Vec {
	const shortSum = 64
	combine, neutral := wasm.Add, wasm.Float(0)
	if phase.Largest {
		combine, neutral = wasm.Max, wasm.Float(math.Inf(-1))
	}
	start := func() []wasm.Vec {
		sums := make([]wasm.Vec, len(phase.Terms.Results))
		for k := range sums {
			sums[k] = f.Vec(neutral)
		}
		return sums
	}
	accumulate := func(sums, terms []wasm.Vec) {
		for k, sum := range sums {
			f.SetVec(sum, combine.Of(sum, terms[k]))
		}
	}
	totals := start()
	f.For(ceilDiv(r.Steps, shortSum), func(chunk wasm.Int) {
		partials := start()
		f.eachOf(chunk, shortSum, r.Steps, func(i wasm.Int) {
			accumulate(partials, f.inline(phase.Terms, parameters{"row": row, "i": i}, known))
		})
		accumulate(totals, partials)
	})
	for k := 0; k < len(totals) && r.FoldLanes; k++ {
		for _, order := range [][4]byte{{1, 0, 3, 2}, {2, 3, 0, 1}} {
			f.SetVec(totals[k], combine.Of(totals[k], totals[k].Permuted(order)))
		}
	}
	return totals
}
