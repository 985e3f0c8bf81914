package e2e_test

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/web/bundle"
)

const subfolder = "/repo/docs/x"

// deploy serves a build deep in a site, until it is given another, or is stopped.
func deploy(t *testing.T) (address string, put func(bundle.Files), stop func()) {
	t.Helper()
	var current atomic.Pointer[http.Handler]
	put = func(files bundle.Files) {
		current.Store(new(http.StripPrefix(subfolder, handlerOf(t, treeOf(t, files, tinyModels())))))
	}
	put(built)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		(*current.Load()).ServeHTTP(w, r)
	}))
	t.Cleanup(host.Close)
	return host.URL + subfolder + "/?task=denoise&steps=2", put, host.Close
}

// reloadWithOnlyWhatWasKept also empties the browser's own cache, which would hide a gap.
func (u user) reloadWithOnlyWhatWasKept(stop func()) {
	u.t.Helper()
	stop()
	u.do(command(network.ClearBrowserCache, cdp.Empty{}), chromedp.Reload())
}

func TestWhatWasUsedWorksWithTheServerStopped(t *testing.T) {
	address, _, stop := deploy(t)
	u := newUser(t, address)
	want := u.run()
	u.waitFor(`!/first run/.test(one(".studio").textContent)`)
	installing, err := chromedp.Call(u.tab, page.GetInstallabilityErrors, cdp.Empty{})
	require.NoError(t, err)
	assert.Empty(t, installing.InstallabilityErrors)

	u.reloadWithOnlyWhatWasKept(stop)
	assert.Equal(t, want, u.run())
}

func TestAButtonFetchesTheRest(t *testing.T) {
	address, _, stop := deploy(t)
	u := newUser(t, address)
	u.click("Keep everything for offline use (")
	u.waitFor(`labelled("Everything works offline")`)
	u.reloadWithOnlyWhatWasKept(stop)
	u.choose("tint")
	openGrey(u, 5, 5)
	assert.Equal(t, 16, u.run().Rect.Dx())
}

// rebuilt returns the site with another hash in every name and in the service worker, and a new title.
func rebuilt() bundle.Files {
	rename := func(text []byte) []byte {
		return regexp.MustCompile(`-[A-Z2-7]{2}([A-Z2-7]{6}\.(js|css|wasm))`).ReplaceAll(text, []byte("-BB$1"))
	}
	files := bundle.Files{}
	for name, data := range built {
		if name == "service-worker.js" {
			data = regexp.MustCompile(`[A-Z2-7]{8}([^.\w])`).ReplaceAll(data, []byte("BBBBBBBB$1"))
		}
		if !strings.HasSuffix(name, ".wasm") && !strings.HasSuffix(name, ".png") {
			data = bytes.ReplaceAll(rename(data), []byte("<title>"), []byte("<title>B "))
		}
		files[string(rename([]byte(name)))] = data
	}
	return files
}

func TestANewBuildTakesOverWhole(t *testing.T) {
	address, put, stop := deploy(t)
	u := newUser(t, address)
	want := u.run()
	u.waitFor(`!/first run/.test(one(".studio").textContent)`)

	put(rebuilt())
	u.do(chromedp.Reload())
	u.waitFor(`document.title.startsWith("B ") && (await caches.keys()).every((key) => key.endsWith("BBBBBBBB"))`)
	u.reloadWithOnlyWhatWasKept(stop)
	assert.Equal(t, want, u.run())
	assert.Regexp(t, "^B ", ask[string](u, "document.title"))
}

func TestTheSingleFileRunsFromDisk(t *testing.T) {
	file := filepath.Join(t.TempDir(), "demo.html")
	require.NoError(t, treeOf(t, built, map[string]fs.FS{"guided": onnxtest.GuidedFolder()}).ExportFile(t.Context(), file))
	u := newUser(t, "file://"+file+"?task=denoise&strength=30")
	openGrey(u, 16, 16)
	assert.InDelta(t, 90, u.run().NRGBAAt(8, 8).G, 3)
	u.choose("tint")
	openGrey(u, 5, 5)
	assert.Equal(t, 16, u.run().Rect.Dx())
}

