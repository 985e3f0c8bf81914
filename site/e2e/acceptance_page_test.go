//go:build acceptance

package e2e_test

import (
	"bufio"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"

	"github.com/fmps/fmps/internal/evaluate/metrics"
	"github.com/fmps/fmps/internal/raster"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/pkg/fmps"
)

// serverAlone copies bin/serve to an empty folder, and returns a command for it there.
func serverAlone(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	program, err := os.ReadFile("../../bin/serve")
	require.NoError(t, err, "make server builds it")
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "serve"), program, 0o755))
	process := exec.CommandContext(t.Context(), filepath.Join(folder, "serve"), args...)
	process.Dir, process.Stderr = folder, os.Stderr
	return process
}

// startServer returns its address, and a function that stops it as Ctrl-C would.
func startServer(t *testing.T, args ...string) (address string, stop func()) {
	t.Helper()
	process := serverAlone(t, append(args, "-addr", "127.0.0.1:0")...)
	output, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "Serving on ")), func() {
		require.NoError(t, process.Process.Signal(os.Interrupt))
		require.NoError(t, process.Wait())
	}
}

func psnr(t *testing.T, truth, picture image.Image) float64 {
	t.Helper()
	a, err := fmps.ArrayOf(truth, 3, [2]float64{0, 1})
	require.NoError(t, err)
	b, err := fmps.ArrayOf(picture, 3, [2]float64{0, 1})
	require.NoError(t, err)
	return metrics.PSNR(a, b)
}

// assertDenoised compares a result for scene-noisy with the true scene, where its scratched copy shows that.
func assertDenoised(t *testing.T, result image.Image) {
	t.Helper()
	crop := func(picture image.Image) image.Image {
		return raster.NRGBA(picture).SubImage(image.Rect(0, 64, 36, 128))
	}
	truth := crop(example(t, "scene-scratched"))
	assert.Greater(t, psnr(t, truth, crop(result)), psnr(t, truth, crop(example(t, "scene-noisy")))+5)
}

// inspect runs axe at both widths and in both themes.
func (u user) inspect(name string) {
	u.t.Helper()
	axe, err := os.ReadFile("../../node_modules/axe-core/axe.min.js")
	require.NoError(u.t, err)
	await[any](u.tab, u.t, string(axe)+";0")
	for _, width := range []int64{360, 1180} {
		for _, theme := range []string{"dark", "light"} {
			media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{
				Name: "prefers-color-scheme", Value: theme,
			}}}
			u.do(chromedp.EmulateViewport(width, 900), command(emulation.SetEmulatedMedia, media))
			assert.Empty(u.t, ask[[]string](u,
				`axe.run().then((r) => r.violations.map((v) => v.id + ": " + v.nodes.map((n) => n.html).join()))`), "%s, %d, %s",
				name, width, theme)
			assert.LessOrEqual(u.t, ask[int64](u, "document.documentElement.scrollWidth"), width)
			u.photograph(fmt.Sprintf("%s-%d-%s", name, width, theme))
		}
	}
}

