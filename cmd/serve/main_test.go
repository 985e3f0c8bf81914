package main

import (
	"bytes"
	"cmp"
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/web/server"
)

const local = "http://127.0.0.1:8080"

// workspace moves into a new folder that has the models home/mine and home/theirs.
func workspace(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range []string{"home/mine", "home/theirs"} {
		require.NoError(t, os.CopyFS(name, onnxtest.Folder(1)))
	}
}

// command runs serve on a small site. It returns the handler that would listen, if there is one.
func command(t *testing.T, line string) (listening http.Handler, err error) {
	t.Helper()
	built := fstest.MapFS{"index.html": {Data: []byte("<head></head><body></body>")}, server.WholeScript: {}}
	err = run(t.Context(), strings.Fields(line), built, func(_ context.Context, _ string, handler http.Handler) error {
		listening = handler
		return nil
	})
	return listening, err
}

func succeed(t *testing.T, line string) http.Handler {
	t.Helper()
	handler, err := command(t, line)
	require.NoError(t, err, line)
	return handler
}

func get(t *testing.T, handler http.Handler, address string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
	return response
}

// requireRefused checks that home/theirs can be neither served nor exported, however it is named.
func requireRefused(t *testing.T, reason string) {
	t.Helper()
	for _, models := range []string{"-models home", "-model home/theirs", "-models home -model theirs"} {
		for _, export := range []string{"", " -export site", " -export site.html"} {
			_, err := command(t, models+export)
			require.ErrorContains(t, err, reason, models+export)
			require.NoDirExists(t, "site")
			require.NoFileExists(t, "site.html")
		}
	}
}

func TestALinkOutOfAModelIsNotPublished(t *testing.T) {
	for target, reason := range map[string]string{
		"../private.txt":     "a link that leads out",
		"../../private.txt":  "a link that leads out",
		"../mine/model.onnx": "a link that leads out",
		".token":             "a link to a hidden file",
	} {
		workspace(t)
		for _, name := range []string{"private.txt", "home/private.txt", "home/theirs/.token"} {
			require.NoError(t, os.WriteFile(name, []byte("private"), 0o600))
		}
		earlier := succeed(t, "-models home")
		require.NoError(t, os.Symlink(target, "home/theirs/notes.txt"))
		assert.Equal(t, http.StatusNotFound, get(t, earlier, local+"/models/theirs/notes.txt").Code, target)
		requireRefused(t, "notes.txt: it is "+reason)
	}
}

func TestALinkedModelJSONOpensNoOtherFolder(t *testing.T) {
	workspace(t)
	for _, name := range []string{"model.json", "model.onnx"} {
		require.NoError(t, os.Remove("home/theirs/"+name))
		require.NoError(t, os.Symlink("../mine/"+name, "home/theirs/"+name))
	}
	requireRefused(t, "model.json: it is a link that leads out")
}

func TestASnapshotOfTheHuggingFaceCacheIsPublished(t *testing.T) {
	t.Chdir(t.TempDir())
	const snapshot = "models--a--b/snapshots/main"
	model := onnxtest.Folder(1)
	require.NoError(t, os.CopyFS("models--a--b/blobs", model))
	require.NoError(t, os.MkdirAll(snapshot, 0o755))
	for name := range model {
		require.NoError(t, os.Symlink("../../blobs/"+name, snapshot+"/"+name))
	}
	served := get(t, succeed(t, "-model "+snapshot), local+"/models/main/model.onnx")
	assert.Equal(t, model["model.onnx"].Data, served.Body.Bytes())

	succeed(t, "-export site -model "+snapshot)
	exported, err := os.ReadFile("site/models/main/model.onnx")
	require.NoError(t, err)
	assert.Equal(t, model["model.onnx"].Data, exported)
}

