package server

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var tree = Tree{
	Site:   fstest.MapFS{"index.html": {Data: []byte("page")}, "fmps.wasm": {Data: []byte("code")}},
	Models: fstest.MapFS{"m/model.json": {Data: []byte("{}")}},
}

func TestOnlyFilesAreServed(t *testing.T) {
	get := func(method, path string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		tree.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), method, path, nil))
		return response
	}
	assert.Equal(t, "page", get("GET", "/").Body.String())
	assert.Equal(t, "{}", get("GET", "/models/m/model.json").Body.String())
	assert.Equal(t, "application/wasm", get("GET", "/fmps.wasm").Header().Get("Content-Type"))
	assert.Equal(t, http.StatusMethodNotAllowed, get("PUT", "/fmps.wasm").Code)
	for _, path := range []string{"/models/", "/models/m/", "/models/m", "/absent", "/../go.mod"} {
		assert.Equal(t, http.StatusNotFound, get("GET", path).Code, path)
	}
}

func TestExportWritesTheSameTreeAndOverwritesNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "dist")
	require.NoError(t, tree.Export(folder))
	assert.FileExists(t, filepath.Join(folder, "index.html"))
	assert.FileExists(t, filepath.Join(folder, "models", "m", "model.json"))
	assert.ErrorContains(t, tree.Export(folder), "not empty")
}
