package tokenizer

import "strings"

// addedTokens are those that are matched whole, wherever they stand in a text.
type addedTokens map[string]int

// encode returns a text's tokens. Those of the stretches between the added ones come from encodePlain.
func (a addedTokens) encode(text string, encodePlain func(string) []int) (tokens []int) {
	for text != "" {
		before, added, after := a.cut(text)
		tokens = append(tokens, encodePlain(before)...)
		if added != "" {
			tokens = append(tokens, a[added])
		}
		text = after
	}
	return tokens
}

// cut finds the first of the tokens, and the longest there.
func (a addedTokens) cut(text string) (before, token, after string) {
	at := len(text)
	for added := range a {
		i := strings.Index(text, added)
		if added != "" && i >= 0 && (i < at || (i == at && len(added) > len(token))) {
			at, token = i, added
		}
	}
	return text[:at], token, text[at+len(token):]
}
