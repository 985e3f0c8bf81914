package server

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func files(pairs ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		folder[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return folder
}

const wasm = "fmps-AAAA2222.wasm"

var tree = Tree{
	Site: files("index.html", `<head><script src="page.js"></script></head><body></body>`, WholeScript, "run()",
		wasm, "code", wasm+".br", "brotli", wasm+".gz", "gzip"),
	Models: map[string]fs.FS{"m": files("model.json", "\uFEFF{}", ".git/config", "secret", `a"<b.html`, "text")},
}

func get(t *testing.T, tree Tree, path string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := tree.Handler("https://docs.example.org")
	require.NoError(t, err)
	response, request := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	handler.ServeHTTP(response, request)
	return response
}

func TestOnlyFilesAreServed(t *testing.T) {
	assert.Contains(t, get(t, tree, "/").Body.String(), "<head>")
	var listed catalog
	require.NoError(t, json.Unmarshal(get(t, tree, "/catalog.json").Body.Bytes(), &listed))
	assert.Len(t, listed, 1)
	assert.Equal(t, map[string]int64{"model.json": 5, `a"<b.html`: 4}, listed["m"].Files)
	assert.Equal(t, "sandbox", get(t, tree, "/models/m/a%22%3Cb.html").Header().Get("Content-Security-Policy"))
	for _, path := range []string{
		"/models/", "/models/m/", "/models/m", "/models/n/model.json", "/models/m/.git/config", "/" + WholeScript,
		"/../go.mod", "/x-AAAA2222.js",
	} {
		response := get(t, tree, path)
		assert.Equal(t, http.StatusNotFound, response.Code, path)
		assert.NotContains(t, response.Header().Get("Cache-Control"), "immutable")
	}
}

func TestNothingCanBeWritten(t *testing.T) {
	handler, err := tree.Handler()
	require.NoError(t, err)
	assert.HTTPStatusCode(t, handler.ServeHTTP, http.MethodPut, "/models/m/model.json", nil, http.StatusMethodNotAllowed)
}

func TestFilesAreCompressedCachedAndSentInParts(t *testing.T) {
	tags := map[string]bool{}
	for accepted, want := range map[string]string{"": "code", "gzip, br": "brotli", "gzip, br;q=0": "gzip"} {
		response := get(t, tree, "/"+wasm, "Accept-Encoding", accepted)
		assert.Equal(t, want, response.Body.String())
		assert.Equal(t, "application/wasm", response.Header().Get("Content-Type"))
		assert.Contains(t, response.Header().Get("Cache-Control"), "immutable")
		tag := response.Header().Get("ETag")
		tags[tag] = true
		assert.Equal(t, http.StatusNotModified,
			get(t, tree, "/"+wasm, "Accept-Encoding", accepted, "If-None-Match", tag).Code)
	}
	assert.Len(t, tags, 3)
	assert.Equal(t, "od", get(t, tree, "/"+wasm, "Accept-Encoding", "br", "Range", "bytes=1-2").Body.String())
	assert.Equal(t, "no-cache", get(t, tree, "/").Header().Get("Cache-Control"))
}

func TestTheEncodingIsNegotiated(t *testing.T) {
	bodies := map[string]string{"br": "brotli", "gzip": "gzip", "": "code"}
	for accepted, want := range map[string]string{
		"BR":                   "br",
		"*":                    "br",
		"br;Q=0, gzip":         "gzip",
		"br ; q=0.000 , GZip":  "gzip",
		"br;q=0, *":            "gzip",
		"br;q=0.5, gzip":       "gzip",
		"br;q=high, ,gzip":     "gzip",
		"gzip;q=0.001":         "gzip",
		"*;q=0, gzip":          "gzip",
		"identity, br;q=0.5":   "",
		"br;q=0, gzip;q=0, *":  "",
		"zstd, identity;q=0":   "",
		"brotli, gzipped, abr": "",
	} {
		response := get(t, tree, "/"+wasm, "Accept-Encoding", accepted)
		assert.Equal(t, want, response.Header().Get("Content-Encoding"), accepted)
		assert.Equal(t, bodies[want], response.Body.String(), accepted)
		assert.Equal(t, strconv.Itoa(len(bodies[want])), response.Header().Get("Content-Length"), accepted)
	}
	twoLines := get(t, tree, "/"+wasm, "Accept-Encoding", "gzip", "Accept-Encoding", "br")
	assert.Equal(t, "brotli", twoLines.Body.String())
	assert.Contains(t, get(t, tree, "/", "Accept-Encoding", "*").Body.String(), "<head>", "it is stored only plain")
}

func TestAFailedPreconditionDescribesNoBody(t *testing.T) {
	response := get(t, tree, "/"+wasm, "Accept-Encoding", "br", "If-Match", `"other"`)
	assert.Equal(t, http.StatusPreconditionFailed, response.Code)
	assert.Empty(t, response.Body.String())
	assert.NotContains(t, response.Header(), "Content-Length")
	assert.NotContains(t, response.Header(), "Content-Encoding")
	assert.Equal(t, "no-cache", response.Header().Get("Cache-Control"))

	matching := get(t, tree, "/"+wasm, "Accept-Encoding", "br", "If-Match", response.Header().Get("ETag"))
	assert.Equal(t, "brotli", matching.Body.String())
}

func TestOnlyNamedOriginsMayEmbed(t *testing.T) {
	for origin, want := range map[string]string{
		"https://docs.example.org": "https://docs.example.org", "https://example.org": "",
	} {
		assert.Equal(t, want, get(t, tree, "/"+wasm, "Origin", origin).Header().Get("Access-Control-Allow-Origin"))
	}
}
