package fmps

import (
	"fmt"

	"github.com/fmps/fmps/pkg/graph"
)

// Linear returns the condition that a matrix, times a sample's numbers in order, gives these values. The
// matrix has a row for each value. Other numbers of the same shapes need no new plan.
func Linear(matrix, values *Array) Condition { return Condition{equations: &equations{matrix, values}} }

type equations struct{ matrix, values *Array }

func (e *equations) term(name string, x graph.Value) term {
	sizeOf("matrix", e.matrix)
	sizeOf("list of values", e.values)
	rows, columns := len(e.values.Values), x.Size()
	if len(e.matrix.Values) != rows*columns {
		graph.Refuse("for %d values and samples of %d numbers, the matrix must have %d numbers, but has %d", rows, columns, rows*columns, len(e.matrix.Values))
	}
	mustBeFinite("matrix", e.matrix.Values)
	mustBeFinite("list of values", e.values.Values)
	return term{
		description: fmt.Sprint(rows, " equations"),
		inputs:      map[string][]float32{name + "matrix": e.matrix.Values, name + "values": e.values.Values},
		distance: func(x graph.Value) graph.Value {
			matrix, values := graph.Input(name+"matrix", rows, columns), graph.Input(name+"values", rows)
			return x.Reshape(-1, columns).MatMul(matrix.Transpose(1, 0)).Sub(values).Norm()
		},
	}
}
