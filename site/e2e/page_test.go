package e2e_test

import (
	"image"
	"image/color"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/scenario"
	"github.com/fmps/fmps/pkg/imagefile"
)

// These tests have tiny models. The acceptance tests have the bundled ones.
func tinyModels() map[string]fs.FS {
	return map[string]fs.FS{"photo": onnxtest.TiledFolder(), "guided": onnxtest.GuidedFolder()}
}

func tinySite(t *testing.T) string {
	t.Helper()
	host := httptest.NewServer(handlerOf(t, treeOf(t, built, tinyModels())))
	t.Cleanup(host.Close)
	return host.URL + "/"
}

func openGrey(u user, width, height int) {
	u.t.Helper()
	u.waitFor(`one(".hint")?.textContent`)
	u.pick("picture", fileOf(u.t, "grey.png", greyPNG(u.t, width, height, 90)))
	u.waitFor(`one(".stack img")?.naturalWidth === %d`, width)
}

func TestPaintingMakesTheMask(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=3")
	openGrey(u, 50, 40)
	painted := func() (rows []bool) {
		mask := u.savedPicture("Save mask")
		require.Equal(t, image.Pt(50, 40), mask.Rect.Size())
		for _, y := range []int{8, 20, 32} {
			rows = append(rows, mask.NRGBAAt(26, y).R > 127)
		}
		return rows
	}
	u.click("Fill")
	u.status("Paint something first")

	u.stroke("mouse", 0.2)
	u.stroke("pen", 0.8)
	assert.Equal(t, []bool{true, false, true}, painted())
	u.click("Eraser")
	u.stroke("mouse", 0.2)
	assert.Equal(t, []bool{false, false, true}, painted())
	u.click("Undo")
	assert.Equal(t, []bool{true, false, true}, painted())

	u.click("Clear")
	u.click("Brush")
	u.click("Zoom in")
	u.stroke("mouse", 0.5)
	assert.Equal(t, []bool{false, true, false}, painted())
	u.click("Zoom out")
	ask[any](u, surface+`.focus()`)
	u.do(chromedp.KeyEvent(strings.Repeat(kb.ArrowUp, 12) + " " + strings.Repeat(kb.ArrowLeft, 12) + " "))
	assert.Equal(t, []bool{true, true, false}, painted())

	u.choose("Denoise")
	u.choose("Inpaint")
	assert.Equal(t, []bool{true, true, false}, painted(), "a visit to another task loses nothing")

	result := u.run()
	assert.Equal(t, uint8(90), result.NRGBAAt(26, 32).R)
	assert.NotEqual(t, result.NRGBAAt(26, 32), result.NRGBAAt(26, 20))

	u.pick("mask", fileOf(t, "mask.png", greyPNG(t, 8, 8, 0, image.Rect(0, 0, 4, 4))))
	u.status("mask is 8x8 but the picture is 50x40")
	u.pick("mask", fileOf(t, "mask.png", greyPNG(t, 50, 40, 0, image.Rect(0, 30, 50, 40))))
	u.waitFor(`isPainted(0.1, 0.95)`)
	assert.Equal(t, []bool{false, false, true}, painted())
}

func TestResultsCanBeComparedScrubbedAndSaved(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=colorize&steps=6")
	openGrey(u, 24, 24)
	shown := func() string {
		return ask[string](u, `new Promise((resolve) => setTimeout(resolve, 200)).then(() =>
		one("canvas[role=img]")?.toDataURL() ?? fetch(one(".after").src).then((r) => r.bytes()).then((b) => b.toBase64()))`)
	}
	u.click("4 variations")
	u.status("^Done")
	first, last := u.savedPicture("Save"), shown()
	u.click("3")
	assert.NotEqual(t, first, u.savedPicture("Save"))
	u.click("Differences")
	assert.NotEqual(t, last, shown())
	u.click("1")
	assert.Equal(t, last, shown())

	ask[any](u, `one("[aria-label=Step]").focus()`)
	u.do(chromedp.KeyEvent(kb.Home))
	assert.Regexp(t, `^Step 1, distance \d`, ask[string](u, `one("[aria-label=Step]").ariaValueText`))
	assert.NotEqual(t, last, shown())
	assert.Equal(t, 6, ask[int](u, `one("polyline").points.length`))
	ask[any](u, `one(".compare input").focus()`)
	u.do(chromedp.KeyEvent(kb.End))
	assert.Equal(t, "inset(0px 0% 0px 0px)", ask[string](u, `one(".before").style.clipPath`))
	assert.Equal(t, "BeforeAfter", ask[string](u, `one(".compare").textContent`), "the input is shown from the left")

	assert.Equal(t, first, u.savedPicture("Save as animation"), "a still viewer shows the result")
	u.click("Save as animation")
	assert.Equal(t, []int{6, 2000}, ask[[]int](u, `until(() => saved.pop()).then(fetch).then(async ({ body }) => {
		const decoder = new ImageDecoder({ data: body, type: "image/png" });
		const [{ image }] = await Promise.all([decoder.decode(), decoder.completed]);
		const { frameCount } = decoder.tracks.selectedTrack;
		await decoder.decode({ frameIndex: frameCount - 1 });
		return [frameCount, image.duration / 1000];
	})`))
}

