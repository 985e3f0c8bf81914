package fmps

import (
	"context"
	"fmt"

	"github.com/fmps/fmps/pkg/graph"
)

// Linear returns the condition that a matrix, times a sample's numbers in order, gives these values. The
// matrix has a row for each value. Other numbers of the same shapes need no new plan.
func Linear(matrix, values *Array) Condition { return Condition{demand: equations{matrix, values}} }

type equations struct{ matrix, values *Array }

func (e equations) addTo(_ context.Context, g *goal, s slot) {
	mustBeReadable("matrix", e.matrix)
	mustBeReadable("list of values", e.values)
	rows, columns := len(e.values.Values), s.x.Size()
	if len(e.matrix.Values) != rows*columns {
		graph.Refuse("for %d values and samples of %d numbers, the matrix must have %d numbers, but has %d", rows, columns, rows*columns, len(e.matrix.Values))
	}
	mustBeFinite("matrix", e.matrix.Values)
	mustBeFinite("list of values", e.values.Values)
	g.addTerm(s, term{
		description: fmt.Sprint(rows, " equations"),
		inputs:      map[string][]float32{s.name + "matrix": e.matrix.Values, s.name + "values": e.values.Values},
		distance: func(x graph.Value) graph.Value {
			matrix, values := graph.Input(s.name+"matrix", rows, columns), graph.Input(s.name+"values", rows)
			return x.Reshape(-1, columns).MatMul(matrix.Transpose(1, 0)).Sub(values).Norm()
		},
	})
}
