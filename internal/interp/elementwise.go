package interp

import (
	"encoding/binary"
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

// A function computes one element from one element of each argument.
type function func(x []float64) float64

var functions = map[graph.Op]function{
	graph.OpNeg:     func(x []float64) float64 { return -x[0] },
	graph.OpAbs:     func(x []float64) float64 { return math.Abs(x[0]) },
	graph.OpFloor:   func(x []float64) float64 { return math.Floor(x[0]) },
	graph.OpExp:     func(x []float64) float64 { return math.Exp(x[0]) },
	graph.OpLog:     func(x []float64) float64 { return math.Log(x[0]) },
	graph.OpSqrt:    func(x []float64) float64 { return math.Sqrt(x[0]) },
	graph.OpSin:     func(x []float64) float64 { return math.Sin(x[0]) },
	graph.OpCos:     func(x []float64) float64 { return math.Cos(x[0]) },
	graph.OpTanh:    func(x []float64) float64 { return math.Tanh(x[0]) },
	graph.OpSigmoid: func(x []float64) float64 { return 1 / (1 + math.Exp(-x[0])) },
	graph.OpErf:     func(x []float64) float64 { return math.Erf(x[0]) },
	graph.OpF16:     roundTo(graph.Float16),
	graph.OpBF16:    roundTo(graph.BFloat16),
	graph.OpAdd:     func(x []float64) float64 { return x[0] + x[1] },
	graph.OpSub:     func(x []float64) float64 { return x[0] - x[1] },
	graph.OpMul:     func(x []float64) float64 { return x[0] * x[1] },
	graph.OpDiv:     func(x []float64) float64 { return x[0] / x[1] },
	graph.OpRem:     func(x []float64) float64 { return math.Mod(x[0], x[1]) },
	graph.OpPow:     func(x []float64) float64 { return math.Pow(x[0], x[1]) },
	graph.OpMax:     func(x []float64) float64 { return max(x[0], x[1]) },
	graph.OpMin:     func(x []float64) float64 { return min(x[0], x[1]) },
	graph.OpLess:    func(x []float64) float64 { return choose(x[0] < x[1], 1, 0) },
	graph.OpEqual:   func(x []float64) float64 { return choose(x[0] == x[1], 1, 0) },
	graph.OpWhere:   func(x []float64) float64 { return choose(x[0] != 0, x[1], x[2]) },
	graph.OpNoise:   noise,
}

func mapElements(out tensor, args []tensor, f function) {
	x := make([]float64, len(args))
	for i := range out.data {
		for k, arg := range args {
			x[k] = arg.data[i]
		}
		out.data[i] = f(x)
	}
}

func roundTo(encoding graph.Encoding) function {
	return func(x []float64) float64 {
		return encoding.Decode(uint64(binary.LittleEndian.Uint16(encoding.Encode([]float32{float32(x[0])}))))
	}
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

// noise is the PCG4D hash of Jarzynski and Olano, followed by the Box-Muller transform.
func noise(counters []float64) float64 {
	var h [4]uint32
	for i, c := range counters {
		h[i] = uint32(c)*1664525 + 1013904223
	}
	for range 2 {
		h[0] += h[1] * h[3]
		h[1] += h[2] * h[0]
		h[2] += h[0] * h[1]
		h[3] += h[1] * h[2]
		for i := range h {
			h[i] ^= h[i] >> 16
		}
	}
	uniform := func(bits uint32) float64 { return (float64(bits>>9) + 0.5) / (1 << 23) }
	return math.Sqrt(-2*math.Log(uniform(h[0]))) * math.Cos(2*math.Pi*uniform(h[1]))
}
