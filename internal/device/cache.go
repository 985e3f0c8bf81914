package device

import (
	"errors"
	"sync"

	"github.com/fmps/fmps/internal/compile"
)

// keptLoads is how many loads an unused plan, pipeline or weight outlasts.
const keptLoads = 8

// Cache keeps the plans, pipelines and weights of recent programs on a device, so that loading a similar
// plan compiles and uploads next to nothing. It is safe for concurrent use.
type Cache struct {
	device *Device

	mu        sync.Mutex
	loads     int
	closed    bool
	plans     pool[compile.Key, keptPlan]
	pipelines pool[string, pipeline]
	weights   pool[compile.PackingKey, buffer]
}

// NewCache returns an empty cache.
func (d *Device) NewCache() *Cache {
	return &Cache{
		device: d, plans: pool[compile.Key, keptPlan]{}, pipelines: pool[string, pipeline]{},
		weights: pool[compile.PackingKey, buffer]{},
	}
}

// Device returns the device that the cache is on.
func (c *Cache) Device() *Device { return c.device }

type keptPlan struct{ *compile.Plan }

func (keptPlan) release() {}

// Plan returns a plan for the device. It calls build, unless a recent call had the same key.
func (c *Cache) Plan(key compile.Key, build func(compile.Target) (*compile.Plan, error)) (*compile.Plan, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := c.plans[key]; kept != nil {
		kept.lastLoad = c.loads + 1
		return kept.resource.Plan, nil
	}
	plan, err := build(c.device.Target)
	if errors.Is(err, compile.ErrTooLarge) {
		return nil, failure(err)
	}
	if err == nil {
		c.plans[key] = &pooled[keptPlan]{usage{lastLoad: c.loads + 1}, keptPlan{plan}}
	}
	return plan, err
}

// Close frees the cache. What open programs use is freed when they close.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.evict()
}

func (c *Cache) evict() {
	stale := func(u *usage) bool { return u.programs == 0 && (c.closed || u.lastLoad <= c.loads-keptLoads) }
	c.device.locked(func() {
		c.plans.evict(stale)
		c.pipelines.evict(stale)
		c.weights.evict(stale)
	})
}

type usage struct{ programs, lastLoad int }

type pool[K comparable, R resource] map[K]*pooled[R]

type pooled[R resource] struct {
	usage
	resource R
}

func (p pool[K, R]) evict(stale func(*usage) bool) {
	for key, entry := range p {
		if stale(&entry.usage) {
			entry.resource.release()
			delete(p, key)
		}
	}
}
