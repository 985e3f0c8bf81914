package cpu

import (
	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/internal/compile/wasm"
)

// A contraction has three schedules: depthwise, Winograd's, and direct, which is im2col a few pixels at a time.
type contraction struct {
	ir.Contraction
	Features
}

func contractionRoutines(c contraction) []ir.Routine {
	switch {
	case c.Depthwise:
		return []ir.Routine{c.depthwise()}
	case c.suitsWinograd():
		return []ir.Routine{c.packWinograd(), c.winograd()}
	default:
		return []ir.Routine{c.packDirect(), c.direct()}
	}
}

// in and out are the channels with their padding.
func (c contraction) in() int  { return roundUp(c.In, 4) }
func (c contraction) out() int { return roundUp(c.Out, tileColumns) }

func (c contraction) depth() int { return c.KernelHeight * c.KernelWidth * c.in() }

func (c contraction) inside(y, x wasm.Int) wasm.Int {
	return y.Below(wasm.Const(c.Height)).Apply(wasm.IntAnd, x.Below(wasm.Const(c.Width)))
}

// source returns the input position that an output position reads through a tap, along the rows (0) or the columns (1).
// Before the first it wraps around, and so fails the same test as one beyond the last.
func (c contraction) source(axis int, output, tap wasm.Int) wasm.Int {
	w := c.Window
	return output.Times(w.Stride[axis]).Add(tap.Times(w.Dilation[axis])).Plus(-w.Before[axis])
}

func (c contraction) eachTap(f *function, body func(ky, kx wasm.Int)) {
	f.For(c.KernelHeight, func(ky wasm.Int) { f.For(c.KernelWidth, func(kx wasm.Int) { body(ky, kx) }) })
}

// A pixel is a place in a batch of grids, and one group of its channels.
type pixel struct{ n, y, x, group wasm.Int }

func (f *function) pixelAt(n, y, x, group wasm.Int) pixel { return pixel{n, f.Int(y), f.Int(x), group} }

func (p pixel) with(name string, value wasm.Int) parameters {
	return parameters{"n": p.n, "y": p.y, "x": p.x, "group": p.group, name: value}
}

// read copies one input pixel to an address, or zeros if it is padding.
func (c contraction) read(f *function, p pixel, to wasm.Int) {
	to = f.Int(to)
	copyBlocks := func(value func(block wasm.Int) wasm.Vec) func() {
		return func() {
			f.For(c.in()/4, func(block wasm.Int) { f.Store(to.Add(block.Times(vectorBytes)), 0, value(block)) })
		}
	}
	f.If(c.inside(p.y, p.x),
		copyBlocks(func(block wasm.Int) wasm.Vec { return f.inline(c.Input, p.with("block", block), nil)[0] }),
		copyBlocks(func(wasm.Int) wasm.Vec { return wasm.Float(0) }))
}

// finish runs the epilogue on one pixel's sums, for one slice of so many channels.
func (c contraction) finish(f *function, p pixel, slice wasm.Int, channels int, from wasm.Int) {
	lanes := c.Finish.Lanes
	from = f.Int(from.Add(slice.Times(-channels * floatBytes)))
	f.eachOf(slice, channels/lanes, c.Out/lanes, func(channel wasm.Int) {
		sums := f.Vec(wasm.Load(from.Add(channel.Div(4/lanes).Times(vectorBytes)), 0))
		f.inline(c.Finish, p.with("channel", channel), supplied{{Role: ir.Sums}: sums})
	})
}

// copyWeights writes the weights of four output channels as [ky][kx][in], a stride of bytes apart.
func (c contraction) copyWeights(f *function, group, block, to wasm.Int, stride int) {
	to = f.Int(to)
	c.eachTap(f, func(ky, kx wasm.Int) {
		f.For(c.in()/4, func(in wasm.Int) {
			params := parameters{"ky": ky, "kx": kx, "in_block": in, "group": group, "out_block": block}
			for i, weights := range f.inline(c.Weights, params, nil) {
				f.Store(to, i*stride, weights)
			}
			f.SetInt(to, to.Plus(4*stride))
		})
	})
}

