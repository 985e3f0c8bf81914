package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A component is a normalizer, a pre-tokenizer or a post-processor. Its type says which fields it has.
type component struct {
	Type           string
	Normalizers    []component
	Pretokenizers  []component
	Pattern        struct{ Regex string }
	Content        string
	Behavior       string
	Invert         bool
	AddPrefixSpace bool  `json:"add_prefix_space"`
	UseRegex       *bool `json:"use_regex"`
	Cls, Sep       [2]any
	Single         []struct{ SpecialToken struct{ ID string } }
	SpecialTokens  map[string]struct{ IDs []int } `json:"special_tokens"`
}

type model struct {
	Type         string
	Vocab        json.RawMessage // Its form depends on the type.
	Merges       []merge
	Dropout      float64
	Unknown      string `json:"unk_token"`
	Prefix       string `json:"continuing_subword_prefix"`
	Suffix       string `json:"end_of_word_suffix"`
	ByteFallback bool   `json:"byte_fallback"`
	IgnoreMerges bool   `json:"ignore_merges"`
	FuseUnknown  bool   `json:"fuse_unk"`
}

// Parse reads a tokenizer.json. It refuses whatever would give other tokens than the library's.
func Parse(text []byte) (*Tokenizer, error) {
	var file struct {
		Normalizer    component
		PreTokenizer  component `json:"pre_tokenizer"`
		PostProcessor component `json:"post_processor"`
		Model         model
		Added         []struct {
			ID             int
			Content        string
			Normalized     bool
			LStrip, RStrip bool
			SingleWord     bool `json:"single_word"`
		} `json:"added_tokens"`
		Padding *struct {
			Direction string
			ID        int `json:"pad_id"`
		}
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	if file.Padding == nil || file.Padding.Direction == "Left" {
		return nil, errors.New("it must pad on the right; save it after enable_padding, " +
			"with the pad_id that the model was trained with")
	}
	t := &Tokenizer{padding: file.Padding.ID, addedRaw: addedTokens{}, addedNormalized: addedTokens{}}
	err := cmp.Or(
		t.setModel(file.Model), t.addNormalizer(file.Normalizer),
		t.addSplitter(file.PreTokenizer), t.setFrame(file.PostProcessor),
	)
	if err != nil {
		return nil, err
	}
	for _, token := range file.Added {
		if token.LStrip || token.RStrip || token.SingleWord {
			return nil, fmt.Errorf("the added token %q strips spaces or is a single word, which is not supported", token.Content)
		}
		if token.Normalized {
			t.addedNormalized[t.normalize(token.Content)] = token.ID
		} else {
			t.addedRaw[token.Content] = token.ID
		}
	}
	return t, nil
}

func (t *Tokenizer) setModel(m model) error {
	switch {
	case m.Dropout != 0:
		return errors.New("its dropout makes the tokens random; save it without")
	case (m.Type == "BPE" || (m.Type == "" && m.Merges != nil)) && m.Prefix == "" && !m.ByteFallback && !m.IgnoreMerges &&
		!m.FuseUnknown:
		t.merge = bytePairs(m.Merges, m.Suffix, t.hasToken)
	case m.Type != "WordLevel":
		return fmt.Errorf("this %s model is not supported, only WordLevel, and BPE as CLIP and GPT-2 have it", m.Type)
	}
	if err := json.Unmarshal(m.Vocab, &t.vocabulary); err != nil {
		return err
	}
	var known bool
	t.unknown, known = t.vocabulary[m.Unknown]
	if m.Unknown == "" && t.merge != nil {
		t.unknown = -1
	} else if !known {
		return fmt.Errorf("the vocabulary lacks its unk_token, %q", m.Unknown)
	}
	return nil
}

func (t *Tokenizer) addNormalizer(s component) (err error) {
	switch {
	case s.Type == "" || s.Type == "Sequence":
		for _, inner := range s.Normalizers {
			err = cmp.Or(err, t.addNormalizer(inner))
		}
	case s.Type == "Lowercase":
		t.normalizers = append(t.normalizers, strings.NewReplacer("İ", "i̇").Replace, strings.ToLower)
	case s.Type == "NFC":
		t.normalizers = append(t.normalizers, toNFC)
	case s.Type == "Replace" && s.Pattern.Regex == `\s+` && s.Content == " ":
		t.normalizers = append(t.normalizers, collapseSpaces)
	default:
		err = fmt.Errorf("this %s normalizer is not supported", s.Type)
	}
	return err
}

func (t *Tokenizer) addSplitter(s component) (err error) {
	switch keepsMatches := s.Type == "Split" && s.Behavior == "Removed" && s.Invert; {
	case s.Type == "Sequence":
		for _, inner := range s.Pretokenizers {
			err = cmp.Or(err, t.addSplitter(inner))
		}
	case s.Type == "Whitespace":
		t.splitters = append(t.splitters, splitWords)
	case keepsMatches && s.Pattern.Regex == clipPattern:
		t.splitters = append(t.splitters, splitAsCLIP())
	case keepsMatches && s.Pattern.Regex == `<\|startoftext\|>|<\|endoftext\|>|`+clipPattern:
		t.splitters = append(t.splitters, splitAsCLIP("<|startoftext|>", "<|endoftext|>"))
	case s.Type == "ByteLevel" && !s.AddPrefixSpace:
		if s.UseRegex == nil || *s.UseRegex {
			t.splitters = append(t.splitters, splitAsGPT2)
		}
		t.splitters = append(t.splitters, printableBytes)
	default:
		err = fmt.Errorf("this %s pre-tokenizer is not supported", cmp.Or(s.Type, "missing"))
	}
	return err
}

// setFrame finds the tokens that go before and after every text.
func (t *Tokenizer) setFrame(s component) error {
	first, hasFirst := s.Cls[1].(float64)
	last, hasLast := s.Sep[1].(float64)
	switch {
	case s.Type == "" || s.Type == "ByteLevel":
	case s.Type == "RobertaProcessing" && hasFirst && hasLast:
		t.before, t.after = []int{int(first)}, []int{int(last)}
	case s.Type == "TemplateProcessing" && len(s.Single) > 0:
		side := &t.before
		for _, item := range s.Single {
			if item.SpecialToken.ID == "" {
				side = &t.after
			}
			*side = slices.Concat(*side, s.SpecialTokens[item.SpecialToken.ID].IDs)
		}
	default:
		return fmt.Errorf("this %s post-processor is not supported", s.Type)
	}
	return nil
}