func TestSavingAndASecondEditKeepTheFilesOwnNumbers(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=3")
	input, err := imagefile.Read("../../internal/testkit/scenario/testdata/p3.png")
	require.NoError(t, err)
	u.waitFor(`one(".hint")?.textContent`)
	u.pick("picture", fileOf(t, "p3.png", scenario.Fixture(t, "p3.png").Data))
	u.waitFor(`one(".stack img")?.naturalWidth === 48`)
	for range 2 {
		u.stroke("mouse", 0.2)
		u.start()
		u.done()
		saved, err := imagefile.Read(fileOf(t, "saved.png", u.savedFile("Save")))
		require.NoError(t, err)
		assert.Equal(t, input.Metadata, saved.Metadata)
		assert.Equal(t, input.Image.At(4, 28), saved.Image.At(4, 28))
		shown := ask[[]int](u, `one(".after").decode().then(() => {
			const context = new OffscreenCanvas(48, 32).getContext("2d");
			context.drawImage(one(".after"), 0, 0);
			return [...context.getImageData(4, 28, 1, 1).data];
		})`)
		assert.InDeltaSlice(t, []int{50, 80, 200, 255}, shown, 2, "the page shows sRGB")
	}
}

func TestThePageShowsATurnedWebPAsTheEngineReadsIt(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=3")
	u.waitFor(`one(".hint")?.textContent`)
	u.pick("picture", fileOf(t, "turned.webp", scenario.Fixture(t, "turned-8.webp").Data))
	u.waitFor(`one(".stack img")?.naturalWidth === 48`)
	u.stroke("mouse", 0.8)
	assert.Equal(t, color.NRGBA{200, 40, 90, 255}, u.run().NRGBAAt(0, 0))
}

func TestTheURLAndTheSnippetHoldTheSettings(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=generate&model=guided")
	u.waitFor(`/first run/.test(one(".studio")?.textContent)`) // By then nothing moves.
	u.click("Settings")
	u.fill("steps", "4")
	u.run()
	u.click("Another")
	u.status("^Done")
	want := u.savedPicture("Save")
	u.waitFor(`location.search === "?task=generate&model=guided&seed=1&steps=4"`)
	assert.Equal(t, want, newUser(t, ask[string](u, "location.href")).run())

	u.choose("tint")
	u.pick("picture", fileOf(t, `"><img src=x>.png`, greyPNG(t, 4, 4, 9)))
	u.waitFor(`snippet.value.includes("img")`)
	assert.Equal(t, []string{"SCRIPT", "FMPS-DEMO", "tint", "%22%3E%3Cimg%20src%3Dx%3E.png"}, ask[[]string](u, `((all) =>
		[...all.map((e) => e.tagName), ...["task", "src"].map((a) => all[1].getAttribute(a))])(
		[...new DOMParser().parseFromString(snippet.value, "text/html").querySelectorAll("head *, body *")])`))
}

func TestALongJobIsEstimatedAndCanBeTriedOnACrop(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=colorize&steps=100", onEachPage(heldScript))
	openGrey(u, 20, 20)
	finished := u.run()
	openGrey(u, 2400, 2400)
	u.click("Colourise 2")
	estimate := func() {
		u.start()
		u.status(`takes about [\d.]+ (s|min|h) on this device`)
	}
	estimate()
	u.click("Settings")
	u.fill("steps", "60")
	u.waitFor(`!labelled("Run it") && !one("[role=status]")?.textContent`)

	estimate()
	u.click("Try a crop first")
	u.status("^The trial was done")
	assert.Equal(t, []int{192, 192}, ask[[]int](u, `all(".trial canvas").map(({ width }) => width)`))
	assert.Equal(t, finished, u.savedPicture("Save"), "a trial is only a preview")
	assert.Equal(t, []string{"Opened 1", "Colourise 2", "Opened 3"}, u.history())

	u.click("Run on the whole picture")
	u.waitFor(`/Step .* left/.test(one("form").textContent)`)
	u.click("Cancel")
	u.status("^Cancelled")
	assert.Equal(t, finished, u.savedPicture("Save"), "the last result comes back")
	assert.Zero(t, u.held().Bitmaps)

	u.choose("Denoise")
	assert.Empty(t, ask[string](u, `all("[name=steps]")[0].value`), "a setting stays with its task")
}

func TestPicturesAndModelsCanBeDroppedOrPasted(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=denoise")
	u.waitFor(`/first run downloads \d/.test(one(".studio")?.textContent)`)
	u.drop(fileOf(t, "a.png", greyPNG(t, 21, 20, 90)))
	u.waitFor(`one(".stack img").naturalWidth === 21`)
	ask[any](u, `fetch("examples/face.png").then((r) => r.blob()).then((blob) => {
		const clipboardData = new DataTransfer();
		clipboardData.items.add(new File([blob], "pasted.png"));
		document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
	})`)
	u.waitFor(`one(".stack img").naturalWidth === 128`)
	u.drop(fileOf(t, "notes.txt", []byte("text")))
	u.status("picture notes.txt could not be read")
	assert.Equal(t, 128, ask[int](u, `one(".stack img").naturalWidth`), "the picture is not lost")

	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, onnxtest.FolderOf(1, 2)))
	require.NoError(t, os.CopyFS(folder+"/decoder", onnxtest.FolderOf(1, 1)))
	for _, give := range []func(){func() { u.drop(folder) }, func() { u.pick("folder", folder) }} {
		ask[any](u, `credit.textContent = ""`)
		give()
		u.waitFor(`credit.textContent.startsWith("Model tiny")`)
		grey := u.run().NRGBAAt(3, 3)
		assert.Equal(t, grey.R, grey.G, "two channels are shown as their magnitude")
	}
}

func TestThePageTakesAModelThatWasAddedAfterTheExport(t *testing.T) {
	mux, address := newHost(t)
	mux.Handle("/docs/models/mine/", http.StripPrefix("/docs/models/mine", http.FileServerFS(onnxtest.Folder(1))))
	u := newUser(t, address+"/docs/?model=mine")
	assert.Equal(t, 16, u.run().Rect.Dx())
	u.takeOn("Inpaint")
	u.stroke("mouse", 0.5)
	assert.Equal(t, 16, u.run().Rect.Dx())
}
