package server

import (
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
)

func TestAModelsNamesStayText(t *testing.T) {
	const (
		markup = `</script></body><b title='&amp;'>"`
		name   = `x..%2F <b a="'&amp;#?*`
		file   = `<!--<script></script>".onnx` // A folder, and a file in it.
	)
	folder := onnxtest.Folder(1)
	folder[file] = folder["model.onnx"]
	folder["model.json"].Data = []byte(strings.Replace(onnxtest.Config, `"tiny"`,
		fmt.Sprintf(`%q, "credit": %[1]q`, markup), 1))
	tree := Tree{Site: tree.Site, Models: map[string]fs.FS{name: folder}}
	path := "models/" + name + "/" + file

	var catalog map[string]listing
	listed := get(t, tree, "/catalog.json")
	require.NoError(t, json.Unmarshal(listed.Body.Bytes(), &catalog))
	assert.Equal(t, []string{markup, markup}, []string{catalog[name].Outline.Name, catalog[name].Outline.Credit})
	assert.Contains(t, catalog[name].Files, file)
	assert.NotContains(t, listed.Body.String()+get(t, tree, "/"+ServiceWorker).Body.String(), "<")
	for path, want := range map[string]int{path: http.StatusOK, path + "\r\nSet-Cookie: a": http.StatusNotFound} {
		response := get(t, tree, (&url.URL{Path: "/" + path}).EscapedPath())
		assert.Equal(t, want, response.Code)
		assert.NotContains(t, fmt.Sprint(response.Header())+response.Body.String(), "<")
	}

	out := t.TempDir()
	require.NoError(t, tree.Export(t.Context(), filepath.Join(out, "site")))
	assert.FileExists(t, filepath.Join(out, "site", path))
	require.NoError(t, tree.ExportFile(t.Context(), filepath.Join(out, "one.html")))
	page, err := os.ReadFile(filepath.Join(out, "one.html"))
	require.NoError(t, err)
	assert.Contains(t, string(page), `data-file="`+html.EscapeString(path)+`">data:`)
	holder := regexp.MustCompile(`<script type="text/plain" data-file="[^"<>]*">[\w:;,/+=-]*</script>`)
	assert.Equal(t, `<head></head><body><script type="module">run()</script></body>`,
		holder.ReplaceAllString(string(page), ""))

	for _, name := range []string{"", ".", "..", "../..", "/", "a/b", `..\a`, ".hidden", "a\rb", "\xff"} {
		tree.Models = map[string]fs.FS{name: folder}
		_, err := tree.Handler()
		require.ErrorContains(t, err, "rename", name)
		for _, export := range exports {
			require.ErrorContains(t, export(tree, t.Context(), filepath.Join(out, "refused")), "rename", name)
		}
	}
	assert.Equal(t, []string{"one.html", "site"}, namesIn(t, out))
}
