package onnx

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the table in docs/operators.md")

func TestTheManualListsTheOperators(t *testing.T) {
	const page, header = "../../../docs/operators.md", "| Operator | Attributes |\n|---|---|\n"
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	introduction, table, _ := strings.Cut(string(text), header)

	var want strings.Builder
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		var attributes []string
		for _, entry := range slices.Sorted(strings.FieldsSeq(operators[name].attributes)) {
			if attribute, values, limited := strings.Cut(entry, "="); limited {
				entry = fmt.Sprintf("%s (%s)", attribute, strings.ReplaceAll(values, "|", ", "))
			}
			attributes = append(attributes, entry)
		}
		fmt.Fprintf(&want, "| %s | %s |\n", name, strings.Join(attributes, ", "))
	}
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(introduction+header+want.String()), 0o644))
		return
	}
	assert.Equal(t, want.String(), table, "run go test ./internal/format/onnx -update")
}
