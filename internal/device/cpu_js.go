package device

import (
	"syscall/js"
	"time"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/compile/cpu"
	"github.com/fmps/fmps/internal/compile/wasm"
	"github.com/fmps/fmps/internal/web/promise"
)

func observer() compile.Observer { return nil }

// A browserEngine has the browser run the routines, in a memory beside Go's own.
type browserEngine struct {
	offered  cpu.Features
	memory   js.Value
	pool     js.Value // a ThreadPool of site/src/worker/threads.ts, or undefined
	routines int

	loopback js.Value // a MessageChannel
	resumed  chan struct{}
	paused   time.Time
}

var webAssembly = js.Global().Get("WebAssembly")

func newEngine() (_ engine, err error) {
	defer promise.Catch(&err)
	e := &browserEngine{loopback: js.Global().Get("MessageChannel").New(), resumed: make(chan struct{})}
	e.loopback.Get("port2").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
		e.resumed <- struct{}{}
		return nil
	}))
	e.offered.RelaxedSIMD = webAssembly.Call("validate", toBytes([]byte(wasm.RelaxedProbe()))).Bool()
	if start := js.Global().Get("fmpsStartThreads"); start.Truthy() {
		e.pool = start.Invoke(wasm.MemoryModule, wasm.MemoryName, cpu.Entry, mostArenaBytes/pageBytes)
	}
	if e.pool.Truthy() {
		e.memory, e.offered.SharedMemory = e.pool.Get("memory"), true
	} else {
		e.memory = webAssembly.Get("Memory").New(object{"initial": 0})
	}
	return e, nil
}

func toBytes(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

func (e *browserEngine) features() cpu.Features { return e.offered }

func (e *browserEngine) threads() int {
	if !e.pool.Truthy() {
		return 1
	}
	return e.pool.Get("size").Int()
}

// pause returns to the event loop now and then. It waits for a message, since a timer may take 4 ms.
func (e *browserEngine) pause() {
	if time.Since(e.paused) > 20*time.Millisecond {
		e.loopback.Get("port1").Call("postMessage", nil)
		<-e.resumed
		e.paused = time.Now()
	}
}

func (e *browserEngine) grow(pages int) (err error) {
	defer promise.Catch(&err)
	e.memory.Call("grow", pages)
	return nil
}

// view is valid until the memory grows.
func (e *browserEngine) view(address, bytes int) js.Value {
	return js.Global().Get("Uint8Array").New(e.memory.Get("buffer"), address, bytes)
}

func (e *browserEngine) write(address int, data []byte) {
	js.CopyBytesToJS(e.view(address, len(data)), data)
}
func (e *browserEngine) read(address int, into []byte) {
	js.CopyBytesToGo(into, e.view(address, len(into)))
}
func (e *browserEngine) copy(to, from, bytes int) { e.view(to, bytes).Call("set", e.view(from, bytes)) }
func (e *browserEngine) clear(address, bytes int) { e.view(address, bytes).Call("fill", 0) }

// A browserRoutine is its entry, or with threads its number in their pool.
type browserRoutine struct {
	entry, pool js.Value
	id          int
}

func (r *browserRoutine) release() {
	if r.pool.Truthy() {
		r.pool.Call("remove", r.id)
	}
}

func (e *browserEngine) instantiate(code string) (_ pipeline, err error) {
	defer func() { err = failure(err) }()
	defer promise.Catch(&err)
	e.routines++
	r, module := &browserRoutine{pool: e.pool, id: e.routines}, webAssembly.Get("Module").New(toBytes([]byte(code)))
	if e.pool.Truthy() {
		e.pool.Call("add", r.id, module)
	} else {
		imports := object{wasm.MemoryModule: object{wasm.MemoryName: e.memory}}
		r.entry = webAssembly.Get("Instance").New(module, imports).Get("exports").Get(cpu.Entry)
	}
	return r, nil
}

func (e *browserEngine) run(jobs []job, scratch, stride int) (err error) {
	defer promise.Catch(&err)
	var listed []uint32
	for _, j := range jobs {
		if r := j.routine.(*browserRoutine); e.pool.Truthy() {
			listed = append(listed, uint32(r.id), uint32(j.table), uint32(j.tasks), uint32(j.grain))
		} else {
			r.entry.Invoke(j.table, scratch, 0, j.tasks)
		}
	}
	if listed != nil {
		e.pool.Call("run", toBytes(bytesOf(listed)).Get("buffer"), scratch, stride)
	}
	return nil
}
