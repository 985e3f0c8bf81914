package device

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

func planOf(t *testing.T, cache *Cache, outputs ...graph.Value) *compile.Plan {
	t.Helper()
	plan, err := compile.Compile(outputs, cache.Device().Target)
	require.NoError(t, err)
	return plan
}

func newCache(t *testing.T, device *Device) *Cache {
	t.Helper()
	cache := device.NewCache()
	t.Cleanup(cache.Close)
	return cache
}

func eachDevice(t *testing.T, test func(*testing.T, *Cache)) {
	t.Helper()
	for _, device := range []*Device{testDevice(t), cpuDevice(t)} {
		t.Run(string(device.Kind), func(t *testing.T) { test(t, newCache(t, device)) })
	}
}

func doubling(t *testing.T, cache *Cache) *compile.Plan {
	t.Helper()
	return planOf(t, cache, graph.Input("x", 2).Scale(2))
}

func requireWorks(t *testing.T, cache *Cache) {
	t.Helper()
	got, err := cache.Once(t.Context(), doubling(t, cache), map[string][]float32{"x": {1, 2}})
	require.NoError(t, err)
	require.Equal(t, [][]float32{{2, 4}}, got)
}

func TestQueuedRunsCarryTheirState(t *testing.T) {
	eachDevice(t, func(t *testing.T, cache *Cache) {
		program, err := cache.Load(t.Context(), doubling(t, cache))
		require.NoError(t, err)
		defer program.Close()
		run := Request{Inputs: map[string][]float32{"x": {1, 3}}, Carry: map[string]int{"x": 0}, Read: []int{0}}
		var readings []*Reading
		for range 5 {
			readings = append(readings, program.Start(run))
			run.Inputs = nil
		}
		for i, reading := range readings[:4] { // Close abandons the last.
			got, err := reading.Wait(t.Context())
			require.NoError(t, err)
			assert.Equal(t, [][]float32{{float32(int(2) << i), float32(int(6) << i)}}, got)
		}
	})
}

func TestALongRunIsSubmittedInShortParts(t *testing.T) {
	eachDevice(t, func(t *testing.T, cache *Cache) {
		b := graphtest.New(1)
		y := b.Normal(4, 4)
		for range 7 {
			y = y.MatMul(b.Weight(4, 4))
		}
		plan := planOf(t, cache, y)
		for i := range plan.Step {
			plan.Step[i].FLOPs = 8e9 // 0.2 s on a weak GPU
		}
		program, err := cache.Load(t.Context(), plan)
		require.NoError(t, err)
		defer program.Close()
		assert.Equal(t, 2, fitOneSubmit(program.step))
		got, err := program.Start(Request{Inputs: b.Float32(), Read: []int{0}}).Wait(t.Context())
		require.NoError(t, err)
		graphtest.RequireNear(t, graphtest.Eval(t, y, b.Data), got[0], 1e-5)
	})
}

func TestGPUErrorsAreReportedAndSurvived(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*compile.Plan)
		want  string
	}{
		"bad WGSL":            {func(p *compile.Plan) { p.Shaders[0] += "fn broken() { nonsense(); }" }, "nonsense"},
		"too large a buffer":  {func(p *compile.Plan) { p.Buffers[1].Len = 1 << 40 }, "(?i)size|memory"},
		"an aliased buffer":   {func(p *compile.Plan) { p.Step[0].Buffers[1] = p.Step[0].Buffers[0] }, "(?i)usage"},
		"too many workgroups": {func(p *compile.Plan) { p.Step[0].Workgroups = 1 << 20 }, "1048576"},
	} {
		t.Run(name, func(t *testing.T) {
			cache := newCache(t, testDevice(t))
			plan := doubling(t, cache)
			c.spoil(plan)
			_, err := cache.Once(t.Context(), plan, nil)
			require.ErrorIs(t, err, ErrFailed)
			assert.Regexp(t, c.want, err.Error())
			requireWorks(t, cache)
		})
	}
}

func TestACancelledLoadLeavesTheCacheUsable(t *testing.T) {
	eachDevice(t, func(t *testing.T, cache *Cache) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := cache.Once(ctx, doubling(t, cache), nil)
		require.ErrorIs(t, err, context.Canceled)
		requireWorks(t, cache)
	})
}

func TestTheCacheKeepsOnlyWhatIsRecentOrInUse(t *testing.T) {
	eachDevice(t, func(t *testing.T, cache *Cache) {
		b := graphtest.New(1)
		weight := b.Weight(2000)
		held, err := cache.Load(t.Context(), planOf(t, cache, graph.Input("x", 2000).Add(weight)))
		require.NoError(t, err)
		for i := range 3 * keptLoads {
			_, err := cache.Once(t.Context(), planOf(t, cache, graph.Input("x", 2000).Shift(float64(i+1)).Mul(b.Weight(2000))),
				nil)
			require.NoError(t, err)
		}
		assert.Len(t, cache.pipelines, keptLoads+1)
		assert.Len(t, cache.weights, keptLoads+1)

		cache.Close()
		got, err := held.Start(Request{Read: []int{0}}).Wait(t.Context())
		require.NoError(t, err)
		graphtest.RequireNear(t, graphtest.Eval(t, weight, nil), got[0], 0)
		held.Close()
		assert.Empty(t, cache.pipelines)
		assert.Empty(t, cache.weights)
	})
}

func TestWhatIsPreparedFollowsItsHeldInput(t *testing.T) {
	eachDevice(t, func(t *testing.T, cache *Cache) {
		plan, err := compile.Compile([]graph.Value{graph.Input("x", 2).Mul(graph.Input("held", 2).Sum(0))},
			cache.Device().Target, "x")
		require.NoError(t, err)
		require.NotEmpty(t, plan.Prepare)
		program, err := cache.Load(t.Context(), plan)
		require.NoError(t, err)
		defer program.Close()
		for _, c := range []struct {
			inputs map[string][]float32
			want   []float32
		}{
			{map[string][]float32{"x": {1, 2}, "held": {1, 2}}, []float32{3, 6}},
			{map[string][]float32{"x": {2, 3}}, []float32{6, 9}},
			{map[string][]float32{"held": {5, 5}}, []float32{20, 30}},
		} {
			got, err := program.Start(Request{Inputs: c.inputs, Read: []int{0}}).Wait(t.Context())
			require.NoError(t, err)
			assert.Equal(t, c.want, got[0])
		}
	})
}
