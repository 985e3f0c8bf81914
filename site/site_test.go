package site_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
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
	mux := http.NewServeMux()
	for prefix, handler := range map[string]http.Handler{
		"/docs":     server.Tree{Site: built, Models: models.Files},
		"/testdata": http.FileServer(http.Dir("testdata")),
		"/tiny":     http.FileServerFS(tiny),
		"/html":     broken([]byte("<!doctype html><title>Home</title>")),
		"/half":     broken(tiny["model.onnx"].Data[:200]),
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
