package compile

// Plan is a compiled graph. Its parts refer to buffers and shaders by their place in the lists.
type Plan struct {
	Buffers []Buffer
	Shaders []string        // WGSL with the entry point main, or for a CPU what Target.CPU wrote
	Inputs  map[string]int  // only those that the outputs depend on
	Held    map[string]bool // the inputs that Prepare depends on
	Outputs []Output

	Setup   []Dispatch // depends on no input, so it runs once
	Prepare []Dispatch // runs before Step, at first and whenever a held input is written
	Step    []Dispatch // runs for each new set of inputs
}

// Bytes returns the device memory that the plan takes.
func (p *Plan) Bytes() (total int) {
	for _, b := range p.Buffers {
		total += b.Bytes()
	}
	return total
}

// Buffer is device memory for Len numbers. It holds a Weight, or a shader's Uniform numbers, or else float32, which may
// start as Data.
type Buffer struct {
	Len     int
	Data    []float64
	Weight  *Packing
	Uniform []uint32
}

// Bytes returns the size to allocate. Kernels read four numbers at a time.
func (b Buffer) Bytes() int {
	if b.Weight != nil {
		return ceilDiv(b.Len, 4) * 4 * b.Weight.Encoding().Bytes()
	}
	return ceilDiv(b.Len, 4) * 16
}

// Output is the first Len numbers of a buffer, in row-major order.
type Output struct{ Buffer, Len int }

// Dispatch runs one shader.
type Dispatch struct {
	Label        string // what it computes, for profiles and error messages
	Shader       int
	Buffers      []int // in the order of their bindings
	Written      []int // those of them that it writes
	Workgroups   int
	ScratchBytes int // for each thread of a CPU
	FLOPs        int // in a convolution or a matrix product
	Bytes        int // of the tensors that it reads and writes
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
