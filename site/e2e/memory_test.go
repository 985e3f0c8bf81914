package e2e_test

import (
	_ "embed"
	"image"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/stretchr/testify/assert"
)

//go:embed testdata/held.js
var heldScript string

type holdings struct{ Bitmaps, Addresses, Canvases int }

// held needs heldScript on the page.
func (u user) held() holdings {
	u.t.Helper()
	u.do(command(heapprofiler.CollectGarbage, cdp.Empty{}))
	return ask[holdings](u, "held()")
}

func TestThePageFreesWhatIsReplaced(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=100", onEachPage(heldScript))
	for width := 20; width < 23; width++ {
		openGrey(u, width, 20)
		for i := range 6 {
			left := i % 2 * 10
			u.pick("mask", fileOf(t, "mask.png", greyPNG(t, width, 20, 0, image.Rect(left, 0, left+10, 20))))
			u.waitFor(`isPainted(%v, 0.5)`, float64(left+5)/float64(width))
		}
	}
	const thumbnails, picture, mask = 3, 1, 1
	assert.Equal(t, holdings{Addresses: thumbnails + picture + mask}, u.held(), "only what is shown is decoded")

	for range 2 {
		u.click("4 variations")
		u.done()
	}
	assert.InDelta(t, 4*50, u.held().Canvases, 4*16, "one job's recordings are kept, and thinned out")
	assert.Zero(t, u.held().Bitmaps)
}

func TestARemovedEmbedHoldsNothing(t *testing.T) {
	const demo = `<fmps-demo model="/tiny/" task="inpaint" src="/docs/examples/face.png" ` +
		`mask="/docs/examples/face-mask.png" steps="3"></fmps-demo>`
	u := newUser(t, newDocsHost(t, script+demo, "").address, onEachPage(heldScript))
	sheets := ask[[]int](u, `(async () => {
		await customElements.whenDefined("fmps-demo");
		const [demo, sheets] = [(globalThis.demo = one("fmps-demo")), []];
		for (const task of ["denoise", "inpaint"]) {
			demo.task = task;
			const overtaken = demo.run();
			await new Promise(setTimeout);
			demo.remove();
			await null;
			document.body.append(demo);
			await Promise.all([overtaken, demo.run()]);
			sheets.push(demo.shadowRoot.adoptedStyleSheets.length);
		}
		return sheets;
	})()`)
	u.status("^Done")
	assert.Equal(t, sheets[0], sheets[1])
	ask[any](u, `demo.remove(), new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 100)))`)
	assert.Zero(t, u.held())
}
