package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/internal/noise"
	"github.com/fmps/fmps/pkg/graph"
)

// A Request is what the user asks the denoiser itself for.
type Request struct {
	Label manifest.Label
	// Seed draws the classes, if neither the request nor the model names one.
	Seed     uint64
	Prompt   string
	Guidance *float64
}

// Conditioning is what the denoiser is given besides the sample and the timestep: class labels and text embeddings.
type Conditioning struct {
	model      *Model
	class      int // or -1, for one drawn for each sample
	seed       noise.Seeded
	scale      float64       // of classifier-free guidance
	texts      []string      // the prompt, and under classifier-free guidance the empty one too
	embeddings [][][]float32 // the encoder's outputs for each text
}

// NewConditioning checks a request. [Conditioning.Encode] must follow before anything is fed.
func (m *Model) NewConditioning(r Request) (*Conditioning, error) {
	class, badLabel := m.Config.Labels.Class(r.Label)
	scale, badPrompt := guidanceScale(m.Config.Prompt, r)
	c := &Conditioning{model: m, class: class, seed: noise.Seeded(r.Seed), scale: scale, texts: []string{r.Prompt}}
	if scale != 1 {
		c.texts = append(c.texts, "")
	}
	return c, cmp.Or(badLabel, badPrompt)
}

// Unconditioned returns the encoded conditioning of an empty request.
func (m *Model) Unconditioned(ctx context.Context, seed uint64) (*Conditioning, error) {
	c, err := m.NewConditioning(Request{Seed: seed})
	if err != nil {
		return nil, err
	}
	return c, c.Encode(ctx, func(string) {}) // An empty prompt has no unknown words.
}

// Encode runs the text encoder, if the model has one.
func (c *Conditioning) Encode(ctx context.Context, notify func(string)) (err error) {
	if c.model.encoder != nil {
		c.embeddings, err = c.model.encode(ctx, notify, c.texts)
	}
	return err
}

// Evaluations returns how many times a step evaluates the denoiser for each sample.
func (c *Conditioning) Evaluations() int { return len(c.texts) }

func embeddingInput(text, output int) string { return fmt.Sprintf("prompt %d output %d", text, output) }

// ConditioningInputs returns the denoiser's inputs after the timestep, for one of the texts.
func (m *Model) ConditioningInputs(text, batch int) []graph.Value {
	var inputs []graph.Value
	if m.Config.Labels != nil {
		inputs = append(inputs, graph.Input("labels", batch))
	}
	if m.encoder != nil {
		for i, output := range m.encoder.outputs {
			embedding := graph.Input(embeddingInput(text, i), output.Shape()...)
			inputs = append(inputs, embedding.Broadcast(output.Shape().Replace(0, batch)...))
		}
	}
	return inputs
}

// Feed sets the inputs for the samples from first on.
func (c *Conditioning) Feed(first, batch int, inputs map[string][]float32) {
	inputs["labels"], inputs["guidance"] = c.labels(first, batch), []float32{float32(c.scale)}
	for text, outputs := range c.embeddings {
		for i, embedding := range outputs {
			inputs[embeddingInput(text, i)] = embedding
		}
	}
}

func (c *Conditioning) labels(first, batch int) (classes []float32) {
	const labelDraw = -1 // apart from every draw of noise
	for i := 0; i < batch && c.model.Config.Labels != nil; i++ {
		class := c.class
		if class < 0 {
			class = int(c.seed.Bits(first+i, labelDraw) % uint64(c.model.Config.Labels.Count))
		}
		classes = append(classes, float32(class))
	}
	return classes
}

// Bind returns the denoiser as a function of the sample alone, with classifier-free guidance: u + w (c - u).
func (c *Conditioning) Bind(denoiser Denoiser, timestep graph.Value) func(x graph.Value) graph.Value {
	return func(x graph.Value) graph.Value {
		batch := x.Dim(0)
		with, without := c.model.ConditioningInputs(0, batch), c.model.ConditioningInputs(1, batch)
		var conditional, unconditional graph.Value
		switch {
		case c.scale == 1:
			return denoiser(x, timestep, with...)
		case c.model.Batches:
			for i := range with {
				with[i] = graph.Concat(0, with[i], without[i])
			}
			both := denoiser(graph.Concat(0, x, x), timestep, with...)
			conditional, unconditional = both.Slice(0, 0, batch), both.Slice(0, batch, batch)
		default:
			conditional, unconditional = denoiser(x, timestep, with...), denoiser(x, timestep, without...)
		}
		return unconditional.Add(conditional.Sub(unconditional).Mul(graph.Input("guidance")))
	}
}
