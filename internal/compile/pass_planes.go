package compile

import "github.com/fmps/fmps/pkg/graph"

// gatherPlanes rewrites a convolution from one channel to one over a batch of planes, which is how
// a filter on each channel of a picture is often written. As channels again, the planes fill whole
// vectors, and need not be transposed out of the picture and back.
func gatherPlanes(outputs []graph.Value, _ Target) []graph.Value {
	return graph.Rewrite(outputs, func(v graph.Value) graph.Value {
		if v.Op() == graph.OpConv && v.Dim(0) > 1 && v.Dim(3) == 1 && v.Arg(0).Dim(3) == 1 {
			return graph.Depthwise(v)
		}
		return v
	})
}
