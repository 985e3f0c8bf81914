//go:build !unix && !js

package device

import (
	"context"
	"errors"
)

// openMemory leaves the memory on Go's heap.
func (e *wazeroEngine) openMemory(ctx context.Context) error {
	e.commit = func(pages int) error {
		if _, ok := e.memory.Grow(uint32(pages)); !ok {
			return errors.New("it cannot grow")
		}
		return nil
	}
	return e.exportMemory(ctx, 0)
}
