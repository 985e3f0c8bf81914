package manifest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/fmps/fmps/internal/format/tokenizer"
	"github.com/fmps/fmps/internal/limit"
)

// MaxGuidance is the highest scale of classifier-free guidance.
const MaxGuidance = 100

// Prompt describes how a model takes text.
type Prompt struct {
	// Tokenizer names a tokenizer.json of the Hugging Face library, or several.
	Tokenizer Names `json:"tokenizer"`
	// Encoder names an ONNX file that takes each one's tokens, as [1, length]. Its outputs are the network's last inputs.
	Encoder string `json:"encoder"`
	// Guidance is the default scale of classifier-free guidance. If it is 0, that is 1.
	Guidance float64 `json:"guidance,omitempty"`
}

// Names is a list of files. In JSON, a list of one may be a string.
type Names []string

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Names) UnmarshalJSON(text []byte) error {
	*n = make(Names, 1)
	if json.Unmarshal(text, &(*n)[0]) == nil {
		return nil
	}
	return json.Unmarshal(text, (*[]string)(n))
}

func (p *Prompt) validate() error {
	if p == nil {
		return nil
	}
	outside := func(name string) bool { return !inFolder(name) }
	if len(p.Tokenizer) == 0 || slices.ContainsFunc(p.Tokenizer, outside) || !inFolder(p.Encoder) {
		return errors.New(`"prompt" must name a "tokenizer" and an "encoder" inside the model's folder`)
	}
	return limit.Check(`"guidance" of "prompt"`, p.Guidance, 0, MaxGuidance)
}

// words returns the vocabulary, if it is a short list of whole words. Loading the model reports a bad file.
func (p *Prompt) words(folder fs.FS) []string {
	if len(p.Tokenizer) != 1 {
		return nil
	}
	file, _ := limit.ReadFile(folder, path.Clean(p.Tokenizer[0]), 1<<16)
	return tokenizer.Words(file)
}
