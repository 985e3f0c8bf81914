package compile

import "github.com/fmps/fmps/pkg/graph"

// expand spells out normalisation and softmax. Gradients have been taken by now, so nothing needs
// them whole, and fusion puts each back into one kernel together with the work around it.
func expand(outputs []graph.Value, _ Target) []graph.Value {
	return graph.Rewrite(outputs, func(v graph.Value) graph.Value {
		switch attrs := v.Attrs(); v.Op() {
		case graph.OpNormalize:
			mean, factor := v.Arg(0).Moments(attrs.Number, attrs.Axes...)
			return v.Arg(0).Sub(mean).Mul(factor)
		case graph.OpSoftmax:
			weights := v.Arg(0).Sub(v.Arg(0).Largest(attrs.Axes...)).Exp()
			return weights.Div(weights.Sum(attrs.Axes...))
		default:
			return v
		}
	})
}
