package graphtest

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// Eval returns v's elements, computed on the host.
func Eval(tb testing.TB, v graph.Value, inputs interp.Inputs) []float64 {
	tb.Helper()
	data, err := interp.Run(v, inputs)
	require.NoError(tb, err)
	return data
}

// RequireNear fails unless each number is within the tolerance, which is a share of the largest
// expected magnitude, or of 1 if that is larger.
func RequireNear[T float32 | float64](tb testing.TB, want []float64, got []T, tolerance float64, what ...any) {
	tb.Helper()
	require.Len(tb, got, len(want), what...)
	scale := 1.0
	for _, x := range want {
		scale = max(scale, math.Abs(x))
	}
	for i, x := range want {
		if !(math.Abs(float64(got[i])-x) <= tolerance*scale) {
			require.Failf(tb, "numbers differ", "element %d of %d is %v, want %v %v", i, len(want), got[i], x, what)
		}
	}
}
