// Package tokenizer turns a prompt into token numbers, as a Hugging Face tokenizer.json says.
//
// It reads the word-level kind, and the byte-pair kinds of CLIP and GPT-2. The Go libraries for the
// whole format import net/http, which would double the wasm.
package tokenizer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Tokenizer is a parsed tokenizer.json.
type Tokenizer struct {
	// Added tokens are found in the text before it is split: some as typed, and the others once normalised.
	addedRaw, addedNormalized addedTokens

	normalizers   []func(string) string
	splitters     []func(string) []string
	merge         func(piece string) []string // nil for whole words
	vocabulary    map[string]int
	unknown       int // -1 if there is no such token
	before, after []int
	padding       int
}

// Encode returns the tokens of a text, padded to a length, and the words that are not in the vocabulary.
func (t *Tokenizer) Encode(text string, length int) (tokens []int, unknown []string, err error) {
	room := length - len(t.before) - len(t.after)
	tooLong := fmt.Errorf("the prompt is longer than the model's %d words and punctuation marks", room)
	if t.merge != nil {
		tooLong = fmt.Errorf("the prompt is longer than the model's %d tokens, which are words or parts of them", room)
	}
	const longestToken = 64 // in bytes. Merging takes time in the square of a word's length.
	if len(text) > longestToken*length {
		return nil, nil, tooLong
	}
	lookUp := func(plain string) (tokens []int) {
		for _, piece := range t.pieces(plain) {
			token, known := t.vocabulary[piece]
			if !known && strings.ContainsFunc(piece, meaningful) && !slices.Contains(unknown, piece) {
				unknown = append(unknown, piece)
			}
			if known {
				tokens = append(tokens, token)
			} else if t.unknown >= 0 {
				tokens = append(tokens, t.unknown)
			}
		}
		return tokens
	}
	tokens = t.addedRaw.encode(text, func(raw string) []int {
		return t.addedNormalized.encode(t.normalize(raw), lookUp)
	})
	if len(tokens) > room {
		return nil, nil, tooLong
	}
	return slices.Concat(t.before, tokens, t.after, slices.Repeat([]int{t.padding}, room-len(tokens))), unknown, nil
}

func (t *Tokenizer) hasToken(piece string) bool {
	_, known := t.vocabulary[piece]
	return known || t.unknown >= 0
}

func meaningful(r rune) bool { return !unicode.IsPunct(r) }

func (t *Tokenizer) normalize(text string) string {
	for _, normalize := range t.normalizers {
		text = normalize(text)
	}
	return text
}

func (t *Tokenizer) pieces(text string) []string {
	pieces := []string{text}
	for _, split := range append(slices.Clip(t.splitters), t.merge) {
		if split == nil {
			continue
		}
		var finer []string
		for _, piece := range pieces {
			finer = append(finer, split(piece)...)
		}
		pieces = finer
	}
	return pieces
}
