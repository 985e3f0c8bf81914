package onnx

import (
	"math"

	"github.com/fmps/fmps/pkg/graph"
)

var attentionOperators = map[string]operator{
	"Attention": {"is_causal scale softcap q_num_heads kv_num_heads qk_matmul_output_mode=0|1|2|3 " +
		"softmax_precision left_window_size right_window_size", attention},
}

var minusInfinity = graph.Scalar(math.Inf(-1))

func attention(c call) []Tensor {
	q, k, v := c.heads(0, "q_num_heads"), c.heads(1, "kv_num_heads"), c.heads(2, "kv_num_heads")
	past := 0
	if c.has(4) {
		past, k, v = c.in(4).Dim(2), graph.Concat(2, c.in(4), k), graph.Concat(2, c.in(5), v)
	}
	sharing := q.Dim(1) / max(k.Dim(1), 1) // Several heads of queries may share their keys.

	raw := q.MatMul(swapLastAxes(repeat(k, 1, sharing))).Scale(c.float("scale", 1/math.Sqrt(float64(q.Dim(3)))))
	capped := raw
	if limit := c.float("softcap", 0); limit > 0 {
		capped = raw.Scale(1 / limit).Tanh().Scale(limit)
	}
	bias := c.attentionBias(raw, past)
	// A query that may see no key gets zeros. Unmasking it first keeps NaN out of the gradient.
	blind := minusInfinity.Less(bias).Largest(-1).Complement()
	weights := capped.Add(graph.Where(blind, zero, bias)).Softmax(-1).Mul(blind.Complement())

	y := weights.MatMul(repeat(v, 1, sharing))
	if c.in(0).Rank() == 3 {
		y = y.Transpose(0, 2, 1, 3).Reshape(y.Dim(0), y.Dim(2), -1)
	}
	return c.out(y, k, v, []graph.Value{raw, capped, capped.Add(bias), weights}[c.int("qk_matmul_output_mode", 0)])
}

// heads returns an input as [batch, heads, tokens, features].
func (c call) heads(i int, count string) graph.Value {
	x := c.in(i)
	if x.Rank() == 3 {
		return x.Reshape(x.Dim(0), x.Dim(1), c.int(count, 0), -1).Transpose(0, 2, 1, 3)
	}
	return x
}

// attentionBias returns what is added to the scores: the mask, and minus infinity for each hidden key.
func (c call) attentionBias(scores graph.Value, past int) graph.Value {
	bias := zero.Reshape(1)
	hide := func(hidden graph.Value) { bias = graph.Where(hidden, minusInfinity, bias) }
	key, query := coordinate(scores, -1), coordinate(scores, -2).Shift(float64(past))
	if c.has(3) {
		bias = c.in(3)
		if c.args[3].Element == Bool {
			bias = graph.Where(bias, zero, minusInfinity)
		}
		if given := bias.Dim(-1); given > 1 && given < scores.Dim(-1) {
			bias = bias.Pad(-1, 0, scores.Dim(-1)-given, math.Inf(-1))
		}
	}
	if c.has(6) { // Each item of the batch has its own number of keys, and its queries are the last of them.
		length := along(c.in(6), scores, 0)
		query = query.Add(length.Shift(-float64(scores.Dim(-2))))
		hide(lessOrEqual(length, key))
	}
	if c.flag("is_causal") {
		hide(query.Less(key))
	}
	if left := c.float("left_window_size", -1); left >= 0 {
		hide(key.Less(query.Shift(-left)))
	}
	if right := c.float("right_window_size", -1); right >= 0 {
		hide(query.Shift(right).Less(key))
	}
	return bias
}
