package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
)

const (
	script   = `<script type="module" src="/docs/fmps.js"></script>`
	denoises = `<fmps-demo model="/tiny/" task="denoise" src="/docs/examples/face.png" alt="A face" steps="3"></fmps-demo>`
)

// A docsHost serves one page of HTML beside the site, and notes each file that is fetched.
type docsHost struct {
	*http.ServeMux
	address string
	mu      sync.Mutex
	fetched []string
}

func newDocsHost(t *testing.T, body, policy string) *docsHost {
	t.Helper()
	h := new(docsHost)
	h.ServeMux, _ = newHost(t)
	h.HandleFunc("/article", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		_, _ = fmt.Fprint(w, `<!doctype html><meta name="viewport" content="width=device-width"><link rel="icon" `+
			`href="data:,">`, body)
	})
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.fetched = append(h.fetched, r.URL.Path)
		h.mu.Unlock()
		h.ServeHTTP(w, r)
	}))
	t.Cleanup(host.Close)
	h.address = host.URL + "/article"
	return h
}

func (h *docsHost) count(pattern string) (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range h.fetched {
		if matches, _ := path.Match(pattern, path.Base(name)); matches {
			n++
		}
	}
	return n
}

func TestAnIdleEmbedCostsLittleAndOneClickGivesAResult(t *testing.T) {
	host := newDocsHost(t, script+`<style>button { display: none }</style>`+denoises, "")
	u := newUser(t, host.address)
	u.waitFor(`labelled("Try it") && one("img[alt='A face']").naturalWidth`)
	assert.Less(t, ask[int](u,
		`performance.getEntriesByType("resource").filter((r) => !r.name.endsWith(".png")).reduce((n, `+
			`r) => n + r.decodedBodySize, 0)`), 15_000)

	u.click("Try it")
	u.status("^Done")
	assert.Equal(t, []string{"progress download", "load", "progress sample", "result"},
		ask[[]string](u, `[...new Set(heard)]`))
}

func TestEmbedsShareOneEngineAndOneModel(t *testing.T) {
	host := newDocsHost(t, script+strings.Repeat(strings.Replace(denoises, " ", ` loading="eager" `, 1), 5), "")
	u := newUser(t, host.address)
	ask[any](u, `Promise.all(all("fmps-demo").map((demo) => demo.run()))`)
	ask[any](u, `(async () => {
		const [first, second, ...others] = all("fmps-demo");
		document.body.append(first);
		for (const demo of [second, ...others]) demo.remove();
		await new Promise((resolve) => setTimeout(resolve, 100));
		first.task = "colorize";
		await first.run();
	})()`)
	assert.Equal(t, 6, ask[int](u, `heard.filter((event) => event === "result").length`))
	assert.Equal(t, []int{1, 1, 1}, []int{host.count("*.wasm"), host.count("worker-*"), host.count("model.onnx")})
}

func TestALazyEmbedLoadsWhenItComesNear(t *testing.T) {
	host := newDocsHost(t, script+`<div style="height: 5000px"></div><fmps-demo model="/guided/" task="solve" `+
		`src="/means.npy" loading="lazy" scrubber></fmps-demo>`, "")
	host.HandleFunc("/means.npy", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "\x93NUMPY\x01\x00v\x00%-117s\n\x01\xff\xff",
			"{'descr': '|i1', 'fortran_order': False, 'shape': (3,), }")
	})
	u := newUser(t, host.address)
	u.waitFor(`labelled("Try it")`)
	assert.Zero(t, host.count("model.json"))
	u.find(`one("fmps-demo")`)
	u.waitFor(`labelled("Solve")`)
	red := u.run().NRGBAAt(8, 8)
	assert.Greater(t, red.R, red.B)
	assert.Equal(t, 20, ask[int](u, `one("polyline").points.length`))
}

