package fmps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/internal/format/tokenizer"
	"github.com/fmps/fmps/internal/interp"
	"github.com/fmps/fmps/pkg/graph"
)

// Prompt describes how a model takes text.
type Prompt struct {
	// Tokenizer names a tokenizer.json of the Hugging Face library, or several.
	Tokenizer Names `json:"tokenizer"`
	// Encoder names an ONNX file that takes each one's tokens, as [1, length]. Its outputs are the network's last inputs.
	Encoder string `json:"encoder"`
	// Guidance is the default for [Options.Guidance]. If it is 0, that is 1.
	Guidance float64 `json:"guidance,omitempty"`
}

// Names is a list of files. In JSON, a list of one may be a string.
type Names []string

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Names) UnmarshalJSON(text []byte) error {
	if *n = make(Names, 1); json.Unmarshal(text, &(*n)[0]) == nil {
		return nil
	}
	return json.Unmarshal(text, (*[]string)(n))
}

func (p *Prompt) validate() error {
	if p == nil {
		return nil
	}
	if len(p.Tokenizer) == 0 || slices.ContainsFunc(p.Tokenizer, func(name string) bool { return !inFolder(name) }) || !inFolder(p.Encoder) {
		return errors.New(`"prompt" must name a "tokenizer" and an "encoder" inside the model's folder`)
	}
	return inRange(`"guidance" of "prompt"`, p.Guidance, 0, MaxGuidance)
}

// An encoder turns text into inputs of the network.
type encoder struct {
	tokenizers []*tokenizer.Tokenizer
	inputs     []graph.Value // the tokens of each
	outputs    []graph.Value // each for a batch of 1
}

func (m *Model) openPrompt() error {
	p := m.config.Prompt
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
		text, err := readFile(m.folder, path.Clean(name), largestTokenizer)
		if err != nil {
			return err
		}
		parsed, err := tokenizer.Parse(text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(file.Inputs) != len(p.Tokenizer) || len(file.Inputs[i].Shape) != 2 || file.Inputs[i].Shape[1] < 1 || file.Inputs[i].Shape[1] > MaxTokens {
			return fmt.Errorf("%s must have one input for each tokenizer, of shape [1, length] with a fixed length of at most %d", p.Encoder, MaxTokens)
		}
		e.tokenizers, e.inputs = append(e.tokenizers, parsed), append(e.inputs, graph.Input(fmt.Sprint("tokens ", i), 1, file.Inputs[i].Shape[1]))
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

// encode returns the encoder's outputs for each text.
func (m *Model) encode(ctx context.Context, o Options, texts ...string) ([][][]float32, error) {
	runs := make([]device.Run, len(texts))
	for i, text := range texts {
		runs[i].Inputs = map[string][]float32{}
		for k, input := range m.encoder.inputs {
			tokens, unknown, err := m.encoder.tokenizers[k].Encode(text, input.Size())
			if err != nil {
				return nil, err
			}
			if len(unknown) > 0 && k == 0 {
				o.notify("model %s does not know these words of the prompt, and ignores them: %q", m.config.Name, unknown)
			}
			runs[i].Inputs[input.Attrs().Name] = interp.Convert[float32](tokens)
		}
		for output := range m.encoder.outputs {
			runs[i].Read = append(runs[i].Read, output)
		}
	}
	program, err := m.program(ctx, recipe{key: "encoder", outputs: func() []graph.Value { return m.encoder.outputs }})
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

// guidance returns the weight of the prompt's velocity against that of an empty one.
func (p *Prompt) guidance(o Options) (float64, error) {
	if p == nil {
		if o.Prompt != "" || o.Guidance != nil {
			return 0, errors.New("this model takes no prompt")
		}
		return 1, nil
	}
	weight := cmp.Or(p.Guidance, 1)
	err := choose("guidance", &weight, o.Guidance, 0, MaxGuidance)
	if o.Prompt == "" {
		return 1, err
	}
	return weight, err
}
