package e2e_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
)

// Were one of these taken for HTML, there would be a <mark>.
const (
	markup     = `</script></textarea>"'><mark>&amp;`
	folderName = `a"'><mark>&amp; %2F..#?`
)

// markedFolder has markup for every name, and a guide that paints parts in a colour.
func markedFolder(colour string) fstest.MapFS {
	folder := onnxtest.Folder(-1)
	folder[folderName] = &fstest.MapFile{Data: onnxtest.Model(18, onnxtest.Input("x", 1, 3, 16, 16),
		onnxtest.Node("y = Relu x"), onnxtest.Output("y"))}
	part := fmt.Sprintf(`{"name": %q, "color": %q}`, markup, colour)
	folder["model.json"].Data = []byte(strings.Replace(onnxtest.Config, `"tiny"`, fmt.Sprintf(`%[1]q,
		"credit": %[1]q, "license": %[1]q,
		"guides": {%[1]q: {"network": %[2]q, "compare": "parts",
			"parts": [%[3]s, {"name": "b", "color": "#00ff00"}, {"name": "c", "color": "#0000ff"}]}}`,
		markup, folderName, part), 1))
	return folder
}

func TestAModelsNamesStayText(t *testing.T) {
	badNode, badLabel := onnxtest.Folder(1), onnxtest.Folder(1)
	node := onnxtest.Bytes(1, onnxtest.Bytes(1, "x"), onnxtest.Bytes(2, "y"), onnxtest.Bytes(3, markup),
		onnxtest.Bytes(4, "Unknown"))
	badNode["model.onnx"].Data = onnxtest.Model(18, onnxtest.Input("x", 1, 3, 16, 16), onnxtest.Input("t", 1), node,
		onnxtest.Output("y"))
	badLabel["model.json"].Data = []byte(strings.Replace(onnxtest.Config, `"range"`,
		fmt.Sprintf(`"labels": {"count": 1, "names": [%q], "default": %q}, "range"`, markup, markup+"?"), 1))
	tree := treeOf(t, built, map[string]fs.FS{
		folderName: markedFolder("#ff0000"), "node": badNode, "label": badLabel, "colour": markedFolder("url(/asked)"),
	})
	host := newDocsHost(t, script, "")
	host.Handle("/fmps/", http.StripPrefix("/fmps", handlerOf(t, tree)))
	site, file := strings.TrimSuffix(host.address, "article")+"fmps/", filepath.Join(t.TempDir(), "demo.html")
	require.NoError(t, tree.ExportFile(t.Context(), file))

	u := newUser(t, site+"?model=colour")
	u.choose(markup)
	shows := func(selector, text string) {
		t.Helper()
		u.waitFor(`all(%q).some((element) => element.textContent.includes(%q))`, selector, text)
		assert.Zero(t, ask[int](u, `all("mark").length`))
	}
	paintsAndRuns := func() {
		t.Helper()
		shows(".tools button", markup)
		u.stroke("mouse", 0.5)
		u.run()
		assert.Equal(t, "fmps.png", ask[string](u, "savedName"))
	}
	var snippet string
	for _, address := range []string{"file://" + file, site} {
		for _, model := range []string{"node", "label"} {
			u.do(chromedp.Navigate(address + "?model=" + model))
			u.start()
			shows(".failed", "<mark>&amp;")
		}
		u.do(chromedp.Navigate(address + "?steps=2&model=" + url.QueryEscape(folderName)))
		u.choose(markup)
		shows("#credit", "Model "+folderName+". "+markup)
		shows("option", folderName)
		snippet = ask[string](u, "snippet.value")
		paintsAndRuns()
	}
	assert.Zero(t, host.count("asked"), "a colour is no address")

	host.HandleFunc("/pasted", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html>", snippet)
	})
	u.do(chromedp.Navigate(strings.TrimSuffix(host.address, "article") + "pasted"))
	u.click("Try it")
	paintsAndRuns()
	ask[any](u, `one("fmps-demo").task = "other"`)
	shows("[role=status]", "model "+markup+` has no task "other"`)
	ask[any](u, `one("fmps-demo").model = "fmps/models/node/", one("fmps-demo").run()`)
	shows("[role=status]", "Unknown (node")
}
