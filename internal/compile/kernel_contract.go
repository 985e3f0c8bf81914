package compile

import (
	"fmt"

	"github.com/fmps/fmps/internal/compile/index"
	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/pkg/graph"
	"github.com/fmps/fmps/shaders"
)

// mostIterations keeps a kernel's loops under the 65,535 at which Mesa 22 silently stops them.
const mostIterations = 65000

// A contraction is a convolution or a matrix product, in the terms of contract.wgsl.
type contraction struct {
	input   graph.Value // [batch, height, width, groups, in]
	weights graph.Value // [kernel height, kernel width, in, groups, out]
	window  graph.Window
	shape   graph.Shape // of the result: [batch, height, width, groups, out]
	strides []int       // of those axes in memory
	// depthwise is set where each channel reads only itself. Then groups is 1, and the weights' in is 1.
	depthwise bool
}

func contractionOf(v graph.Value) contraction {
	a, b := v.Arg(0), v.Arg(1)
	if v.Op() == graph.OpMatMul {
		groups, m, k, n := a.Dim(0), a.Dim(1), a.Dim(2), b.Dim(2)
		return contraction{
			input:   a.Transpose(1, 0, 2).Reshape(1, 1, m, groups, k),
			weights: b.Transpose(1, 0, 2).Reshape(1, 1, k, groups, n),
			window:  graph.Window{Stride: [2]int{1, 1}, Dilation: [2]int{1, 1}},
			shape:   graph.Shape{1, 1, m, groups, n},
			strides: []int{0, 0, n, m * n, 1},
		}
	}
	window := v.Attrs().Window
	depthwise := window.Groups > 1 && a.Dim(3) == window.Groups && v.Dim(3) == window.Groups
	if depthwise {
		window.Groups = 1
	}
	grouped := func(x graph.Value) graph.Value { return x.Reshape(x.Shape().Replace(3, window.Groups, -1)...) }
	shape := grouped(v).Shape()
	return contraction{grouped(a), grouped(b), window, shape, shape.Strides(), depthwise}
}

// padded reports whether any window reaches outside the input.
func (c contraction) padded() bool {
	for i, before := range c.window.Before {
		last := (c.shape[1+i]-1)*c.window.Stride[i] + (c.weights.Dim(i)-1)*c.window.Dilation[i] - before
		if before > 0 || last >= c.input.Dim(1+i) {
			return true
		}
	}
	return false
}

func (c contraction) inBlocks() int  { return ceilDiv(c.weights.Dim(2), 4) }
func (c contraction) outBlocks() int { return ceilDiv(c.shape[4], 4) }

func (c contraction) flops() int { return 2 * c.shape.Size() * c.weights.Shape()[:3].Size() }

func (c contraction) pixelTiles(t Tile) int {
	return c.shape[0] * c.shape[1] * ceilDiv(c.shape[2], t.Pixels)
}

// taps returns how many of a kernel's row are handled together. Neighbouring windows overlap, so they can share their
// loads.
func (c contraction) taps() int {
	taps := c.weights.Dim(1)
	if (taps <= 4 || (c.depthwise && taps <= 8)) && c.window.Dilation[1] == 1 && c.window.Stride[1] < taps {
		return taps
	}
	return 1
}

// span returns the distance between the columns that a tile loads, and their number.
func (c contraction) span(t Tile) (spacing, columns int) {
	spacing = 1
	if c.taps() == 1 {
		spacing = c.window.Stride[1]
	}
	return spacing, (t.Pixels-1)*c.window.Stride[1]/spacing + c.taps()
}

func (b *builder) contraction() ir.Contraction {
	v := b.members[0]
	c := contractionOf(v)
	return ir.Contraction{
		Batch: c.shape[0], Height: c.input.Dim(1), Width: c.input.Dim(2), Groups: c.shape[3], In: c.weights.Dim(2),
		OutHeight: c.shape[1], OutWidth: c.shape[2], Out: c.shape[4],
		KernelHeight: c.weights.Dim(0), KernelWidth: c.weights.Dim(1), Window: c.window,
		Depthwise: c.depthwise, Reused: b.stages[v.Arg(1)] < b.stages[v],
		Input: b.inputLoader(c), Weights: b.weightLoader(c), Finish: b.epilogue(c),
	}
}

