package tokenizer

import (
	"encoding/json"
	"slices"
	"strings"
)

// A merge is two symbols that become one. Older files write it as one string with a space.
type merge [2]string

func (m *merge) UnmarshalJSON(text []byte) error {
	var joined string
	if json.Unmarshal(text, &joined) != nil {
		return json.Unmarshal(text, (*[2]string)(m))
	}
	m[0], m[1], _ = strings.Cut(joined, " ")
	return nil
}

// bytePairs returns a function that spells a word, and then joins neighbours by the earliest merge that fits.
// A symbol that has no token does not keep its neighbours apart. It is returned last, only to be reported.
func bytePairs(merges []merge, suffix string, hasToken func(symbol string) bool) func(word string) []string {
	ranks := make(map[merge]int, len(merges))
	for rank, pair := range merges {
		ranks[pair] = rank
	}
	return func(word string) []string {
		spelling := strings.Split(word, "")
		if len(spelling) > 0 {
			spelling[len(spelling)-1] += suffix
		}
		var symbols, dropped []string
		for _, symbol := range spelling {
			if hasToken(symbol) {
				symbols = append(symbols, symbol)
			} else {
				dropped = append(dropped, symbol)
			}
		}
		for {
			at, best := -1, len(merges)
			for i := range len(symbols) - 1 {
				if rank, merges := ranks[merge(symbols[i:])]; merges && rank < best {
					at, best = i, rank
				}
			}
			if at < 0 {
				return append(symbols, dropped...)
			}
			symbols = slices.Replace(symbols, at, at+2, symbols[at]+symbols[at+1])
		}
	}
}

// printableBytes writes each byte of a piece as a character that prints, as GPT-2's vocabulary does.
func printableBytes(piece string) []string {
	var spelled []rune
	for _, b := range []byte(piece) {
		switch r := rune(b); {
		case r <= ' ':
			spelled = append(spelled, 0x100+r)
		case r >= 0x7f && r <= 0xa0:
			spelled = append(spelled, 0x121+r-0x7f)
		case r == 0xad:
			spelled = append(spelled, 0x143)
		default:
			spelled = append(spelled, r)
		}
	}
	return []string{string(spelled)}
}
