package model

import (
	"context"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/pkg/graph"
)

// A Recipe describes a graph to compile. Its plan is cached under a hash of the graph itself.
type Recipe struct {
	// Outputs builds the graph, and must reach the model's denoiser only through its argument.
	Outputs func(Denoiser) []graph.Value
	// Changing names the inputs that change with every run, as for [compile.Compile].
	Changing []string
}

// RecipeOf returns the recipe of a finished graph.
func RecipeOf(outputs ...graph.Value) Recipe {
	return Recipe{Outputs: func(Denoiser) []graph.Value { return outputs }}
}

// placeholder stands for the denoiser in a cache key. A cache belongs to one model, so the denoiser is the same in all
// its plans, and building it only to hash it would cost more than a short run does.
func placeholder(x, timestep graph.Value, conditioning ...graph.Value) graph.Value {
	output := x.Mul(graph.Input("denoiser")).Sin()
	for _, input := range append(conditioning, timestep) {
		output = output.Mul(input.Reshape(-1).Sum(0))
	}
	return output
}

// Program puts a recipe's graph on the device.
func (m *Model) Program(ctx context.Context, r Recipe) (*device.Program, error) {
	cache, plan, err := m.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return cache.Load(ctx, plan)
}

// Evaluate runs a recipe's graph once, and returns all its outputs.
func (m *Model) Evaluate(ctx context.Context, r Recipe, inputs map[string][]float32) ([][]float32, error) {
	cache, plan, err := m.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return cache.Once(ctx, plan, inputs)
}

func (m *Model) plan(ctx context.Context, r Recipe) (*device.Cache, *compile.Plan, error) {
	cache, err := m.currentCache(ctx)
	if err != nil {
		return nil, nil, err
	}
	key := compile.KeyOf(r.Outputs(placeholder), r.Changing...)
	plan, err := cache.Plan(key, func(target compile.Target) (*compile.Plan, error) {
		return compile.Compile(r.Outputs(m.Denoiser), target, r.Changing...)
	})
	return cache, plan, err
}

// SetDevice chooses where later programs run.
func (m *Model) SetDevice(kind device.Kind) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.kind = kind
}

// Device opens the model's device, if need be.
func (m *Model) Device(ctx context.Context) (*device.Device, error) {
	m.mu.Lock()
	kind := m.kind
	m.mu.Unlock()
	return device.Shared(ctx, kind)
}

func (m *Model) currentCache(ctx context.Context) (*device.Cache, error) {
	shared, err := m.Device(ctx)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errClosed
	}
	if m.cache == nil || m.cache.Device() != shared { // The device was lost, or another was chosen.
		if m.cache != nil {
			m.cache.Close()
		}
		m.cache = shared.NewCache()
	}
	return m.cache, nil
}
