// Package tokenizer turns a prompt into token numbers, as a Hugging Face tokenizer.json says.
//
// It reads the word-level kind. The Go libraries for the whole format import net/http, which would
// double the wasm.
package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Tokenizer knows a vocabulary of whole words.
type Tokenizer struct {
	vocabulary       map[string]int
	unknown, padding int
	lowercase        bool
}

// Parse reads a tokenizer.json.
func Parse(text []byte) (*Tokenizer, error) {
	type part struct{ Type string }
	var file struct {
		Normalizer    part
		PreTokenizer  part `json:"pre_tokenizer"`
		PostProcessor part `json:"post_processor"`
		Padding       struct {
			Direction string
			ID        int `json:"pad_id"`
		}
		Model struct {
			Type    string
			Vocab   json.RawMessage // Its form depends on the type.
			Unknown string          `json:"unk_token"`
		}
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	t := &Tokenizer{padding: file.Padding.ID, lowercase: file.Normalizer.Type == "Lowercase"}
	if file.Model.Type != "WordLevel" || file.PreTokenizer.Type != "Whitespace" || (file.Normalizer.Type != "" && !t.lowercase) ||
		file.PostProcessor.Type != "" || file.Padding.Direction == "Left" {
		return nil, errors.New("only a WordLevel model with the Whitespace pre-tokenizer is supported, " +
			"with no normalizer but Lowercase, no post-processor, and padding on the right")
	}
	if err := json.Unmarshal(file.Model.Vocab, &t.vocabulary); err != nil {
		return nil, err
	}
	var known bool
	if t.unknown, known = t.vocabulary[file.Model.Unknown]; !known {
		return nil, fmt.Errorf("the vocabulary lacks its unk_token, %q", file.Model.Unknown)
	}
	return t, nil
}

// Encode returns the tokens of a text, padded to a length, and the words that are not in the vocabulary.
func (t *Tokenizer) Encode(text string, length int) (tokens []int, unknown []string, err error) {
	if t.lowercase {
		text = strings.ToLower(text)
	}
	for _, piece := range split(text) {
		if len(tokens) == length {
			return nil, nil, fmt.Errorf("the prompt is longer than the model's %d words and punctuation marks", length)
		}
		token, known := t.vocabulary[piece]
		if !known {
			token = t.unknown
			if strings.ContainsFunc(piece, meaningful) && !slices.Contains(unknown, piece) {
				unknown = append(unknown, piece)
			}
		}
		tokens = append(tokens, token)
	}
	return append(tokens, slices.Repeat([]int{t.padding}, length-len(tokens))...), unknown, nil
}

func meaningful(r rune) bool { return !unicode.IsPunct(r) }

func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nd, unicode.Nl, unicode.Pc)
}

// split returns the matches of \w+|[^\w\s]+.
func split(text string) []string {
	var pieces []string
	for field := range strings.FieldsSeq(text) {
		start, wasInWord := 0, false
		for i, r := range field {
			if i > 0 && inWord(r) != wasInWord {
				pieces, start = append(pieces, field[start:i]), i
			}
			wasInWord = inWord(r)
		}
		pieces = append(pieces, field[start:])
	}
	return pieces
}