// packedAt returns where four columns start in one of several matrices that are packed for [routine.product].
func (c contraction) packedAt(f *function, matrix, block wasm.Int, depth int) wasm.Int {
	const blocks = tileColumns / 4
	float := matrix.Times(depth * c.out()).Add(block.Div(blocks).Times(depth * tileColumns)).
		Add(block.Mod(blocks).Times(4))
	return f.base(ir.Packed).Add(float.Times(floatBytes))
}

func (c contraction) packDirect() ir.Routine {
	blocks := ceilDiv(c.Out, 4)
	packer := c.newRoutine().finish(c.Groups*blocks, func(f *function, task wasm.Int) {
		group, block := f.Int(task.Div(blocks)), f.Int(task.Mod(blocks))
		c.copyWeights(f, group, block, c.packedAt(f, group, block, c.depth()), tileColumns*floatBytes)
	})
	packer.PackedLen = c.Groups * c.depth() * c.out()
	return packer
}

// unflatten returns the position of an item in a batch of grids.
func (f *function) unflatten(i wasm.Int, height, width int) (n, y, x wasm.Int) {
	row := f.Int(i.Div(width))
	return f.Int(row.Div(height)), f.Int(row.Mod(height)), f.Int(i.Mod(width))
}

func (c contraction) direct() ir.Routine {
	const mostPixels, cachedFloats = 16, 1 << 15
	r, total := c.newRoutine(), c.Batch*c.OutHeight*c.OutWidth
	pixels := roundUp(min(total, mostPixels, max(cachedFloats/c.depth(), 1)), tileRows)
	windows, sums, chunks := r.reserve(pixels*c.depth()), r.reserve(pixels*c.out()), ceilDiv(total, pixels)
	multiply := r.product(pixels, c.depth(), c.out())
	return r.finish(c.Groups*chunks, func(f *function, task wasm.Int) {
		zero, group, chunk := wasm.Const(0), f.Int(task.Div(chunks)), f.Int(task.Mod(chunks))
		to, from := f.Int(f.at(windows, zero)), f.Int(f.at(sums, zero))
		f.eachOf(chunk, pixels, total, func(i wasm.Int) {
			n, y, x := f.unflatten(i, c.OutHeight, c.OutWidth)
			c.eachTap(f, func(ky, kx wasm.Int) {
				c.read(f, f.pixelAt(n, c.source(0, y, ky), c.source(1, x, kx), group), to)
				f.SetInt(to, to.Plus(c.in()*floatBytes))
			})
		})
		f.call(multiply, f.at(windows, zero), c.packedAt(f, group, zero, c.depth()), from)
		f.eachOf(chunk, pixels, total, func(i wasm.Int) {
			n, y, x := f.unflatten(i, c.OutHeight, c.OutWidth)
			c.finish(f, pixel{n, y, x, group}, zero, c.out(), from)
			f.SetInt(from, from.Plus(c.out()*floatBytes))
		})
	})
}

func (c contraction) depthwise() ir.Routine {
	r, zero := c.newRoutine(), wasm.Const(0)
	sums := r.reserve(c.out())
	return r.finish(c.Batch*c.OutHeight, func(f *function, task wasm.Int) {
		n, y := f.Int(task.Div(c.OutHeight)), f.Int(task.Mod(c.OutHeight))
		f.For(c.OutWidth, func(x wasm.Int) {
			f.For(ceilDiv(c.Out, 4), func(block wasm.Int) {
				sum := f.Vec(wasm.Float(0))
				c.eachTap(f, func(ky, kx wasm.Int) {
					row, column := f.Int(c.source(0, y, ky)), f.Int(c.source(1, x, kx))
					f.If(c.inside(row, column), func() {
						input := f.inline(c.Input, parameters{"n": n, "y": row, "x": column, "block": block}, nil)
						weights := f.inline(c.Weights, parameters{"ky": ky, "kx": kx, "out_block": block}, nil)
						f.SetVec(sum, f.multiplyAdd(input[0], weights[0], sum))
					}, nil)
				})
				f.Store(f.at(sums, block.Times(4)), 0, sum)
			})
			c.finish(f, pixel{n, y, x, zero}, zero, c.out(), f.at(sums, zero))
		})
	})
}