func TestAcceptanceEachTaskMeetsItsCondition(t *testing.T) {
	faces, err := fmps.Load(models.Folder(models.Faces))
	require.NoError(t, err)
	defer faces.Close()
	unguided, err := faces.Sample(t.Context(), fmps.Options{Seed: 9})
	require.NoError(t, err)
	meets := func(condition fmps.Condition) func(*image.NRGBA) {
		return func(result *image.NRGBA) {
			got, err := faces.Distance(t.Context(), condition, result)
			require.NoError(t, err)
			usual, err := faces.Distance(t.Context(), condition, unguided[0].Picture())
			require.NoError(t, err)
			assert.Less(t, got, 0.7*usual)
		}
	}
	face := example(t, "face")
	small, bicubic := example(t, "face-small"), image.NewNRGBA(face.Rect)
	draw.CatmullRom.Scale(bicubic, face.Rect, small, small.Rect, draw.Src, nil)
	restores := func(truth image.Image, least float64) func(*image.NRGBA) {
		return func(result *image.NRGBA) { assert.Greater(t, psnr(t, truth, result), least) }
	}

	address, stop := startServer(t)
	defer stop()
	u := newUser(t, address, onEachPage(`globalThis.refused = [];
		addEventListener("securitypolicyviolation", (e) => refused.push(e.blockedURI));
		addEventListener("DOMContentLoaded", () => document.head.insertAdjacentHTML("beforeend",
			"<meta http-equiv=Content-Security-Policy content=\"default-src 'self' blob: 'wasm-unsafe-eval'\">"))`))
	u.waitFor(`/first run downloads [56]\.\d MB/.test(one(".studio")?.textContent)`)
	u.inspect("start")
	for _, task := range []struct {
		title string
		check func(*image.NRGBA)
	}{
		{"Inpaint", func(result *image.NRGBA) {
			assert.Equal(t, face.Pix[:50*face.Stride], result.Pix[:50*face.Stride])
			assert.NotEqual(t, face.Pix, result.Pix)
			restores(face, 19)(result)
		}},
		{"Upscale", restores(face, psnr(t, face, bicubic)+3)},
		{"Deblur", restores(face, psnr(t, face, example(t, "face-blurred"))+3)},
		{"Colourise", restores(face, psnr(t, face, example(t, "face-grey"))+3)},
		{"Denoise", func(result *image.NRGBA) { assertDenoised(t, result) }},
		{"Generate", func(result *image.NRGBA) {
			native, err := faces.Sample(t.Context(), fmps.Options{})
			require.NoError(t, err)
			restores(native[0].Picture(), 40)(result)
		}},
		{"Prompt", func(result *image.NRGBA) {
			hair, lens := result.NRGBAAt(30, 85), result.NRGBAAt(46, 68)
			assert.True(t, hair.R > 150 && hair.G < 110 && lens.G < 110, "%v, %v", hair, lens)
		}},
		{"Layout", meets(fmps.Segmentation(example(t, "layout")))},
		{"Identity", meets(fmps.Identity(example(t, "face-other")))},
		{"Style", meets(fmps.Style(example(t, "painting-autumn")))},
		{"Sketch", meets(fmps.Sketch(example(t, "strokes-round")))},
	} {
		t.Log(task.title)
		u.choose(task.title)
		ask[any](u, "longTasks.length = 0")
		task.check(u.run())
		assert.Empty(t, ask[[]float64](u, "longTasks.filter((ms) => ms > 100)"), task.title)
		if task.title == "Inpaint" || task.title == "Layout" {
			u.click("Settings")
			u.inspect(strings.ToLower(task.title))
			u.click("Settings")
		}
	}
	u.click("4 variations")
	u.done()
	u.inspect("sketch")
	assert.Empty(t, ask[[]string](u, `refused.filter((address) => address.startsWith("http"))`),
		"no request goes to another origin")

	u.do(chromedp.Navigate(address + "how.html"))
	u.click("Try it")
	u.status("^Trained")
	u.inspect("how")
}

func TestAcceptanceTheFirstResultIsSmallAndThenWorksOffline(t *testing.T) {
	address, stop := startServer(t)
	target, err := url.Parse(address)
	require.NoError(t, err)
	var code, all atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method == http.MethodGet && r.StatusCode == http.StatusOK {
			if all.Add(r.ContentLength); r.ContentLength < 0 {
				t.Errorf("%s has no length", r.Request.URL)
			} else if strings.HasSuffix(r.Request.URL.Path, ".js") || strings.HasSuffix(r.Request.URL.Path, ".wasm") {
				code.Add(r.ContentLength)
			}
		}
		return nil
	}
	meter := httptest.NewServer(proxy)
	u := newUser(t, meter.URL+"/?task=denoise")
	want := u.run()
	t.Logf("scripts and wasm: %d bytes; all: %d bytes", code.Load(), all.Load())
	assert.InDelta(t, 1_300_000, code.Load(), 300_000)
	assert.LessOrEqual(t, all.Load(), int64(7_000_000))

	u.waitFor(`!/first run/.test(one(".studio").textContent)`)
	u.reloadWithOnlyWhatWasKept(func() { meter.Close(); stop() })
	assert.Equal(t, want, u.run())
}

func TestAcceptanceTheSingleFileRestoresAPicture(t *testing.T) {
	file := filepath.Join(t.TempDir(), "demo.html")
	require.NoError(t, serverAlone(t, "-model", models.Photo, "-export", file).Run())
	assertDenoised(t, newUser(t, "file://"+file+"?task=denoise").run())
}
