package site_test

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

	"github.com/fmps/fmps/internal/browser"
	"github.com/fmps/fmps/internal/bundle"
	"github.com/fmps/fmps/internal/onnx/onnxtest"
	"github.com/fmps/fmps/internal/server"
	"github.com/fmps/fmps/models"
)

// built is the site, fresh from its sources.
var built fs.FS

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "site")
	if err == nil {
		err = bundle.Site(context.Background(), "..", folder)
	}
	if err != nil {
		log.Fatal(err)
	}
	built = os.DirFS(folder)
	code := m.Run()
	_ = os.RemoveAll(folder)
	os.Exit(code)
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
		"/docs":      server.Tree{Site: built, Models: models.Files},
		"/testdata":  http.FileServer(http.Dir("testdata")),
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
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(host.Close)
	return mux, host.URL
}

// prependToWorker runs a script in the worker before its own, to watch it or to make trouble.
func prependToWorker(t *testing.T, mux *http.ServeMux, script string) {
	t.Helper()
	worker, err := fs.ReadFile(built, "fmps-worker.js")
	require.NoError(t, err)
	mux.HandleFunc("/docs/fmps-worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprintf(w, "%s;\n%s", script, worker)
	})
}

func visit(t *testing.T, adapter browser.Adapter, address string) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	tab, stop, err := browser.Open(ctx, adapter)
	require.NoError(t, err)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(tab, chromedp.EmulateViewport(1000, 800), chromedp.Navigate(address)))
	return tab
}

func await[T any](tab context.Context, t *testing.T, script string) T {
	t.Helper()
	result, err := browser.Await[T](tab, script)
	require.NoError(t, err)
	return result
}
