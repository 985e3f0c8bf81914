package device

import (
	"flag"
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/compile/cpu"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

var networks = flag.Int("networks", 20, "how many random networks to test")

// A trigger returns layers that give a pass work to do, and changes the target if the pass needs that. x is a scalar.
type trigger func(b *graphtest.Builder, x graph.Value, target *compile.Target) graph.Value

// triggers has the passes that a small random network seldom or never sets off.
var triggers = map[string]trigger{
	"heads": func(b *graphtest.Builder, x graph.Value, target *compile.Target) graph.Value {
		const heads, tokens = 3, 120
		target.BufferBytes = 4 * (heads - 1) * tokens * tokens
		q := b.Weight(heads, tokens, 2).Mul(x)
		return q.MatMul(q.Transpose(0, 2, 1)).Softmax(2).MatMul(q)
	},
	"planes": func(b *graphtest.Builder, x graph.Value, _ *compile.Target) graph.Value {
		return b.Weight(6, 1, 5, 7).Mul(x).Conv(b.Weight(1, 1, 2, 3), graph.Window{})
	},
	"layout": func(b *graphtest.Builder, x graph.Value, _ *compile.Target) graph.Value {
		y := b.Weight(1, 4, 3, 5).Mul(x).Conv(b.Weight(4, 4, 1, 1), graph.Window{})
		return y.Tanh().Conv(b.Weight(4, 4, 1, 1), graph.Window{})
	},
	"groups": func(b *graphtest.Builder, x graph.Value, target *compile.Target) graph.Value {
		target.CPU, target.Software = cpu.Features{}.Print, true
		return b.Weight(2, 20, 4, 3).Mul(x).Sin().Normalize(1e-5, 1, 3)
	},
	"split": func(b *graphtest.Builder, x graph.Value, _ *compile.Target) graph.Value {
		return b.Weight(70_001).Add(x).Tanh().Mean(0)
	},
	"hoist": func(b *graphtest.Builder, x graph.Value, _ *compile.Target) graph.Value {
		return b.Weight(9).Tanh().Mul(x)
	},
}

// Each network is for one optional pass, which must change its plan. It runs with that pass off, or in the next round
// on.
func TestRandomNetworksMatchTheHost(t *testing.T) {
	optional := compile.Optional()
	for seed := range *networks {
		pass, on := optional[seed%len(optional)], seed/len(optional)%2 == 1
		eachSchedule(t, fmt.Sprintf("%d/%s=%v", seed, pass, on), func(t *testing.T, target compile.Target) {
			b, roomy := graphtest.New(seed), target.BufferBytes
			y := b.Network(7)
			if trigger := triggers[pass]; trigger != nil {
				more := trigger(b, y.Reshape(-1).Tanh().Mean(0).Shift(0.5), &target)
				y = graph.Concat(0, y.Reshape(-1), more.Reshape(-1))
			}
			outputs, without := b.WithGradients(y), target
			without.Skip, without.BufferBytes = []string{pass}, roomy

			planWith, err := compile.Compile(outputs, target)
			require.NoError(t, err)
			planWithout, err := compile.Compile(outputs, without)
			require.NoError(t, err)
			require.False(t, reflect.DeepEqual(planWith, planWithout), "the pass changed nothing")
			if !on {
				target = without
			}
			requireMatchesHost(t, target, b, 2e-4, outputs...)
		})
	}
}
