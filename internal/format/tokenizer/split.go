package tokenizer

import (
	"cmp"
	"strings"
	"unicode"
)

// The library splits text by regular expressions. Go's have no lookahead and a narrower \s, so the
// three that are in use are written out here.

const clipPattern = `'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+`

// scan cuts a text into matches. match returns the length of the one at the start, or 0 to skip a character.
func scan(text string, match func(rest []rune) int) (pieces []string) {
	for rest := []rune(text); len(rest) > 0; {
		n := match(rest)
		if n > 0 {
			pieces = append(pieces, string(rest[:n]))
		}
		rest = rest[max(n, 1):]
	}
	return pieces
}

// span returns how many characters at the start are all of one of the classes.
func span(text []rune, classes ...func(rune) bool) (n int) {
	for _, in := range classes {
		for n < len(text) && in(text[n]) {
			n++
		}
		if n > 0 {
			break
		}
	}
	return n
}

// inWord is \w, as Unicode's Technical Standard 18 defines it.
func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Nl, unicode.Other_Alphabetic,
		unicode.Mark, unicode.Nd, unicode.Pc, unicode.Join_Control)
}

func isSign(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsLetter(r) && !unicode.IsNumber(r) }

var contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

// literal returns the length of the first of some ASCII words that the text starts with, or 0.
func literal(text []rune, words []string) int {
	for _, word := range words {
		if len(text) >= len(word) && string(text[:len(word)]) == word {
			return len(word)
		}
	}
	return 0
}

// splitWords returns the matches of \w+|[^\w\s]+.
func splitWords(text string) []string {
	return scan(text, func(rest []rune) int {
		return span(rest, inWord, func(r rune) bool { return !inWord(r) && !unicode.IsSpace(r) })
	})
}

// splitAsCLIP returns a splitter for clipPattern, with any markers as its first alternatives.
func splitAsCLIP(markers ...string) func(string) []string {
	match := func(rest []rune) int {
		return cmp.Or(literal(rest, markers), literal(rest, contractions),
			span(rest[:1], unicode.IsNumber), span(rest, unicode.IsLetter, isSign))
	}
	return func(text string) []string { return scan(text, match) }
}

// splitAsGPT2 returns the matches of 's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+.
func splitAsGPT2(text string) []string {
	return scan(text, func(rest []rune) int {
		if n := literal(rest, contractions); n > 0 {
			return n
		}
		blank := span(rest[:1], func(r rune) bool { return r == ' ' })
		if n := span(rest[blank:], unicode.IsLetter, unicode.IsNumber, isSign); n > 0 {
			return blank + n
		}
		n := span(rest, unicode.IsSpace)
		if n > 1 && n < len(rest) {
			return n - 1
		}
		return n
	})
}

func collapseSpaces(text string) string {
	spaced := strings.Join(strings.Fields("."+text+"."), " ") // The dots keep a space at either end.
	return spaced[1 : len(spaced)-1]
}
