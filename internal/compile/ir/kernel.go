package ir

import "github.com/fmps/fmps/pkg/graph"

// A Kernel is a [Map], a [Rows] or a [Contraction]. Each names the parameters of its functions.
type Kernel interface{ kernel() }

// A Map is elementwise work.
type Map struct {
	Count   int
	Compute *Function // of i, below Count
}

// A Rows is reductions over the same rows, and the elementwise work around them.
type Rows struct {
	Rows, Steps int
	// FoldLanes is set if the lanes lie along a row, and so are reduced too. Otherwise each is a row of its own.
	FoldLanes    bool
	Phases       []Phase
	StoreRow     *Function // of row
	StoreElement *Function // of row and i, below Steps
}

// A Phase is one pass over a row.
type Phase struct {
	Largest bool      // whether it takes maxima, and not sums
	Terms   *Function // of row and i. It returns what to reduce.
	Settle  *Function // of row, with a [Total] for each of those
}

// A Contraction is a convolution with channels last, or a matrix product as the case of a 1x1 kernel. Channels are read
// in blocks of four, padded with zeros.
type Contraction struct {
	Batch, Height, Width, Groups, In int
	OutHeight, OutWidth, Out         int
	KernelHeight, KernelWidth        int
	Window                           graph.Window
	// Depthwise is set if each channel reads only itself. Then Groups is 1, and Weights returns one value.
	Depthwise bool
	// Reused is set if the weights are computed less often than the kernel runs.
	Reused bool

	Input   *Function // of n, y, x, group and block
	Weights *Function // of ky, kx, in_block, group and out_block. It returns a value for each input channel.
	Finish  *Function // of n, y, x, group and channel, which counts in its lanes, with [Sums]
}

func (Map) kernel()         {}
func (Rows) kernel()        {}
func (Contraction) kernel() {}

// A Routine is a kernel as machine-independent code for a CPU.
type Routine struct {
	Code string
	// Buffers lists the bindings that the code takes, in its order. One may be [Packed].
	Buffers []int
	// Tasks is the number of pieces that the work has. They may run in any order, or at once.
	Tasks int
	// ScratchBytes is the memory that each thread needs for itself.
	ScratchBytes int
	// PackedLen is set for a routine that only writes a contraction's weights to [Packed], as so many floats.
	PackedLen int
}

// Packed stands for the buffer in which a contraction's weights lie as its routine wants them.
const Packed = -1
