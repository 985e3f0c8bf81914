package cpu

import (
	"math"

	"github.com/fmps/fmps/internal/compile/ir"
	"github.com/fmps/fmps/internal/compile/wasm"
)

// Winograd's F(4x4, 3x3) computes a tile of 4x4 outputs from 6x6 inputs d and a 3x3 kernel g, as
// Aᵀ[(G g Gᵀ) ⊙ (Bᵀ d B)]A (Lavin and Gray, 2016). That takes a quarter of the multiplications, as 36 matrix products.
const outputSide, inputSide, kernelSide, products = 4, 6, 3, inputSide * inputSide

// These are Bᵀ, G and Aᵀ, for the points 0, ±1, ±2 and infinity.
var (
	inputTransform = [][]float64{
		{4, 0, -5, 0, 1, 0},
		{0, -4, -4, 1, 1, 0},
		{0, 4, -4, -1, 1, 0},
		{0, -2, -1, 2, 1, 0},
		{0, 2, -1, -2, 1, 0},
		{0, 4, 0, -5, 0, 1},
	}
	kernelTransform = [][]float64{
		{1. / 4, 0, 0},
		{-1. / 6, -1. / 6, -1. / 6},
		{-1. / 6, 1. / 6, -1. / 6},
		{1. / 24, 1. / 12, 1. / 6},
		{1. / 24, -1. / 12, 1. / 6},
		{0, 0, 1},
	}
	outputTransform = [][]float64{
		{1, 1, 1, 1, 1, 0},
		{0, 1, -1, 2, -2, 0},
		{0, 1, 1, 4, 4, 0},
		{0, 1, -1, 8, -8, 1},
	}
)

// suitsWinograd wants enough channels to pay for the transforms, and enough tiles to pay for reading weights of four
// times the size. That also keeps those small beside the layer's activations.
func (c contraction) suitsWinograd() bool {
	const fewestChannels, mostWeightBytes = 8, 16 << 20
	unit, fewestTiles := [2]int{1, 1}, tileRows
	if !c.Reused {
		fewestTiles = 64 // The weights are transformed at every step.
	}
	return c.KernelHeight == kernelSide && c.KernelWidth == kernelSide && c.Window.Stride == unit &&
		c.Window.Dilation == unit && c.Groups == 1 && min(c.In, c.Out) >= fewestChannels &&
		min(c.OutHeight, c.OutWidth) >= outputSide && c.tiles() >= fewestTiles &&
		products*c.in()*c.out()*floatBytes <= mostWeightBytes
}

func (c contraction) tileGrid() (down, across int) {
	return ceilDiv(c.OutHeight, outputSide), ceilDiv(c.OutWidth, outputSide)
}

func (c contraction) tiles() int {
	down, across := c.tileGrid()
	return c.Batch * down * across
}

// A square is a square matrix of vectors in memory, row-major, with its elements a stride of floats apart.
type square struct {
	address wasm.Int
	stride  int
}

// transform sets one square to M times another times Mᵀ. It loads and stores at falling offsets, as the product does.
func (f *function) transform(m [][]float64, from, to square) {
	rows, columns := len(m), len(m[0])
	from.address, to.address = f.Int(from.address), f.Int(to.address)
	half := make([][]wasm.Vec, rows) // transposed
	for i := range half {
		half[i] = make([]wasm.Vec, columns)
	}
	for j := columns - 1; j >= 0; j-- {
		column := make([]wasm.Vec, columns)
		for i := columns - 1; i >= 0; i-- {
			column[i] = f.Vec(wasm.Load(from.address, (i*columns+j)*from.stride*floatBytes))
		}
		for i, weights := range m {
			half[i][j] = f.Vec(f.combination(weights, column))
		}
	}
	for i := rows - 1; i >= 0; i-- {
		for j := rows - 1; j >= 0; j-- {
			f.Store(to.address, (i*rows+j)*to.stride*floatBytes, f.combination(m[j], half[i]))
		}
	}
}

// combination returns a weighted sum. Terms whose weights differ only in sign share one multiplication.
func (f *function) combination(weights []float64, terms []wasm.Vec) (sum wasm.Vec) {
	done := map[float64]bool{0: true}
	for i, weight := range weights {
		if done[math.Abs(weight)] {
			continue
		}
		done[math.Abs(weight)] = true
		group := terms[i]
		for k := i + 1; k < len(weights); k++ {
			if op, alike := map[float64]wasm.Op{weight: wasm.Add, -weight: wasm.Sub}[weights[k]]; alike {
				group = op.Of(group, terms[k])
			}
		}
		switch {
		case sum == "" && weight == 1:
			sum = group
		case sum == "":
			sum = wasm.Mul.Of(group, f.Constant(wasm.Float(weight)))
		case weight == 1:
			sum = wasm.Add.Of(sum, group)
		case weight == -1:
			sum = wasm.Sub.Of(sum, group)
		default:
			sum = f.multiplyAdd(group, f.Constant(wasm.Float(weight)), sum)
		}
	}
	return sum
}

