package device

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/testkit/graphtest"
	"github.com/fmps/fmps/pkg/graph"
)

func TestAutoNeverTakesASoftwareAdapter(t *testing.T) {
	auto, err := Shared(t.Context(), Auto)
	require.NoError(t, err)
	want := testDevice(t)
	if want.Target.Software {
		want = cpuDevice(t)
	}
	assert.Same(t, want, auto)
}

// The sizes miss Winograd's tile and the product's, and the windows have every kind of padding.
func TestWinogradMatchesTheHost(t *testing.T) {
	for _, c := range []struct {
		batch, in, out, height, width int
		window                        graph.Window
	}{
		{1, 8, 8, 8, 8, graph.Window{Before: [2]int{1, 1}, After: [2]int{1, 1}}},
		{1, 8, 139, 9, 10, graph.Window{}}, // Its channels are in two slices.
		{3, 9, 13, 11, 18, graph.Window{}},
		{2, 20, 10, 7, 29, graph.Window{Before: [2]int{2, 0}, After: [2]int{1, 2}}},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			b, target := graphtest.New(1), cpuDevice(t).Target
			y := b.Normal(c.batch, c.in, c.height, c.width).Conv(b.Weight(c.out, c.in, 3, 3), c.window).Tanh()
			plan, err := compile.Compile([]graph.Value{y}, target)
			require.NoError(t, err)
			require.True(t, slices.ContainsFunc(plan.Buffers, func(b compile.Buffer) bool {
				return b.Len == 36*roundUp(c.in, 4)*roundUp(c.out, 8)
			}), "the weights are transformed")
			requireMatchesHost(t, target, b, 1e-4, b.WithGradients(y)...)
		})
	}
}

// A countingEngine cancels a context in its first run.
type countingEngine struct {
	engine
	runs   int
	cancel func()
}

func (e *countingEngine) run(jobs []job, scratch, stride int) error {
	e.runs++
	e.cancel()
	return e.engine.run(jobs, scratch, stride)
}

func TestCancellingDropsTheQueuedSteps(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	inner, err := newEngine()
	counter := &countingEngine{engine: inner, cancel: cancel}
	device, err := openCPU(counter, err)
	require.NoError(t, err)
	cache := newCache(t, device)
	program, err := cache.Load(t.Context(), doubling(t, cache))
	require.NoError(t, err)
	var last *Reading
	for range 10 {
		last = program.Start(Request{Read: []int{0}})
	}
	_, err = last.Wait(ctx)
	require.ErrorIs(t, err, context.Canceled)
	program.Close()
	requireWorks(t, cache)
	assert.Equal(t, 2, counter.runs, "one step, and the next program's")
}

func TestAJobTooLargeForMemoryIsRefusedBeforeAnyIsTaken(t *testing.T) {
	cache := newCache(t, cpuDevice(t))
	var outputs []graph.Value
	for i := range 5 {
		outputs = append(outputs, graph.Input(fmt.Sprint(i), 1<<27).Exp())
	}
	arena := &cache.device.driver.(*cpuDriver).arena
	before := arena.size
	_, err := cache.Once(t.Context(), planOf(t, cache, outputs...), nil)
	require.ErrorIs(t, err, ErrFailed)
	require.ErrorContains(t, err, "take 5120 MiB, and the CPU has room for 4095 MiB")
	assert.Equal(t, before, arena.size)
	requireWorks(t, cache)
}

func TestAnArenaNeverOverlapsAndGetsEverythingBack(t *testing.T) {
	random, a := rand.New(rand.NewPCG(1, 1)), arena{grow: func(int) error { return nil }}
	var held []block
	for range 2000 {
		if i := random.IntN(50); i < len(held) {
			a.give(held[i])
			held = slices.Delete(held, i, i+1)
			continue
		}
		bytes := random.IntN(100_000)
		b, err := a.allocate(bytes)
		require.NoError(t, err)
		require.True(t, b.bytes >= bytes && b.address%alignment == 0 && b.end() <= a.size)
		require.False(t, slices.ContainsFunc(held, func(o block) bool { return o.address < b.end() && b.address < o.end() }))
		held = append(held, b)
	}
	for _, b := range held {
		a.give(b)
	}
	assert.Equal(t, []block{{0, a.size}}, a.free)
	assert.Less(t, a.size, 50*100_000, "freed memory is used again")
	_, err := a.allocate(1 << 32)
	assert.ErrorIs(t, err, compile.ErrTooLarge)
}

func TestALoadIsNotHeldOnTheHeapWhileOtherWorkIsQueued(t *testing.T) {
	cache := newCache(t, cpuDevice(t))
	program, err := cache.Load(t.Context(), doubling(t, cache))
	require.NoError(t, err)
	defer program.Close()
	program.Start(Request{Read: []int{0}})
	driver := cache.device.driver.(*cpuDriver)
	queued := len(driver.queue)
	fresh, err := driver.newBuffer(16, forStorage)
	require.NoError(t, err)
	defer fresh.release()
	require.NoError(t, driver.write(fresh, 0, make([]byte, 16)))
	assert.Len(t, driver.queue, queued)
}

func TestALoadLetsACancellationArrive(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	inner, err := newEngine()
	device, err := openCPU(cancellingEngine{inner, cancel}, err)
	require.NoError(t, err)
	cache := newCache(t, device)
	_, err = cache.Load(ctx, doubling(t, cache))
	require.ErrorIs(t, err, context.Canceled)
}

// A cancellingEngine hears of a cancellation only when it pauses, as a browser's does.
type cancellingEngine struct {
	engine
	cancel func()
}

func (e cancellingEngine) pause() { e.cancel() }

func TestExpIsFiniteUpToTheLargestFloat(t *testing.T) {
	cache := newCache(t, cpuDevice(t))
	got, err := cache.Once(t.Context(), planOf(t, cache, graph.Input("x", 3).Exp()),
		map[string][]float32{"x": {-86.25, 88.5, 88.75}})
	require.NoError(t, err)
	assert.InEpsilonSlice(t, []float32{float32(math.Exp(-86.25)), float32(math.Exp(88.5))}, got[0][:2], 1e-6)
	assert.True(t, math.IsInf(float64(got[0][2]), 1))
}
