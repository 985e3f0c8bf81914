package cpu

import (
	"slices"

	"github.com/fmps/fmps/internal/compile/wasm"
)

// A tile of the product is so many rows by so many columns. Its 8 vectors of sums, and what they are multiplied with,
// fit in the 16 registers of x86.
const tileRows, tileColumns = 4, 8

// product adds the function (a, b, c), which sets the matrix c to a times b. All sizes are multiples of the tile's, and
// the depth of 4. a and c are row-major, and b is packed as [columns/tileColumns][depth][tileColumns].
func (r *routine) product(rows, depth, columns int) *function {
	f, p := r.function(3)
	f.For(rows/tileRows, func(i wasm.Int) {
		left := panel{f.Int(p[0].Add(i.Times(tileRows * depth * floatBytes))), depth * floatBytes, floatBytes, wasm.LoadSplat}
		if r.SlowSplats && columns > tileColumns {
			left = f.splatOnce(left, depth)
		}
		weights := f.Int(p[1])
		f.For(columns/tileColumns, func(j wasm.Int) {
			sums := f.tile(left, weights, depth)
			to := f.Int(p[2].Add(i.Times(tileRows * columns).Add(j.Times(tileColumns)).Times(floatBytes)))
			for k, sum := range slices.Backward(sums) {
				f.Store(to, k/2*columns*floatBytes+k%2*vectorBytes, sum)
			}
		})
	})
	return f
}

// A panel is a tile's rows of the left matrix. Its strides are in bytes.
type panel struct {
	address                wasm.Int
	rowStride, depthStride int
	load                   func(address wasm.Int, offset int) wasm.Vec // gives a number in all lanes
}

// splatOnce copies a panel with each number in all lanes, for every tile of columns to load as it is.
func (f *function) splatOnce(p panel, depth int) panel {
	splats := f.Int(f.at(f.routine.reserve(depth*tileRows*4), wasm.Const(0)))
	from, step := f.Int(p.address), tileRows*vectorBytes
	f.Range(splats, f.Int(splats.Plus(depth*step)), step, func(to wasm.Int) {
		for i := tileRows - 1; i >= 0; i-- {
			f.Store(to, i*vectorBytes, p.load(from, i*p.rowStride))
		}
		f.SetInt(from, from.Plus(p.depthStride))
	})
	return panel{splats, vectorBytes, step, wasm.Load}
}

// tile returns the sums of one tile, two vectors a row, and moves weights on past the tile's.
// Its loads are at falling offsets, so that an engine which checks bounds need do so only for the first.
func (f *function) tile(p panel, weights wasm.Int, depth int) []wasm.Vec {
	const unrolled = 4
	sums := make([]wasm.Vec, 2*tileRows)
	for i := range sums {
		sums[i] = f.Vec(wasm.Float(0))
	}
	f.Range(p.address, f.Int(p.address.Plus(depth*p.depthStride)), unrolled*p.depthStride, func(from wasm.Int) {
		for k := unrolled - 1; k >= 0; k-- {
			high, low := f.Vec(wasm.Load(weights, (2*k+1)*vectorBytes)), f.Vec(wasm.Load(weights, 2*k*vectorBytes))
			for i := tileRows - 1; i >= 0; i-- {
				x := f.Vec(p.load(from, k*p.depthStride+i*p.rowStride))
				f.SetVec(sums[2*i], f.multiplyAdd(x, low, sums[2*i]))
				f.SetVec(sums[2*i+1], f.multiplyAdd(x, high, sums[2*i+1]))
			}
		}
		f.SetInt(weights, weights.Plus(unrolled*tileColumns*floatBytes))
	})
	return sums
}
