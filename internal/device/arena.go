package device

import (
	"fmt"
	"slices"

	"github.com/fmps/fmps/internal/compile"
)

const (
	pageBytes = 1 << 16
	// mostArenaBytes keeps every address, and the end of the memory, within 32 bits.
	mostArenaBytes = 1<<32 - pageBytes
	// alignment is a cache line, which no two threads' scratch memory should share.
	alignment = 64
)

// An arena hands out blocks of a WebAssembly memory, first fit. Such a memory can only grow.
type arena struct {
	size int
	free []block // by address, and never adjacent
	grow func(pages int) error
}

type block struct{ address, bytes int }

func (b block) end() int { return b.address + b.bytes }

func (a *arena) allocate(bytes int) (block, error) {
	bytes = roundUp(max(bytes, 1), alignment)
	fits := func(b block) bool { return b.bytes >= bytes }
	if !slices.ContainsFunc(a.free, fits) {
		if err := a.extend(bytes); err != nil {
			return block{}, err
		}
	}
	i := slices.IndexFunc(a.free, fits)
	taken := block{a.free[i].address, bytes}
	a.free[i] = block{taken.end(), a.free[i].bytes - bytes}
	if a.free[i].bytes == 0 {
		a.free = slices.Delete(a.free, i, i+1)
	}
	return taken, nil
}

// extend grows the memory until its last free block has so many bytes.
func (a *arena) extend(bytes int) error {
	if last := len(a.free) - 1; last >= 0 && a.free[last].end() == a.size {
		bytes -= a.free[last].bytes
	}
	bytes = roundUp(bytes, pageBytes)
	if a.size+bytes > mostArenaBytes {
		return failure(fmt.Errorf("%w: on the CPU, weights and tensors must fit in 4 GiB of memory", compile.ErrTooLarge))
	}
	if err := a.grow(bytes / pageBytes); err != nil {
		return failure(fmt.Errorf("%w: %d MiB of memory cannot be had: %w", compile.ErrTooLarge, (a.size+bytes)>>20, err))
	}
	a.size += bytes
	a.give(block{a.size - bytes, bytes})
	return nil
}

func (a *arena) give(b block) {
	i, _ := slices.BinarySearchFunc(a.free, b, func(x, y block) int { return x.address - y.address })
	if i < len(a.free) && a.free[i].address == b.end() {
		b.bytes += a.free[i].bytes
		a.free = slices.Delete(a.free, i, i+1)
	}
	if i > 0 && a.free[i-1].end() == b.address {
		a.free[i-1].bytes += b.bytes
	} else {
		a.free = slices.Insert(a.free, i, b)
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
