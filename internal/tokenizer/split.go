package tokenizer

import (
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

func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nd, unicode.Nl, unicode.Pc)
}

func isSign(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsLetter(r) && !unicode.IsNumber(r) }

func contraction(text []rune) int {
	for _, ending := range []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if len(text) >= len(ending) && string(text[:len(ending)]) == ending {
			return len(ending)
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

// splitAsCLIP returns the matches of clipPattern.
func splitAsCLIP(text string) []string {
	return scan(text, func(rest []rune) int {
		if n := max(contraction(rest), span(rest[:1], unicode.IsNumber)); n > 0 {
			return n
		}
		return span(rest, unicode.IsLetter, isSign)
	})
}

// splitAsGPT2 returns the matches of 's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+.
func splitAsGPT2(text string) []string {
	return scan(text, func(rest []rune) int {
		if n := contraction(rest); n > 0 {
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
