package onnx

import "slices"

// sortNodes puts each node after those whose outputs it reads, and leaves a sorted list as it is.
// The format asks for that order, but onnxruntime does not, and its own tools write files without it.
// A cycle is left for [Model.Apply] to report.
func sortNodes(nodes []*node) []*node {
	producers := map[string]*node{}
	for _, n := range slices.Backward(nodes) {
		for _, name := range n.outputs {
			producers[name] = n
		}
	}
	delete(producers, "") // It stands for an optional input or output that is left out.

	// The stack is explicit because a browser limits the depth of WebAssembly calls.
	type frame struct {
		*node
		next int
	}
	var sorted []*node
	var stack []frame
	seen := map[*node]bool{}
	push := func(n *node) {
		if n != nil && !seen[n] {
			seen[n] = true
			stack = append(stack, frame{node: n})
		}
	}
	for _, n := range nodes {
		for push(n); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next < len(top.inputs) {
				top.next++
				push(producers[top.inputs[top.next-1]])
				continue
			}
			sorted = append(sorted, top.node)
			stack = stack[:len(stack)-1]
		}
	}
	return sorted
}
