package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/format/tokenizer"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/internal/limit"
	"github.com/fmps/fmps/internal/model/manifest"
	"github.com/fmps/fmps/pkg/graph"
)

// MaxTokens is the longest input that a text encoder may have.
const MaxTokens = 1024

// An encoder turns text into inputs of the network.
type encoder struct {
	tokenizers []*tokenizer.Tokenizer
	inputs     []graph.Value // the tokens of each
	outputs    []graph.Value // each for a batch of 1
}

func (m *Model) openEncoder() error {
	p := m.Config.Prompt
	if p == nil {
		return nil
	}
	file, err := onnx.Open(m.folder, path.Clean(p.Encoder))
	if err != nil {
		return err
	}
	m.files = append(m.files, file)
	e := new(encoder)
	for i, name := range p.Tokenizer {
		text, err := limit.ReadFile(m.folder, path.Clean(name), maxTokenizerBytes)
		if err != nil {
			return err
		}
		parsed, err := tokenizer.Parse(text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(file.Inputs) != len(p.Tokenizer) || !takesTokens(file.Inputs[i]) {
			return fmt.Errorf("%s must have one input for each tokenizer, "+
				"of shape [1, length] with a fixed length of at most %d", p.Encoder, MaxTokens)
		}
		e.tokenizers = append(e.tokenizers, parsed)
		e.inputs = append(e.inputs, graph.Input(fmt.Sprint("tokens ", i), 1, file.Inputs[i].Shape[1]))
	}
	if e.outputs, err = file.Apply(nil, e.inputs...); err != nil {
		return fmt.Errorf("%s: %w", p.Encoder, err)
	}
	for _, output := range e.outputs {
		if output.Rank() == 0 || output.Dim(0) != 1 {
			return fmt.Errorf("%s must return a batch of 1, but returns shape %v", p.Encoder, output.Shape())
		}
	}
	m.encoder = e
	return nil
}

func takesTokens(port onnx.Port) bool {
	return len(port.Shape) == 2 && port.Shape[1] >= 1 && port.Shape[1] <= MaxTokens
}

// encode returns the encoder's outputs for each text.
func (m *Model) encode(ctx context.Context, notify func(string), texts []string) ([][][]float32, error) {
	runs := make([]device.Request, len(texts))
	for i, text := range texts {
		runs[i].Inputs = map[string][]float32{}
		for k, input := range m.encoder.inputs {
			tokens, unknown, err := m.encoder.tokenizers[k].Encode(text, input.Size())
			if err != nil {
				return nil, err
			}
			if len(unknown) > 0 && k == 0 {
				notify(fmt.Sprintf("model %s does not know these words of the prompt, and ignores them: %q",
					m.Config.Name, unknown))
			}
			runs[i].Inputs[input.Attrs().Name] = interp.Convert[float32](tokens)
		}
		for output := range m.encoder.outputs {
			runs[i].Read = append(runs[i].Read, output)
		}
	}
	program, err := m.Program(ctx, RecipeOf(m.encoder.outputs...))
	if err != nil {
		return nil, err
	}
	defer program.Close()
	encoded := make([][][]float32, len(texts))
	for i, run := range runs {
		if encoded[i], err = program.Start(run).Wait(ctx); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

// guidanceScale returns that of classifier-free guidance. At 1 the empty prompt is not needed.
func guidanceScale(p *manifest.Prompt, r Request) (float64, error) {
	if p == nil {
		if r.Prompt != "" || r.Guidance != nil {
			return 0, errors.New("this model takes no prompt")
		}
		return 1, nil
	}
	scale, err := limit.Or("guidance", r.Guidance, cmp.Or(p.Guidance, 1), 0, manifest.MaxGuidance)
	if r.Prompt == "" {
		return 1, err
	}
	return scale, err
}
