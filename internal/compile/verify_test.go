package compile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

func TestTheVerifierNamesAFaultyPass(t *testing.T) {
	y := graph.Input("x", 2, 3).Exp()
	for want, rewritten := range map[string][]graph.Value{
		"1 outputs became 2":              {y, y},
		"from [2 3] to [3 2]":             {y.Transpose(1, 0)},
		"a softmax is left":               {y.Softmax(1)},
		`input "other" of 3 numbers is n`: {y.Add(graph.Input("other", 3))},
	} {
		faulty := pass{"faulty", false, func([]graph.Value, Target) []graph.Value { return rewritten }}
		_, err := runPasses([]pass{faulty}, []graph.Value{y}, gpuTarget)
		assert.ErrorContains(t, err, "after the pass faulty")
		assert.ErrorContains(t, err, want)
	}
	_, err := Compile([]graph.Value{y, graph.Input("x", 4)}, gpuTarget)
	assert.ErrorContains(t, err, `"x" has both 6 and 4`)
}

func TestTheVerifierFindsAFaultyPlan(t *testing.T) {
	for want, spoil := range map[string]func(*Plan){
		"before that is written": func(p *Plan) { p.Step[0], p.Step[1] = p.Step[1], p.Step[0] },
		"which is still needed":  func(p *Plan) { p.Step[0].Written = []int{p.Inputs["x"]} },
		"is not all computed":    func(p *Plan) { p.Step = p.Step[:1] },
		"the device's limits":    func(p *Plan) { p.Step[0].Workgroups = 1 << 16 },
	} {
		_, y := blocks(1)
		plan, err := Compile([]graph.Value{y}, gpuTarget)
		require.NoError(t, err)
		spoil(plan)
		assert.ErrorContains(t, verifyPlan(plan, gpuTarget), want)
	}
}

func TestTheDumpShowsEachPass(t *testing.T) {
	var dump strings.Builder
	target := gpuTarget
	target.Observer = Dump{&dump}
	_, err := Compile([]graph.Value{graph.Input("x", 2, 3).Softmax(1)}, target)
	require.NoError(t, err)
	assert.Contains(t, dump.String(),
		"== input\nv0 = input [2 3] \"x\"\nv1 = softmax v0 [2 3] axes=[1]\nreturn v1\n== after expand\n")
	for _, p := range passes {
		assert.Contains(t, dump.String(), "== after "+p.name+"\n")
	}
	assert.Regexp(t, `(?s)== step\nrows .*== shader 0\n.*@compute`, dump.String())
}

func TestAKeyChangesWithAnyPartOfTheGraph(t *testing.T) {
	weight, other := graphtest.New(1).Weight(1, 1, 2, 2), graphtest.New(1).Weight(1, 1, 2, 2)
	build := func() []Key {
		x := graph.Input("x", 1, 1, 4, 4)
		keys := []Key{KeyOf([]graph.Value{x}, "x"), KeyOf([]graph.Value{x, x})}
		for _, y := range []graph.Value{
			x, graph.Input("y", 1, 1, 4, 4), graph.Input("x", 1, 4, 4), x.Sin(), x.Cos(), x.Scale(2), x.Scale(3),
			x.Sub(x.Sin()), x.Sin().Sub(x), x.Sum(2), x.Sum(3), x.Slice(2, 0, 2), x.Slice(2, 1, 2), x.Stride(2, 0, 2, 2),
			x.Pad(2, 1, 0, 0), x.Pad(2, 1, 0, 1), x.Normalize(0.1, 2), x.Normalize(0.2, 2),
			x.Conv(weight, graph.Window{Before: [2]int{1, 0}}), x.Conv(weight, graph.Window{After: [2]int{1, 0}}),
			x.Conv(other, graph.Window{After: [2]int{1, 0}}),
		} {
			keys = append(keys, KeyOf([]graph.Value{y}))
		}
		return keys
	}
	keys := build()
	assert.Equal(t, keys, build(), "an equal graph has an equal key")
	for i, key := range keys {
		assert.NotContains(t, keys[:i], key, i)
	}
}