func (c contraction) packWinograd() ir.Routine {
	r, zero := c.newRoutine(), wasm.Const(0)
	kernels := r.reserve(c.depth() * 4)
	packer := r.finish(ceilDiv(c.Out, 4), func(f *function, block wasm.Int) {
		c.copyWeights(f, zero, block, f.at(kernels, zero), vectorBytes)
		f.For(c.in(), func(in wasm.Int) {
			to := c.packedAt(f, zero, block, c.in()).Add(in.Times(tileColumns * floatBytes))
			f.transform(kernelTransform, square{f.at(kernels, in.Times(4)), 4 * c.in()}, square{to, c.in() * c.out()})
		})
	})
	packer.PackedLen = products * c.in() * c.out()
	return packer
}

// winogradTask returns the tiles of a task, and how many tasks divide their output channels. A task has few enough
// tiles to stay in the cache, and to leave a small layer a task for each of several threads.
func (c contraction) winogradTask() (tiles, slices int) {
	const mostTiles, fewestTasks, fewestChannels = 16, 4, 64 // Each slice transforms the inputs again.
	tiles = roundUp(min(mostTiles, ceilDiv(c.tiles(), fewestTasks)), tileRows)
	slices = max(min(fewestTasks/ceilDiv(c.tiles(), tiles), c.out()/fewestChannels), 1)
	for c.out()%(slices*tileColumns) != 0 {
		slices--
	}
	return tiles, slices
}

func (c contraction) winograd() ir.Routine {
	r, zero := c.newRoutine(), wasm.Const(0)
	down, across := c.tileGrid()
	tiles, slices := c.winogradTask()
	out := c.out() / slices
	pixels := r.reserve(products * max(c.in(), out))
	inputs, sums := r.reserve(products*tiles*c.in()), r.reserve(products*tiles*out)
	multiply := r.product(tiles, c.in(), out)
	return r.finish(ceilDiv(c.tiles(), tiles)*slices, func(f *function, task wasm.Int) {
		chunk, slice := f.Int(task.Div(slices)), f.Int(task.Mod(slices))
		eachPixel := func(side int, body func(i, dy, dx wasm.Int)) {
			f.For(side, func(dy wasm.Int) { f.For(side, func(dx wasm.Int) { body(dy.Times(side).Add(dx), dy, dx) }) })
		}
		eachTile := func(body func(slot, n, top, left wasm.Int)) {
			f.eachOf(chunk, tiles, c.tiles(), func(tile wasm.Int) {
				n, y, x := f.unflatten(tile, down, across)
				body(f.Int(tile.Mod(tiles)), n, y.Times(outputSide), x.Times(outputSide))
			})
		}
		eachTile(func(slot, n, top, left wasm.Int) {
			eachPixel(inputSide, func(i, dy, dx wasm.Int) {
				c.read(f, f.pixelAt(n, c.source(0, top, dy), c.source(1, left, dx), zero), f.at(pixels, i.Times(c.in())))
			})
			f.Range(zero, wasm.Const(c.in()), 4, func(channel wasm.Int) {
				to := square{f.at(inputs, slot.Times(c.in()).Add(channel)), tiles * c.in()}
				f.transform(inputTransform, square{f.at(pixels, channel), c.in()}, to)
			})
		})
		f.For(products, func(i wasm.Int) {
			f.call(multiply, f.at(inputs, i.Times(tiles*c.in())), c.packedAt(f, i, slice.Times(out/4), c.in()),
				f.at(sums, i.Times(tiles*out)))
		})
		eachTile(func(slot, n, top, left wasm.Int) {
			f.Range(zero, wasm.Const(min(c.Out, out)), 4, func(channel wasm.Int) {
				from := square{f.at(sums, slot.Times(out).Add(channel)), tiles * out}
				f.transform(outputTransform, from, square{f.at(pixels, channel), out})
			})
			eachPixel(outputSide, func(i, dy, dx wasm.Int) {
				y, x := f.Int(top.Add(dy)), f.Int(left.Add(dx))
				inside := y.Below(wasm.Const(c.OutHeight)).Apply(wasm.IntAnd, x.Below(wasm.Const(c.OutWidth)))
				f.If(inside, func() { c.finish(f, pixel{n, y, x, zero}, slice, out, f.at(pixels, i.Times(out))) }, nil)
			})
		})
	})
}
