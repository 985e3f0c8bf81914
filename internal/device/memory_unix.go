//go:build unix

package device

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// openMemory reserves all the address space at once, and commits pages as they are needed. On Go's heap the memory
// would be copied as it grew, and would double the garbage that the collector lets pile up.
//
// wazero is told that the memory has its full size from the start. It forgets a memory's allocator as soon as any
// module that imports it is closed, and so could not be left to grow it.
func (e *wazeroEngine) openMemory(ctx context.Context) error {
	reserved, err := unix.Mmap(-1, 0, mostArenaBytes, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return fmt.Errorf("the CPU needs 4 GiB of address space, which ulimit -v may forbid: %w", err)
	}
	committed := 0
	e.commit = func(pages int) error {
		err := unix.Mprotect(reserved[committed:][:pages*pageBytes], unix.PROT_READ|unix.PROT_WRITE)
		if err == nil {
			committed += pages * pageBytes
		}
		return err
	}
	return e.exportMemory(experimental.WithMemoryAllocator(ctx, reservation(reserved)), mostArenaBytes/pageBytes)
}

// A reservation lasts as long as the process.
type reservation []byte

func (r reservation) Allocate(_, _ uint64) experimental.LinearMemory { return r }
func (r reservation) Reallocate(size uint64) []byte                  { return r[:size] }
func (reservation) Free()                                            {}