func TestABadDownloadDoesNotReplaceWhatWasKept(t *testing.T) {
	site, pointer := handlerOf(t, treeOf(t, built, tinyModels())), new(atomic.Bool)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if pointer.Load() && strings.HasSuffix(r.URL.Path, "model.onnx") {
			_, _ = w.Write([]byte("version https://git-lfs.github.com/spec/v1"))
		} else {
			site.ServeHTTP(w, r)
		}
	}))
	u := newUser(t, host.URL+"/?task=denoise&steps=2")
	want := u.run()
	u.waitFor(`!/first run/.test(one(".studio").textContent)`)
	pointer.Store(true)
	u.do(chromedp.Reload())
	u.start()
	u.status("Git LFS")
	u.reloadWithOnlyWhatWasKept(host.Close)
	assert.Equal(t, want, u.run())
}

// keepEverything keeps a site whose host may be changed by a function, which returns false for what it does not answer.
func keepEverything(t *testing.T, query string, host func(http.ResponseWriter, *http.Request) bool) (user, func()) {
	t.Helper()
	site := handlerOf(t, treeOf(t, built, tinyModels()))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !host(w, r) {
			site.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	u := newUser(t, server.URL+"/?task=generate&steps=2"+query)
	u.click("Keep everything")
	u.waitFor(`labelled("Everything works offline")`)
	return u, server.Close
}

func TestASiteIsKeptFromAHostThatRedirects(t *testing.T) {
	u, stop := keepEverything(t, "", func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/index.html" {
			http.Redirect(w, r, "/", http.StatusMovedPermanently)
		}
		return r.URL.Path == "/index.html"
	})
	u.reloadWithOnlyWhatWasKept(stop)
	u.run()
}

func TestAKeptSiteOutlastsABadNetwork(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"hangs": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "has nothing": http.NotFound,
	} {
		t.Run(name, func(t *testing.T) {
			var isBad atomic.Bool
			u, _ := keepEverything(t, "", func(w http.ResponseWriter, r *http.Request) bool {
				bad := isBad.Load()
				if bad {
					answer(w, r)
				}
				return bad
			})
			u.reloadWithOnlyWhatWasKept(func() { isBad.Store(true) })
			u.run()
		})
	}
}

func TestAnUnlistedModelIsKeptToo(t *testing.T) {
	mine := http.StripPrefix("/models/mine", http.FileServerFS(onnxtest.GuidedFolder()))
	u, stop := keepEverything(t, "&model=mine", func(w http.ResponseWriter, r *http.Request) bool {
		isMine := strings.HasPrefix(r.URL.Path, "/models/mine/")
		if isMine {
			mine.ServeHTTP(w, r)
		}
		return isMine
	})
	u.reloadWithOnlyWhatWasKept(stop)
	u.choose("tint")
	openGrey(u, 5, 5)
	u.run()
}

func TestKeepingWorksAfterAHardReloadOrSaysWhyNot(t *testing.T) {
	address, _, stop := deploy(t)
	u := newUser(t, address)
	ask[any](u, `navigator.serviceWorker.ready.then(() => (globalThis.stale = true))`)
	u.do(command(page.Reload, page.ReloadParams{IgnoreCache: new(true)}))
	require.Eventually(t, func() bool {
		isBack, err := browser.Await[bool](u.tab, `!globalThis.stale && !!labelled("Keep everything")`)
		return err == nil && isBack
	}, 20e9, 1e8)
	limit := func(bytes float64) {
		origin, _, _ := strings.Cut(address, subfolder)
		u.do(command(storage.OverrideQuotaForOrigin,
			storage.OverrideQuotaForOriginParams{Origin: origin, QuotaSize: new(bytes)}))
	}
	limit(3e6)
	u.click("Keep everything")
	u.status("no more room")
	limit(1e9)
	u.click("Keep everything")
	u.waitFor(`labelled("Everything works offline")`)
	u.reloadWithOnlyWhatWasKept(stop)
	u.run()
}