func TestTheCatalogueFollowsTheModels(t *testing.T) {
	workspace(t)
	handler := succeed(t, "-models home")
	fetch := func(name string) string { return get(t, handler, local+"/"+name).Body.String() }

	require.NoError(t, os.RemoveAll("home/mine"))
	require.NoError(t, os.CopyFS("home/mine", fstest.MapFS{
		"model.json": {Data: []byte(`{"name":"new"}`)},
		"weights":    {Data: []byte("123")},
	}))
	assert.Regexp(t, `"mine":{"outline":{"name":"new".*?"files":{"model.json":14,"weights":3}}`, fetch("catalog.json"))

	worker := fetch(server.ServiceWorker)
	assert.Equal(t, worker, fetch(server.ServiceWorker))
	require.NoError(t, os.WriteFile("home/mine/weights", []byte("456"), 0o644))
	assert.NotEqual(t, worker, fetch(server.ServiceWorker), "offline copies must be replaced")

	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	require.NoError(t, os.WriteFile("home/mine/model.json", []byte("{"), 0o644))
	assert.NotContains(t, fetch("catalog.json"), `"mine":`)
	assert.Contains(t, fetch("catalog.json"), `"theirs":`)
	assert.Contains(t, logged.String(), "model mine: model.json")
}

func TestOnlyAllowedHostsAreAnswered(t *testing.T) {
	workspace(t)
	for _, c := range []struct {
		flags string
		want  int
		hosts []string
	}{
		{"", http.StatusOK, []string{"127.0.0.1:8080", "[::1]:8080", "192.0.2.1", "LocalHost:9000", "a.localhost"}},
		{"", http.StatusForbidden, []string{"a.test:8080", "localhost.a.test", "127.0.0.1.a.test", "notlocalhost"}},
		{"-addr :8080", http.StatusForbidden, []string{"a.test:8080"}},
		{"-allow-origin *", http.StatusForbidden, []string{"a.test"}},
		{"-addr a.test:8080", http.StatusOK, []string{"a.test:8080"}},
		{"-allow-host A.test -allow-host b.test:443", http.StatusOK, []string{"a.test:8443", "a.test.", "b.test"}},
		{"-allow-host a.test", http.StatusForbidden, []string{"b.test", "b.a.test"}},
		{"-allow-host *", http.StatusOK, []string{"a.test"}},
	} {
		handler := succeed(t, "-model home/mine "+c.flags)
		for _, host := range c.hosts {
			response := get(t, handler, "http://"+host+"/models/mine/model.json")
			assert.Equal(t, c.want, response.Code, "%s with %q", host, c.flags)
			assert.Equal(t, c.want == http.StatusOK, response.Body.String() == onnxtest.Config, host)
		}
	}
}

func TestAllowHostTakesOnlyAName(t *testing.T) {
	for _, host := range []string{"", "https://a.test", "*.a.test", "a.test,b.test"} {
		assert.ErrorContains(t, new(settings).allowHost(host), "one whole name", host)
	}
}

// A backend takes a proxy's requests in place of the network.
type backend struct{ http.Handler }

func (b backend) RoundTrip(r *http.Request) (*http.Response, error) {
	received, response := r.Clone(r.Context()), httptest.NewRecorder()
	received.Host = cmp.Or(r.Host, r.URL.Host) // as a transport would send it
	b.ServeHTTP(response, received)
	return response.Result(), nil
}

func TestAProxyInFrontWorks(t *testing.T) {
	target, err := url.Parse(local)
	require.NoError(t, err)
	status := func(proxy *httputil.ReverseProxy, flags string) int {
		proxy.Transport = backend{succeed(t, flags)}
		return get(t, proxy, "https://fmps.test/catalog.json").Code
	}
	rewritesHost := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	assert.Equal(t, http.StatusOK, status(rewritesHost, ""))

	keepsHost := httputil.NewSingleHostReverseProxy(target)
	assert.Equal(t, http.StatusForbidden, status(keepsHost, ""))
	assert.Equal(t, http.StatusOK, status(keepsHost, "-allow-host fmps.test"))
}