func TestAFingerScrollsUntilItIsToldToPaint(t *testing.T) {
	demo := strings.Replace(denoises, `task="denoise"`, `task="inpaint" loading="eager"`, 1)
	host := newDocsHost(t, script+`<div style="height: 900px"></div>`+demo+`<div style="height: 900px"></div>`, "")
	u := newUser(t, host.address, chromedp.EmulateViewport(360, 700, chromedp.EmulateMobile, chromedp.EmulateTouch))
	swipe := func() (scrolled, painted bool) {
		x, y := u.find(surface).at(0.5, 0.7)
		before := ask[float64](u, "scrollY")
		for i := range 8 {
			kind := map[bool]input.DispatchTouchEventType{true: "touchStart", false: "touchMove"}[i == 0]
			u.do(command(input.DispatchTouchEvent,
				input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{{X: x, Y: y - 15*float64(i)}}}))
		}
		after := ask[float64](u, "new Promise(requestAnimationFrame).then(() => scrollY)")
		u.do(command(input.DispatchTouchEvent,
			input.DispatchTouchEventParams{Type: "touchCancel", TouchPoints: []*input.TouchPoint{}}))
		return after != before, u.savedPicture("Save mask").NRGBAAt(64, 80).R > 0
	}
	scrolled, painted := swipe()
	assert.True(t, scrolled && !painted)
	u.click("Paint with a finger")
	scrolled, painted = swipe()
	assert.True(t, !scrolled && painted)
}

func TestAnEmbedThatAsksForAnAbsentGPUShowsItsPosterAndSaysWhy(t *testing.T) {
	host := newDocsHost(t,
		script+strings.Replace(denoises, " ", ` device="gpu" poster="/docs/icon.svg" loading="eager" `, 1), "")
	for want, tab := range map[string]user{
		"graphics acceleration":   newUser(t, host.address),
		"use a current Chrome":    newUser(t, host.address, onEachPage("delete Navigator.prototype.gpu")),
		"https or from localhost": overPlainHTTP(t, host.address),
	} {
		tab.status(want)
		tab.waitFor(`one("img[src$='icon.svg']") && !labelled("Try it") && heard.includes("error no-webgpu")`)
	}
	assert.Zero(t, host.count("*.wasm"))
}

func TestAnEmbedWorksOnUnhelpfulHosts(t *testing.T) {
	const policy = "worker-src 'self'; script-src 'self' 'wasm-unsafe-eval'"
	host, wasm := newDocsHost(t, script+denoises, policy), builtFile(t, "*.wasm")
	host.HandleFunc("/docs/"+wasm, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(built[wasm])
	})
	u := newUser(t, host.address)
	u.click("Try it")
	u.status("^Done")

	_, other := newHost(t)
	foreign := strings.Replace(script, "/docs", other+"/docs", 1) + denoises
	for policy, want := range map[string]string{
		"": "^Done", policy + " " + other: "allow blob: workers or host the files yourself",
	} {
		u.do(chromedp.Navigate(newDocsHost(t, foreign, policy).address))
		u.click("Try it")
		u.status(want)
	}
}

func TestAnEmbedRecoversOnceItsServerIsMended(t *testing.T) {
	host, network := newDocsHost(t, script+denoises, ""), onnxtest.Folder(-1)["model.onnx"].Data
	var served atomic.Value
	host.HandleFunc("/tiny/model.onnx", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		_, _ = fmt.Fprint(w, served.Load())
	})
	u := newUser(t, host.address)
	for _, c := range [][2]string{
		{"<!doctype html>", "an HTML page"}, {"version https://git-lfs.github.com/spec/v1", "Git LFS"},
		{string(network[:200]), "cut short"}, {string(network), "^Done"},
	} {
		served.Store(c[0])
		u.click("Try it")
		u.status(c[1])
	}
	assert.Equal(t, 3, ask[int](u, `heard.filter((event) => event === "error model").length`))
}

func TestAProgressHandlerMayStopOrRestartTheRun(t *testing.T) {
	u := newUser(t, newDocsHost(t, script+denoises+denoises, "").address)
	ask[any](u, `(async () => {
		await customElements.whenDefined("fmps-demo");
		const [restarted, removed] = all("fmps-demo");
		const once = (demo, act) => demo.addEventListener("progress", function listener({ detail }) {
			if (detail.phase === "sample") demo.removeEventListener("progress", listener), act();
		});
		once(restarted, () => restarted.run());
		once(removed, () => removed.remove());
		await Promise.all([restarted.run(), removed.run()]);
	})()`)
	u.status("^Done")
	assert.Equal(t, []string{"result"}, ask[[]string](u, `heard.filter((event) => /result|error/.test(event))`))
}
