package e2e_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/web/bundle"
	"github.com/fmps/fmps/internal/web/server"
	"github.com/fmps/fmps/models"
)

// built is the site, fresh from its sources.
var built bundle.Files

func TestMain(m *testing.M) {
	builder, err := bundle.New(context.Background(), "../..")
	if err == nil {
		built, err = builder.Site()
	}
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// treeOf returns a site with the bundled models, or with the given ones in their place.
func treeOf(t *testing.T, files bundle.Files, folders map[string]fs.FS) server.Tree {
	t.Helper()
	site := fstest.MapFS{}
	for name, data := range files {
		site[name] = &fstest.MapFile{Data: data}
	}
	tree := server.Tree{Site: site, Models: folders}
	if folders == nil {
		_, err := tree.AddModels(models.Files)
		require.NoError(t, err)
	}
	return tree
}

func handlerOf(t *testing.T, tree server.Tree) http.Handler {
	t.Helper()
	handler, err := tree.Handler()
	require.NoError(t, err)
	return handler
}

// builtFile returns the name of the one file that matches a pattern.
func builtFile(t *testing.T, pattern string) string {
	t.Helper()
	names, err := fs.Glob(treeOf(t, built, nil).Site, pattern)
	require.NoError(t, err)
	require.Len(t, names, 1)
	return names[0]
}

// newHost serves the site under /docs/, as a project's pages would, and test files beside it.
func newHost(t *testing.T) (*http.ServeMux, string) {
	t.Helper()
	tiny := onnxtest.Folder(-1)
	broken := func(contents []byte) http.Handler {
		return http.FileServerFS(fstest.MapFS{"model.json": tiny["model.json"], "model.onnx": {Data: contents}})
	}
	external := fstest.MapFS{
		"model.json": tiny["model.json"],
		"model.onnx": {Data: onnxtest.Model(18, onnxtest.Input("x", 1, 3, 16, 16), onnxtest.Input("t", 1), onnxtest.Network(),
			onnxtest.External("w", "model.onnx.data", 0, 1), onnxtest.Node("y = Mul v w"), onnxtest.Output("y"))},
		"model.onnx.data": {Data: binary.LittleEndian.AppendUint32(nil, math.Float32bits(1))},
	}
	mux := http.NewServeMux()
	for prefix, handler := range map[string]http.Handler{
		"/docs":      handlerOf(t, treeOf(t, built, nil)),
		"/testdata":  http.FileServer(http.Dir("testdata")),
		"/fixtures":  http.FileServer(http.Dir("../../internal/testkit/scenario/testdata")),
		"/tiny":      http.FileServerFS(tiny),
		"/guided":    http.FileServerFS(onnxtest.GuidedFolder()),
		"/tiled":     http.FileServerFS(onnxtest.TiledFolder()),
		"/channels1": http.FileServerFS(onnxtest.FolderOf(1, 1)),
		"/channels2": http.FileServerFS(onnxtest.FolderOf(1, 2)),
		"/external":  http.FileServerFS(external),
		"/no-data":   broken(external["model.onnx"].Data),
		"/html":      broken([]byte("<!doctype html><title>Home</title>")),
		"/half":      broken(tiny["model.onnx"].Data[:200]),
	} {
		mux.Handle(prefix+"/", http.StripPrefix(prefix, handler))
	}
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>Test</title>")
	})
	mux.HandleFunc("/isolated/{$}", func(w http.ResponseWriter, _ *http.Request) {
		isolate(w)
		_, _ = fmt.Fprint(w, "<!doctype html><title>Test</title>")
	})
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(host.Close)
	return mux, host.URL
}

func isolate(w http.ResponseWriter) {
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
}

// forceGPU, in the worker, has every model loaded on the GPU.
const forceGPU = `addEventListener("message", ({ data }) => data.method === "load" && (data.args.device = "gpu"));`

// prependToWorker runs a script in the worker before its own, to watch it or to make trouble.
func prependToWorker(t *testing.T, mux *http.ServeMux, script string) {
	t.Helper()
	worker := builtFile(t, "worker-*.js")
	mux.HandleFunc("/docs/"+worker, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		isolate(w) // An isolated page asks that of its workers.
		_, _ = fmt.Fprintf(w, "%s;\n%s", script, built[worker])
	})
}

// visit opens a browser. Any actions come before the page does.
func visit(
	t *testing.T, adapter browser.Adapter, address string, before ...chromedp.Action[chromedp.Void],
) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(cancel)
	tab, stop, err := browser.Open(ctx, adapter)
	require.NoError(t, err)
	t.Cleanup(stop)
	do(tab, t, chromedp.EmulateViewport(1180, 900))
	do(tab, t, append(before, chromedp.Navigate(address))...)
	return tab
}

func await[T any](tab context.Context, t *testing.T, script string) T {
	t.Helper()
	result, err := browser.Await[T](tab, script)
	require.NoError(t, err)
	return result
}

func do(tab context.Context, t *testing.T, actions ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	require.NoError(t, chromedp.Do(tab, actions...))
}
