package tokenizer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Words returns the sorted words of a tokenizer.json that knows only whole words. For any other it returns nil.
func Words(file []byte) []string {
	var parsed struct {
		Model struct {
			Type  string
			Vocab map[string]int
		}
	}
	if json.Unmarshal(file, &parsed) != nil || parsed.Model.Type != "WordLevel" {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(parsed.Model.Vocab)), func(token string) bool {
		return strings.ContainsFunc(token, func(r rune) bool { return !unicode.IsLetter(r) })
	})
}
