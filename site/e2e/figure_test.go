package e2e_test

import (
	"math"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

// ends waits for the figure's next result, and returns where each method's particles landed.
func (u user) ends() map[string][][2]float64 {
	u.t.Helper()
	return ask[map[string][][2]float64](u, `until(() => results.pop()).then(({ paths }) =>
		Object.fromEntries(Object.entries(paths).map(([method, all]) => [method, all.map((path) => [...path.slice(-2)])])))`)
}

// blobOf returns which of the eight blobs a point lies in, within three deviations and a bit, or else -1.
func blobOf(p [2]float64) int {
	for blob := range 8 {
		if sin, cos := math.Sincos(float64(blob) * math.Pi / 4); math.Hypot(p[0]-1.6*cos, p[1]-1.6*sin) < 0.3 {
			return blob
		}
	}
	return -1
}

func share(points [][2]float64, meets func([2]float64) bool) (total float64) {
	for _, p := range points {
		if meets(p) {
			total += 1 / float64(len(points))
		}
	}
	return total
}

func TestTheFigureLearnsEveryModeAndIsSteered(t *testing.T) {
	u := newUser(t, tinySite(t)+"how.html",
		onEachPage(`globalThis.results = []; document.addEventListener("result", (e) => results.push(e.detail), true)`))
	u.click("Try it")
	t.Log(u.status("^Trained"))
	ends := u.ends()
	for blob := range 8 {
		assert.Greater(t, share(ends["plain"], func(p [2]float64) bool { return blobOf(p) == blob }), 0.04, "blob %d", blob)
	}
	// The line starts through blobs 1 and 4. The paper's methods cannot take a particle out of a wrong blob.
	onBoth := func(method string) float64 {
		return share(ends[method], func(p [2]float64) bool {
			return (blobOf(p) == 1 || blobOf(p) == 4) && math.Abs(0.383*(p[0]+1.6)-0.924*p[1]) < 0.1
		})
	}
	assert.Greater(t, onBoth("fmps"), 0.85)
	assert.Greater(t, min(onBoth("fmps-gradient"), onBoth("fmps-free")), 1.5*onBoth("plain"))
	t.Logf("on the line and in the cloud: %.2f plain, %.2f gradient, %.2f free, %.2f fmps", onBoth("plain"),
		onBoth("fmps-gradient"), onBoth("fmps-free"), onBoth("fmps"))
	u.photograph("figure")

	ask[any](u, `one("[name=strength]").focus()`)
	u.do(chromedp.KeyEvent(kb.End))
	pushed := u.ends()["fmps-free"]
	assert.Greater(t, share(pushed, func(p [2]float64) bool { return blobOf(p) < 0 }), 0.3, "it overshoots the cloud")
	u.status("^Trained")
	ask[any](u, `((slider) => (slider.value = 1, slider.oninput()))(one("[name=strength]"))`)
	u.ends()

	u.waitFor(`one("[name=time]").value === "1"`)
	ask[any](u, `globalThis.light = `+surface+`.toDataURL(), document.body.style.color = "white"`)
	u.waitFor(surface + `.toDataURL() !== light`)

	u.click("Point")
	u.ends()
	u.do(chromedp.MouseClickXY(u.find(surface).at(0.5, 0.5+1.6/5)))
	assert.Greater(t, share(u.ends()["fmps"], func(p [2]float64) bool { return blobOf(p) == 6 }), 0.85)

	u.click("Draw your own")
	u.stroke("mouse", 0.3)
	u.click("Train")
	assert.Greater(t, share(u.ends()["plain"], func(p [2]float64) bool { return math.Abs(p[1]-1) < 0.3 }), 0.9)
}
