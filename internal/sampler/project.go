package sampler

import "github.com/fmps/fmps/pkg/graph"

// A Measurement is y = A x₀ + σ ε, for a linear forward operator A.
type Measurement struct {
	// Forward returns A x, and Residual A x - y.
	Forward, Residual func(x graph.Value) graph.Value
	// InverseSigma is the condition's weight over σ.
	InverseSigma graph.Value
	// InverseNorm is the inverse of the largest eigenvalue of AᵀA.
	InverseNorm float64
	// Iterations is how many of conjugate gradients invert A. A diagonal one needs none.
	Iterations int
	// MixesChannels is set if A sees only one weighted mean of the channels.
	MixesChannels bool
	// IsChroma is set if A is blind to a change that moves all channels alike.
	IsChroma bool
}

// project returns the posterior mean of x₀, given the measurements and an estimate x̂ whose error has the variance ν²:
// x̂ + ν² Bᵀ(ν² BBᵀ + I)⁻¹(y/σ - B x̂), where B stacks each A/σ.
func project(o Objective, clean, variance graph.Value) graph.Value {
	measurements, _ := o.Measurements() // Sampler.Accepts has seen to any error.
	var chroma, others []Measurement
	for _, m := range measurements {
		if m.IsChroma {
			chroma = append(chroma, m)
		} else {
			others = append(others, m)
		}
	}
	if chroma != nil { // It goes first, since the projection onto luma leaves it alone.
		clean = projectOnto(chroma, clean, variance)
	}
	return projectOnto(others, clean, variance)
}

func projectOnto(measurements []Measurement, clean, variance graph.Value) graph.Value {
	iterations, mixed := len(measurements)-1, true
	for _, m := range measurements {
		iterations, mixed = iterations+m.Iterations, mixed && m.MixesChannels
	}
	whitened := func(x graph.Value) graph.Value {
		return stack(measurements, func(m Measurement) graph.Value { return m.Forward(x) })
	}
	back := func(z graph.Value) graph.Value {
		change := Adjoint(whitened, z, clean.Shape()).Mul(variance)
		if mixed { // The channels move alike. Along luma's own weights, brighter would mean greener.
			return change.Mean(1).Broadcast(clean.Shape()...)
		}
		return change
	}
	system := func(z graph.Value) graph.Value { return z.Add(whitened(back(z))) }

	residual := stack(measurements, func(m Measurement) graph.Value { return m.Residual(clean) })
	if iterations == 0 { // The system is diagonal.
		return clean.Sub(back(residual.Div(system(graph.Scalar(1)))))
	}
	return clean.Sub(back(conjugateGradients(system, residual, iterations)))
}

// stack joins one value of each measurement, in units of its noise.
func stack(measurements []Measurement, of func(Measurement) graph.Value) graph.Value {
	values := make([]graph.Value, len(measurements))
	for i, m := range measurements {
		values[i] = of(m).Mul(m.InverseSigma)
		if len(values) > 1 {
			values[i] = values[i].Reshape(values[i].Dim(0), -1, 1, 1)
		}
	}
	return graph.Concat(1, values...)
}

// Adjoint returns Aᵀy, for a linear operator A on tensors of a shape.
func Adjoint(operator func(graph.Value) graph.Value, y graph.Value, shape graph.Shape) graph.Value {
	x := graph.Input("any", shape...)
	return graph.Pullback(operator(x), x, y)
}

// conjugateGradients solves system(x) = b for each sample of a batch.
func conjugateGradients(system func(graph.Value) graph.Value, b graph.Value, iterations int) graph.Value {
	dot := func(u, v graph.Value) graph.Value { return u.Mul(v).Sum(1, 2, 3) }
	x, residual, direction, power := graph.Scalar(0), b, b, dot(b, b)
	for range iterations {
		mapped := system(direction)
		length := power.Div(dot(direction, mapped).OrOne())
		x, residual = x.Add(direction.Mul(length)), residual.Sub(mapped.Mul(length))
		next := dot(residual, residual)
		direction, power = residual.Add(direction.Mul(next.Div(power.OrOne()))), next
	}
	return x
}

// misfit returns ½ Σ ‖A x̂ - y‖², with each A scaled to a norm of 1. A measurement fades out once the variance of the
// estimate's error falls below that of its own noise.
func misfit(o Objective, clean, variance graph.Value) graph.Value {
	measurements, _ := o.Measurements() // Sampler.Accepts has seen to any error.
	total := graph.Scalar(0)
	for _, m := range measurements {
		odds := variance.Mul(m.InverseSigma.Square())
		fade := odds.Div(odds.Shift(m.InverseNorm))
		total = total.Add(m.Residual(clean).Mul(fade).Square().Sum(1, 2, 3).Scale(m.InverseNorm / 2))
	}
	return total
}
