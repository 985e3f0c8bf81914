//go:build !js

package device

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/compile/cpu"
	"github.com/fmps/fmps/internal/compile/wasm"
)

// observer prints what the compiler does, if FMPS_DUMP is set.
func observer() compile.Observer {
	if os.Getenv("FMPS_DUMP") == "" {
		return nil
	}
	return compile.Dump{Writer: os.Stderr}
}

// A wazeroEngine compiles routines to machine code in this process. Its threads are goroutines.
type wazeroEngine struct {
	runtime wazero.Runtime
	memory  api.Memory
	commit  func(pages int) error
	count   int
}

func newEngine() (engine, error) {
	ctx := context.Background()
	e := &wazeroEngine{runtime: wazero.NewRuntime(ctx), count: runtime.GOMAXPROCS(0)}
	return e, e.openMemory(ctx)
}

func (e *wazeroEngine) exportMemory(ctx context.Context, pages int) error {
	named := wazero.NewModuleConfig().WithName(wasm.MemoryModule)
	module, err := e.runtime.InstantiateWithConfig(ctx, []byte(wasm.Memory(pages)), named)
	if err == nil {
		e.memory = module.Memory()
	}
	return err
}

func (*wazeroEngine) features() cpu.Features { return cpu.Features{SlowSplats: true} }
func (e *wazeroEngine) threads() int         { return e.count }
func (*wazeroEngine) pause()                 {}

func (e *wazeroEngine) grow(pages int) error { return e.commit(pages) }

func (e *wazeroEngine) view(address, bytes int) []byte {
	view, _ := e.memory.Read(uint32(address), uint32(bytes)) // The arena hands out only what the memory has.
	return view
}

func (e *wazeroEngine) write(address int, data []byte) { copy(e.view(address, len(data)), data) }
func (e *wazeroEngine) read(address int, into []byte)  { copy(into, e.view(address, len(into))) }
func (e *wazeroEngine) copy(to, from, bytes int)       { e.write(to, e.view(from, bytes)) }
func (e *wazeroEngine) clear(address, bytes int)       { clear(e.view(address, bytes)) }

// A wazeroRoutine has a handle on its entry for each thread, since one cannot be called concurrently.
type wazeroRoutine struct {
	module  api.Module
	entries []api.Function
}

func (r *wazeroRoutine) release() { _ = r.module.Close(context.Background()) } // It holds only memory.

func (e *wazeroEngine) instantiate(code string) (pipeline, error) {
	module, err := e.runtime.Instantiate(context.Background(), []byte(code))
	return &wazeroRoutine{module, make([]api.Function, e.count)}, failure(err)
}

// run has all threads go through the jobs together. They spin between jobs, since most take under a millisecond.
func (e *wazeroEngine) run(jobs []job, scratch, stride int) error {
	progress := make([]struct{ claimed, finished atomic.Int64 }, len(jobs))
	errs := make([]error, e.count)
	work := func(thread int) {
		for i, j := range jobs {
			for p := &progress[i]; p.finished.Load() < int64(j.tasks); {
				if p.claimed.Load() >= int64(j.tasks) {
					runtime.Gosched()
				} else if first := int(p.claimed.Add(int64(j.grain))) - j.grain; first < j.tasks {
					last := min(first+j.grain, j.tasks)
					err := j.routine.(*wazeroRoutine).call(thread, j.table, scratch+thread*stride, first, last)
					errs[thread] = cmp.Or(errs[thread], err)
					p.finished.Add(int64(last - first))
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for thread := 1; thread < e.count; thread++ {
		helpers.Go(func() { work(thread) })
	}
	work(0)
	helpers.Wait()
	return cmp.Or(errs...)
}

func (r *wazeroRoutine) call(thread, table, scratch, first, last int) error {
	if r.entries[thread] == nil {
		r.entries[thread] = r.module.ExportedFunction(cpu.Entry)
	}
	args := []uint64{uint64(table), uint64(scratch), uint64(first), uint64(last)}
	return r.entries[thread].CallWithStack(context.Background(), args)
}
