package fmps

import (
	"context"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/pkg/graph"
)

// A recipe makes expressions of the network. Recipes with the same key make the same ones; an
// empty key promises nothing.
type recipe struct {
	key      string
	outputs  func() []graph.Value
	changing []string // as for compile.Compile
}

// program puts a recipe's expressions on the GPU.
func (m *Model) program(ctx context.Context, r recipe) (*device.Program, error) {
	cache, plan, err := m.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return cache.Load(ctx, plan)
}

// once evaluates a recipe's expressions.
func (m *Model) once(ctx context.Context, inputs map[string][]float32, r recipe) ([][]float32, error) {
	cache, plan, err := m.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return cache.Once(ctx, plan, inputs)
}

func (m *Model) plan(ctx context.Context, r recipe) (*device.Cache, *compile.Plan, error) {
	cache, err := m.currentCache(ctx)
	if err != nil {
		return nil, nil, err
	}
	plan, err := cache.Plan(r.key, func(target compile.Target) (*compile.Plan, error) {
		return compile.Compile(r.outputs(), target, r.changing...)
	})
	return cache, plan, err
}

func (m *Model) currentCache(ctx context.Context) (*device.Cache, error) {
	device, err := device.Shared(ctx)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, errClosed
	}
	if m.cache == nil || m.cache.Device() != device { // A lost device takes its memory with it.
		m.cache = device.NewCache()
	}
	return m.cache, nil
}
