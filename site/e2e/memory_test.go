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
	u.waitFor(`one(".hint")?.textContent`)
	const example = 1 // Its mask is kept, since the user may go back to it.
	for width := 20; width < 23; width++ {
		openGrey(u, width, 20)
		for i := range 6 {
			left := i % 2 * 10
			u.pick("mask", fileOf(t, "mask.png", greyPNG(t, width, 20, 0, image.Rect(left, 0, left+10, 20))))
			u.waitFor(surface+`.getContext("2d").getImageData(%d, 5, 1, 1).data[3]`, 8*(left+5))
		}
	}
	u.click("Undo")
	assert.Equal(t, holdings{Bitmaps: example + 3, Addresses: 1}, u.held(), "only the last picture's last masks are kept")

	for range 2 {
		u.click("4 variations")
		u.done()
	}
	assert.InDelta(t, 4*50, u.held().Canvases, 4*16, "one run's recordings are kept, and thinned out")
	openGrey(u, 30, 20)
	assert.Equal(t, holdings{Bitmaps: example, Addresses: 1}, u.held())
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
