// Package wasm assembles WebAssembly modules that compute with 32-bit integers and SIMD vectors.
//
// An [Int] or a [Vec] is the code that pushes a value, so using one twice computes it twice. [Func.Int] and [Func.Vec]
// keep a value in a local.
package wasm

import (
	"encoding/binary"
	"strings"
)

// The memory that every module imports.
const (
	MemoryModule = "env"
	MemoryName   = "memory"
)

// A Module is a list of functions. The zero Module is empty.
type Module struct{ functions []*Func }

// A Func takes integers and returns nothing. Its methods append statements.
type Func struct {
	index, params  int
	locals         []byte // their types
	prologue, code strings.Builder
	constants      map[Vec]Vec
}

const (
	typeInt, typeVec, typeFunc = 0x7f, 0x7b, 0x60

	opLoop, opIf, opElse, opEnd, opBranchIf = "\x03\x40", "\x04\x40", "\x05", "\x0b", "\x0d"
	opCall, opGet, opSet                    = "\x10", "\x20", "\x21"
)

// Func adds a function with so many parameters.
func (m *Module) Func(params int) *Func {
	f := &Func{index: len(m.functions), params: params, constants: map[Vec]Vec{}}
	m.functions = append(m.functions, f)
	return f
}

// Param returns a parameter.
func (f *Func) Param(i int) Int { return Int(opGet + unsigned(i)) }

// local declares one. It returns the code that reads it.
func (f *Func) local(kind byte) string {
	f.locals = append(f.locals, kind)
	return opGet + unsigned(f.params+len(f.locals)-1)
}

func assignment(local, value string) string { return value + opSet + strings.TrimPrefix(local, opGet) }

// Int computes a value here, and returns the local that holds it.
func (f *Func) Int(value Int) Int {
	local := Int(f.local(typeInt))
	f.SetInt(local, value)
	return local
}

// Vec computes a value here, and returns the local that holds it.
func (f *Func) Vec(value Vec) Vec {
	local := Vec(f.local(typeVec))
	f.SetVec(local, value)
	return local
}

// AtEntry is [Func.Int], but computes the value as the function starts.
func (f *Func) AtEntry(value Int) Int {
	local := f.local(typeInt)
	f.prologue.WriteString(assignment(local, string(value)))
	return Int(local)
}

// Constant keeps a [Float] or a [Uint] in a local from the function's start. V8 builds one from several instructions
// wherever it stands, even in a loop.
func (f *Func) Constant(value Vec) Vec {
	if f.constants[value] == "" {
		f.constants[value] = Vec(f.local(typeVec))
		f.prologue.WriteString(assignment(string(f.constants[value]), string(value)))
	}
	return f.constants[value]
}

// SetInt changes a local or a parameter.
func (f *Func) SetInt(local, value Int) { f.code.WriteString(assignment(string(local), string(value))) }

// SetVec changes a local.
func (f *Func) SetVec(local, value Vec) { f.code.WriteString(assignment(string(local), string(value))) }

// Store writes a vector at an address plus a number of bytes.
func (f *Func) Store(address Int, offset int, value Vec) {
	f.code.WriteString(string(address) + string(value) + simd(opStore) + memoryArgument(offset))
}

// StoreLane writes a vector's first lane.
func (f *Func) StoreLane(address Int, value Vec) {
	f.code.WriteString(string(address) + string(value) + simd(opStoreLane) + memoryArgument(0) + "\x00")
}

// Call calls another function of the module.
func (f *Func) Call(callee *Func, args ...Int) {
	for _, arg := range args {
		f.code.WriteString(string(arg))
	}
	f.code.WriteString(opCall + unsigned(callee.index))
}

// If runs then where a condition is not zero, and elsewhere otherwise, which may be nil.
func (f *Func) If(condition Int, then, otherwise func()) {
	f.code.WriteString(string(condition) + opIf)
	then()
	if otherwise != nil {
		f.code.WriteString(opElse)
		otherwise()
	}
	f.code.WriteString(opEnd)
}

// Range loops from one integer to below another, in steps. The body runs at least once.
func (f *Func) Range(from, to Int, step int, body func(i Int)) {
	i := f.Int(from)
	f.code.WriteString(opLoop)
	body(i)
	f.SetInt(i, i.Plus(step))
	f.code.WriteString(string(i.Below(to)) + opBranchIf + "\x00" + opEnd)
}

// For loops from 0 to below n, which is at least 1.
func (f *Func) For(n int, body func(i Int)) {
	if n == 1 {
		body(Const(0))
	} else {
		f.Range(Const(0), Const(n), 1, body)
	}
}

// Encode returns the module's bytes, with one function exported under a name.
func (m *Module) Encode(name string, exported *Func, sharedMemory bool) string {
	var types, declarations, bodies []string
	for i, f := range m.functions {
		params := sized(strings.Repeat(string(rune(typeInt)), f.params))
		types, declarations = append(types, string(rune(typeFunc))+params+"\x00"), append(declarations, unsigned(i))
		locals := make([]string, len(f.locals))
		for k, kind := range f.locals {
			locals[k] = string([]byte{1, kind})
		}
		bodies = append(bodies, sized(list(locals...)+f.prologue.String()+f.code.String()+opEnd))
	}
	const function = "\x00"
	memory := "\x02\x00\x00" // of any size
	if sharedMemory {
		memory = "\x02\x03\x00" + unsigned(1<<16) // which must state its most pages
	}
	return header + section(typeSection, types...) +
		section(importSection, sized(MemoryModule)+sized(MemoryName)+memory) +
		section(functionSection, declarations...) +
		section(exportSection, sized(name)+function+unsigned(exported.index)) +
		section(codeSection, bodies...)
}

// Memory returns a module that only exports a memory, for the others to import.
func Memory(pages int) string {
	const noMaximum, memory = "\x00", "\x02\x00"
	return header + section(memorySection, noMaximum+unsigned(pages)) + section(exportSection, sized(MemoryName)+memory)
}

// RelaxedProbe returns a module that is valid only where there is relaxed SIMD.
func RelaxedProbe() string {
	var m Module
	f := m.Func(0)
	f.Vec(RelaxedMultiplyAdd.Of(Float(0), Float(0), Float(0)))
	return m.Encode("probe", f, false)
}

const header = "\x00asm\x01\x00\x00\x00"

const typeSection, importSection, functionSection, memorySection, exportSection, codeSection = 1, 2, 3, 5, 7, 10

func section(id byte, entries ...string) string { return string([]byte{id}) + sized(list(entries...)) }

func list(entries ...string) string { return unsigned(len(entries)) + strings.Join(entries, "") }

func sized(contents string) string { return unsigned(len(contents)) + contents }

// unsigned is LEB128.
func unsigned(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

// memoryArgument promises the alignment of a float.
func memoryArgument(offset int) string { return "\x02" + unsigned(offset) }
