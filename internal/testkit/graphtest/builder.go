// Package graphtest draws random expressions, for the tests of gradients, passes and kernels.
package graphtest

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// Builder makes inputs with random shapes and numbers. The same seed gives the same ones.
type Builder struct {
	*rand.Rand
	// Variables are the inputs that can be differentiated by.
	Variables []graph.Value
	Data      interp.Inputs
}

// New returns a builder with no inputs yet.
func New(seed int) *Builder {
	return &Builder{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), Data: interp.Inputs{}}
}

// Between returns a whole number from low to high.
func (b *Builder) Between(low, high int) int { return low + b.IntN(high-low+1) }

// Dim returns a size up to most. Half are multiples of four, which kernels treat as vectors.
func (b *Builder) Dim(most int) int {
	if most >= 4 && b.IntN(2) == 0 {
		return 4 * b.Between(1, most/4)
	}
	return b.Between(1, most)
}

// Shape returns a shape of this rank.
func (b *Builder) Shape(rank int) graph.Shape {
	shape := make(graph.Shape, rank)
	for axis := range shape {
		shape[axis] = b.Dim(9)
	}
	return shape
}

// Given returns an input that holds these numbers, and is not among the variables.
func (b *Builder) Given(data []float64, shape ...int) graph.Value {
	name := fmt.Sprint("input", len(b.Data))
	b.Data[name] = interp.Convert[float64](interp.Convert[float32](data))
	return graph.Input(name, shape...)
}

// Numbers returns n results of draw.
func Numbers(n int, draw func() float64) []float64 {
	data := make([]float64, n)
	for i := range data {
		data[i] = draw()
	}
	return data
}

func (b *Builder) variable(draw func() float64, shape graph.Shape) graph.Value {
	v := b.Given(Numbers(shape.Size(), draw), shape...)
	b.Variables = append(b.Variables, v)
	return v
}

// Normal returns a variable of standard normal numbers.
func (b *Builder) Normal(shape ...int) graph.Value { return b.variable(b.NormFloat64, shape) }

// Positive returns a variable of numbers from 0.5 up.
func (b *Builder) Positive(shape ...int) graph.Value {
	return b.variable(func() float64 { return 0.5 + math.Abs(b.NormFloat64()) }, shape)
}

// Whole returns an input of whole numbers below n.
func (b *Builder) Whole(n int, shape ...int) graph.Value {
	return b.Given(Numbers(graph.Shape(shape).Size(), func() float64 { return float64(b.IntN(n)) }), shape...)
}

// Loss weighs each element of v at random, so that no error in a gradient can cancel out.
func (b *Builder) Loss(v graph.Value) graph.Value {
	return v.Mul(b.Given(Numbers(v.Size(), b.NormFloat64), v.Shape()...))
}

// WithGradients returns v, and the gradient of a random loss of it with respect to each variable.
func (b *Builder) WithGradients(v graph.Value) []graph.Value {
	outputs, loss := []graph.Value{v}, b.Loss(v)
	for _, x := range b.Variables {
		outputs = append(outputs, graph.Grad(loss, x))
	}
	return outputs
}

// Float32 returns the inputs as a GPU takes them.
func (b *Builder) Float32() map[string][]float32 {
	inputs := map[string][]float32{}
	for name, data := range b.Data {
		inputs[name] = interp.Convert[float32](data)
	}
	return inputs
}
