package fmps

import "github.com/fmps/fmps/pkg/graph"

// project returns the picture that best fits both an estimate, whose error has the variance ν², and
// the measurements: x̂ + ν² Bᵀ(ν² BBᵀ + I)⁻¹(y/σ - B x̂), where B stacks each A/σ.
func (g goal) project(clean, variance graph.Value) graph.Value {
	if len(g.terms) > 0 {
		graph.Refuse("piflow and the flower methods need every condition to be a measurement; choose another method")
	}
	iterations, grey := len(g.measurements)-1, true
	for _, m := range g.measurements {
		m.mustBeLinear()
		iterations, grey = iterations+m.iterations, grey && m.grey
	}
	whitened := func(x graph.Value) graph.Value { return g.stacked(x, (*measurement).linear) }
	back := func(z graph.Value) graph.Value {
		change := transposed(whitened, z, clean.Shape()).Mul(variance)
		if grey { // Along luma's own weights, brighter would mean greener, and darker more purple.
			return change.Mean(1).Broadcast(clean.Shape()...)
		}
		return change
	}
	system := func(z graph.Value) graph.Value { return z.Add(whitened(back(z))) }

	miss := g.stacked(clean, (*measurement).residual)
	if iterations == 0 { // The system is diagonal.
		return clean.Sub(back(miss.Div(system(graph.Scalar(1)))))
	}
	return clean.Sub(back(conjugateGradients(system, miss, iterations)))
}

// stacked joins what each measurement makes of x, in units of its noise.
func (g goal) stacked(x graph.Value, of func(*measurement, graph.Value) graph.Value) graph.Value {
	parts := make([]graph.Value, len(g.measurements))
	for i, m := range g.measurements {
		if parts[i] = of(m, x).Mul(m.sharpness()); len(parts) > 1 {
			parts[i] = parts[i].Reshape(x.Dim(0), -1, 1, 1)
		}
	}
	return graph.Concat(1, parts...)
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

// misfit returns ½ Σ ‖A x̂ - y‖², with each A scaled to a norm of 1. A measurement fades out once
// the estimate, whose error has the given variance, is as good as it.
func (g goal) misfit(clean, variance graph.Value) graph.Value {
	total := graph.Scalar(0)
	for _, m := range g.measurements {
		m.mustBeLinear()
		odds := variance.Mul(m.sharpness().Square())
		fade := odds.Div(odds.Shift(m.gain))
		total = total.Add(m.residual(clean).Mul(fade).Square().Sum(1, 2, 3).Scale(m.gain / 2))
	}
	return total
}
