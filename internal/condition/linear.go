package condition

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/pkg/graph"
)

// Linear asks that a matrix, times the flattened sample, give these values.
func Linear(matrix, values *raster.Array) Condition {
	return Condition{kind: equations{matrix, values}}
}

type equations struct{ matrix, values *raster.Array }

func (e equations) addTo(_ context.Context, o *Objective, s slot) error {
	err := cmp.Or(raster.CheckReadable("matrix", e.matrix), raster.CheckReadable("list of values", e.values))
	if err != nil {
		return err
	}
	rows, columns := len(e.values.Values), s.x.Size()
	if len(e.matrix.Values) != rows*columns {
		return fmt.Errorf("for %d values and samples of %d numbers, the matrix must have %d numbers, but has %d",
			rows, columns, rows*columns, len(e.matrix.Values))
	}
	o.addTerm(s, term{
		inputs: map[string][]float32{s.name + "matrix": e.matrix.Values, s.name + "values": e.values.Values},
		distance: func(x graph.Value) graph.Value {
			matrix, values := graph.Input(s.name+"matrix", rows, columns), graph.Input(s.name+"values", rows)
			return x.Reshape(-1, columns).MatMul(matrix.Transpose(1, 0)).Sub(values).Norm()
		},
	})
	return cmp.Or(raster.CheckFinite("matrix", e.matrix.Values), raster.CheckFinite("list of values", e.values.Values))
}
