package tokenizer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/format/tokenizer"
)

const file = `{"normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "Whitespace"}, "post_processor": null,
	"padding": {"direction": "Right", "pad_id": 9},
	"added_tokens": [{"id": 5, "content": "<Tok>", "normalized": true}, {"id": 6, "content": "<RAW>"}],
	"model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {"[UNK]": 0, "red": 1, "hair": 2, ",": 3, "élan": 4}}}`

func TestEncodingMatchesHuggingFace(t *testing.T) {
	words, err := tokenizer.Parse([]byte(file))
	require.NoError(t, err)
	for text, want := range map[string]struct {
		tokens  []int
		unknown []string
	}{
		"":                      {[]int{9, 9, 9, 9, 9}, nil},
		" RED\u00a0hair,\nÉlan": {[]int{1, 2, 3, 4, 9}, nil},
		"red\u200dhair Ⓐred":    {[]int{0, 0, 9, 9, 9}, []string{"red\u200dhair", "ⓐred"}},
		"<ToK>red <RAW>":        {[]int{5, 1, 6, 9, 9}, nil},
		"red-hair?!":            {[]int{1, 0, 2, 0, 9}, nil},
		"blue red_2 blue 🙂":     {[]int{0, 0, 0, 0, 9}, []string{"blue", "red_2", "🙂"}},
	} {
		tokens, unknown, err := words.Encode(text, 5)
		require.NoError(t, err)
		assert.Equal(t, want.tokens, tokens, text)
		assert.Equal(t, want.unknown, unknown, text)
	}
	_, _, err = words.Encode("red red red", 2)
	assert.ErrorContains(t, err, "longer than the model's 2 words")
}

func TestWhatWouldGiveOtherTokensIsRefused(t *testing.T) {
	for from, to := range map[string]string{
		"WordLevel": "Unigram", "Whitespace": "Metaspace", "Lowercase": "NFKC", "Right": "Left", `"padding"`: `"absent"`,
		"null": `{"type": "TemplateProcessing"}`, `"[UNK]": 0`: `"?": 0`, `"unk_token"`: `"dropout": 0.1, "unk_token"`,
	} {
		_, err := tokenizer.Parse([]byte(strings.Replace(file, from, to, 1)))
		assert.Error(t, err, to)
	}
}