// fillContract fills in contract.wgsl.
func (sh *shader) fillContract(k ir.Contraction, c contraction, target Target) error {
	inBlocks, outBlocks := c.inBlocks(), c.outBlocks()
	if c.weights.Dim(0)*(c.weights.Dim(1)*(inBlocks+2)+2) > mostIterations {
		return fmt.Errorf("%s: the kernel is too large; its taps times its blocks of 4 channels must stay under %d",
			sh.label, mostIterations)
	}
	var w wgslFile
	lanes, weights := k.Finish.Lanes, "mat4x4f"
	if c.depthwise {
		weights = "vec4f"
	}
	w.print(k.Input, "input(n: u32, y: u32, x: u32, group: u32, block: u32) -> vec4f", "")
	w.print(k.Weights, "weights(ky: u32, kx: u32, in_block: u32, group: u32, out_block: u32) -> "+weights, weights)
	w.print(k.Finish, "finish(n: u32, y: u32, x: u32, group: u32, channel: u32, sums: vec4f)", "")

	t := scheduleTile(c, target)
	spacing, span := c.span(t)
	channelWorkgroups := ceilDiv(outBlocks, t.Blocks*t.Across)
	sh.sizes = shaders.Constants{
		"HEIGHT": c.input.Dim(1), "WIDTH": c.input.Dim(2), "GROUPS": c.shape[3], "IN_BLOCKS": inBlocks,
		"OUT_HEIGHT": c.shape[1], "OUT_WIDTH": c.shape[2], "OUT_CHANNELS": c.shape[4], "OUT_BLOCKS": outBlocks,
		"KERNEL_HEIGHT": c.weights.Dim(0), "KERNEL_WIDTH": c.weights.Dim(1),
		"TOP": c.window.Before[0], "LEFT": c.window.Before[1],
		"ROW_TILES": ceilDiv(c.shape[2], t.Pixels), "PIXEL_TILES": c.pixelTiles(t), "CHANNEL_WORKGROUPS": channelWorkgroups,
	}
	constants := shaders.Constants{
		"STRIDE_Y": c.window.Stride[0], "STRIDE_X": c.window.Stride[1],
		"DILATION_Y": c.window.Dilation[0], "DILATION_X": c.window.Dilation[1],
		"PADDED": oneIf(c.padded()), "DEPTHWISE": oneIf(c.depthwise), "LANES": lanes, "SPACING": spacing, "SPAN": span,
		"PIXELS": t.Pixels, "BLOCKS": t.Blocks, "TAPS": c.taps(), "TILE": t.Pixels * t.Blocks,
		"ACROSS": t.Across, "DOWN": t.Down, "WORKGROUP": t.invocations(), "WORKGROUP_BLOCKS": t.Across * t.Blocks,
		"SLICES": t.Slices, "SPLIT": oneIf(t.Slices > 1),
		"DEPTH": t.Depth, "STAGED": oneIf(t.Depth > 0), "STAGED_TAPS": t.Depth * c.taps(),
	}
	sh.workgroups = ceilDiv(c.pixelTiles(t), t.Down) * c.shape[3] * channelWorkgroups
	sh.assemble(&w, shaders.Contract, constants, lanes)
	return nil
}

// inBlocksOfFour pads an axis with zeros to a multiple of four.
func inBlocksOfFour(v graph.Value, axis int) graph.Value { return v.Pad(axis, 0, -v.Dim(axis)&3, 0) }

func (b *builder) inputLoader(c contraction) *ir.Function {
	x := inBlocksOfFour(c.input, 4)
	f := b.newFunction(4)
	position := []index.Expr{
		f.Var("n", x.Dim(0)), f.Var("y", x.Dim(1)), f.Var("x", x.Dim(2)), f.Var("group", x.Dim(3)),
		f.vector("block", x.Dim(4)),
	}
	f.Results = []ir.Value{f.value(x, index.Dot(position, x.Shape().Strides()))}
	return f.Function
}

func (b *builder) weightLoader(c contraction) *ir.Function {
	k := inBlocksOfFour(inBlocksOfFour(c.weights, 2), 4)
	f := b.newFunction(4)
	position := []index.Expr{
		f.Var("ky", k.Dim(0)), f.Var("kx", k.Dim(1)), f.Var("in_block", k.Dim(2)/4).Times(4),
		f.Var("group", k.Dim(3)), f.vector("out_block", k.Dim(4)),
	}
	for range 4 - 3*oneIf(c.depthwise) {
		f.Results = append(f.Results, f.value(k, index.Dot(position, k.Shape().Strides())))
		position[2] = position[2].Plus(index.Const(1))
	}
	return f.Function
}

func (b *builder) epilogue(c contraction) *ir.Function {
	f, v := b.newFunction(lanesFor(c.shape[4])), b.members[0]
	f.given[v] = ir.Supplied{Role: ir.Sums}
	if f.Lanes == 1 {
		f.given[v] = ir.Pick{From: f.Add(f.given[v]), Parameter: "channel"}
		f.value(v, index.Expr{}) // It comes first in the code.
	}
	position := []index.Expr{
		f.Var("n", c.shape[0]), f.Var("y", c.shape[1]), f.Var("x", c.shape[2]), f.Var("group", c.shape[3]),
		f.vector("channel", c.shape[4]),
	}
	for _, v := range b.members {
		f.store(v, index.Dot(position, c.strides))
	}
	return f.Function
}
