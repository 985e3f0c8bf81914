package fmps

import (
	"context"
	"fmt"

	"github.com/fmps/fmps/pkg/graph"
)

// cues are what a run tells the network besides the sample and the time.
type cues struct {
	model    *Model
	labels   func(first, batch int) []float32
	prompts  [][][]float32 // the encoder's outputs for the prompt, and under guidance for an empty one too
	guidance float64
}

func (m *Model) cues(ctx context.Context, o Options) (c cues, err error) {
	c.model = m
	if c.labels, err = m.config.Labels.choose(o.Label, o.Seed); err != nil {
		return c, err
	}
	if c.guidance, err = m.config.Prompt.guidance(o); err != nil || m.encoder == nil {
		return c, err
	}
	texts := []string{o.Prompt}
	if c.guidance != 1 {
		texts = append(texts, "")
	}
	c.prompts, err = m.encode(ctx, o, texts...)
	return c, err
}

func promptInput(text, output int) string { return fmt.Sprintf("prompt %d output %d", text, output) }

// furtherInputs returns the network's inputs after the time, for one of the texts.
func (m *Model) furtherInputs(text, batch int) []graph.Value {
	var inputs []graph.Value
	if m.config.Labels != nil {
		inputs = append(inputs, graph.Input("labels", batch))
	}
	if m.encoder != nil {
		for i, output := range m.encoder.outputs {
			inputs = append(inputs, graph.Input(promptInput(text, i), output.Shape()...).Broadcast(output.Shape().Replace(0, batch)...))
		}
	}
	return inputs
}

// feed sets the inputs for the samples from first on.
func (c cues) feed(first, batch int, inputs map[string][]float32) {
	inputs["labels"], inputs["guidance"] = c.labels(first, batch), []float32{float32(c.guidance)}
	for text, outputs := range c.prompts {
		for i, numbers := range outputs {
			inputs[promptInput(text, i)] = numbers
		}
	}
}

// network returns the network's output, with classifier-free guidance: u + w (c - u).
func (c cues) network(x, time graph.Value) graph.Value {
	m, batch := c.model, x.Dim(0)
	with := m.furtherInputs(0, batch)
	if c.guidance == 1 {
		return m.network(x, time, with...)
	}
	var prompted, plain graph.Value
	if without := m.furtherInputs(1, batch); m.batches {
		for i := range with {
			with[i] = graph.Concat(0, with[i], without[i])
		}
		both := m.network(graph.Concat(0, x, x), time, with...)
		prompted, plain = both.Slice(0, 0, batch), both.Slice(0, batch, batch)
	} else {
		prompted, plain = m.network(x, time, with...), m.network(x, time, without...)
	}
	return plain.Add(prompted.Sub(plain).Mul(graph.Input("guidance")))
}
