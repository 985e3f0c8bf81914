package condition

import "github.com/fmps/fmps/pkg/graph"

// featureDistance is a perceptual loss.
func featureDistance(g guide, x, reference graph.Value) graph.Value {
	return relativeDistance(g.features(x), g.features(reference))
}

// gramDistance is the style loss of Gatys and others (2016).
func gramDistance(g guide, x, reference graph.Value) graph.Value {
	grams := func(x graph.Value) []graph.Value {
		features := g.features(x)
		for i, f := range features {
			f = channelsFirst(f)
			features[i] = f.MatMul(f.Transpose(0, 2, 1)).Scale(1 / float64(f.Dim(2)))
		}
		return features
	}
	return relativeDistance(grams(x), grams(reference))
}

// relativeDistance returns the root mean square, over pairs of tensors, of ‖got - want‖/‖want‖.
func relativeDistance(got, want []graph.Value) graph.Value {
	ratios := make([]graph.Value, len(got))
	for i := range got {
		a, b := got[i].Reshape(got[i].Dim(0), -1), want[i].Reshape(1, -1)
		ratios[i] = a.Sub(b).Norm().Div(b.Norm().OrOne())
	}
	return graph.Concat(1, ratios...).Norm().Div(graph.Scalar(float64(len(got))).Sqrt())
}

// channelsFirst returns [n, channels, positions]. Features with three axes are a transformer's [n, tokens, channels].
func channelsFirst(features graph.Value) graph.Value {
	switch features.Rank() {
	case 1:
		return features.Reshape(-1, 1, 1)
	case 3:
		return features.Transpose(0, 2, 1)
	default:
		return features.Reshape(features.Dim(0), features.Dim(1), -1)
	}
}
