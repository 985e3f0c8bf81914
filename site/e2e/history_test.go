package e2e_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/scenario"
	"github.com/fmps/fmps/models"
)

func (u user) isPainted(height float64) bool {
	u.t.Helper()
	return ask[bool](u, "isPainted(0.5, %v)", height)
}

// waitForAnEmptyPage outlasts a reload.
func (u user) waitForAnEmptyPage() {
	u.t.Helper()
	assert.Eventually(u.t, func() bool {
		count, err := chromedp.Run(u.tab, chromedp.Evaluate[int](`credit.textContent ? all(".thumbnails img").length : 1`))
		return err == nil && count == 0
	}, time.Minute, time.Second/10)
}

func TestEveryMendIsKeptAndCanBeUndone(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=inpaint&steps=3")
	openGrey(u, 40, 40)
	u.stroke("mouse", 0.2)
	first := u.run()
	assert.False(t, u.isPainted(0.2), "the filled stroke goes")
	u.stroke("mouse", 0.8)
	second := u.run()
	assert.Equal(t, first.NRGBAAt(20, 8), second.NRGBAAt(20, 8), "the second fill builds on the first")
	assert.NotEqual(t, first.NRGBAAt(20, 32), second.NRGBAAt(20, 32))
	assert.Equal(t, []string{"Opened 1", "Inpaint 2", "Inpaint 3"}, u.history())
	u.click("Inpaint 2")
	assert.Equal(t, first, u.savedPicture("Save"))
	u.click("Inpaint 3")

	u.reload()
	assert.Equal(t, second, u.savedPicture("Save"))
	u.click("Undo")
	u.waitFor(`isPainted(0.5, 0.8)`)
	assert.Equal(t, first, u.savedPicture("Save"))
	u.click("Undo")
	assert.False(t, u.isPainted(0.8))
	u.click("Redo")
	u.click("Redo")
	assert.Equal(t, second, u.savedPicture("Save"))

	u.click("Another")
	u.done()
	other := u.savedPicture("Save")
	assert.Equal(t, first.NRGBAAt(20, 8), other.NRGBAAt(20, 8))
	assert.NotEqual(t, second.NRGBAAt(20, 32), other.NRGBAAt(20, 32), "it fills the last hole anew")
}

func TestWorkSurvivesEveryWayOfLeaving(t *testing.T) {
	_, address := newHost(t)
	u := newUser(t, address+"/docs/?task=prompt")
	u.waitFor(`one("[name=prompt]")?.value`)
	u.fill("prompt", "a beard")
	u.click("Words that")
	u.waitFor(`one("details[open]").textContent.includes("auburn")`)
	u.choose("Inpaint")
	openGrey(u, 40, 40)
	u.stroke("mouse", 0.2)
	want := u.run()
	u.stroke("mouse", 0.8)

	isThere := func() {
		t.Helper()
		u.waitFor(`one(".stack img")?.naturalWidth === 40 && isPainted(0.5, 0.8)`)
		assert.Equal(t, want, u.savedPicture("Save"))
	}
	back := func() { ask[any](u, `void setTimeout(() => history.back())`) }
	u.choose("Style")
	back()
	isThere()
	ask[any](u, `history.forward()`)
	u.waitFor(`one("nav [aria-pressed=true]").textContent === "Style"`)
	u.choose("Inpaint")
	u.choose("Scene")
	u.choose("Yours")
	isThere()
	u.waitFor(`stored.ariaBusy === "false"`)
	u.do(chromedp.Navigate(address+"/docs/how.html"), chromedp.Navigate(address+"/docs/"))
	isThere()
	u.choose("Prompt")
	u.choose("Beard")
	u.choose("Red hair")
	assert.Equal(t, "a beard", ask[string](u, `one("[name=prompt]").value`))

	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, onnxtest.FolderOf(1, 2)))
	u.pick("folder", folder)
	u.waitFor(`credit.textContent.startsWith("Model tiny (yours)") && !one("[role=status]")?.textContent`)
	u.reload()
	assert.Equal(t, 16, u.run().Rect.Dx())

	ask[any](u, `globalThis.confirm = () => true, void setTimeout(() => forget.click())`)
	u.waitForAnEmptyPage()
	assert.NotContains(t, ask[string](u, "model.textContent"), "yours")
}

func TestASecondTabDoesNotWriteOverTheFirst(t *testing.T) {
	address := tinySite(t) + "?task=denoise"
	u := newUser(t, address)
	openGrey(u, 21, 20)
	tab, closeTab := chromedp.NewContext(u.tab)
	defer closeTab()
	other := user{t, tab}
	other.do(onEachPage(userScript), chromedp.Navigate(address))
	openGrey(other, 22, 20)
	other.reload()
	u.reload()
	assert.Equal(t, 21, ask[int](u, `until(() => one(".stack img")?.naturalWidth)`))
	assert.Equal(t, 22, ask[int](other, `until(() => one(".stack img")?.naturalWidth)`))

	openGrey(other, 23, 20)
	other.waitFor(`stored.ariaBusy === "false"`)
	ask[any](other, "sessionStorage.clear()")
	u.do(chromedp.Navigate("about:blank"))
	other.reload()
	assert.Equal(t, 23, ask[int](other, `until(() => one(".stack img")?.naturalWidth)`), "a later visit has the latest")

	u.do(chromedp.Navigate(address))
	u.waitFor(`one(".stack img")?.naturalWidth === 21`)
	ask[any](u, `globalThis.confirm = () => true, void setTimeout(() => forget.click())`)
	other.waitForAnEmptyPage()
}

func TestAResultGoesOnToTheTaskThatIsChosen(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=tint&steps=2")
	openGrey(u, 5, 5)
	u.run()
	u.takeOn("Upscale")
	assert.Equal(t, 64, u.run().Rect.Dx())
	u.choose("tint")
	u.waitFor(`one(".stack img").naturalWidth === 5`)
}

func TestTheChosenVariationIsKeptAndShared(t *testing.T) {
	link := tinySite(t) + "?task=generate&model=guided&steps=3"
	u := newUser(t, link)
	u.waitFor(`credit.textContent`)
	u.click("4 variations")
	u.done()
	first := u.savedPicture("Save")
	u.click("3")
	third := u.savedPicture("Save")
	assert.NotEqual(t, first, third)
	u.waitFor(`location.search.includes("seed=2")`)
	assert.Equal(t, third, newUser(t, ask[string](u, "location.href")).run())

	u.click("Settings")
	u.fill("steps", "10000")
	ask[any](u, `one("button.primary").click(), until(() => /Step/.test(one("form").textContent))
		.then(() => labelled("Cancel").click())`)
	u.status("^Cancelled")
	assert.Equal(t, third, u.savedPicture("Save"))

	u.waitFor(`stored.ariaBusy === "false"`)
	u.do(chromedp.Navigate(link))
	assert.Equal(t, first, u.run(), "a link's seed of 0 replaces the stored one")
}

func TestAStrokeIsKeptWhileOtherWorkGoesOn(t *testing.T) {
	mux, address := newHost(t)
	prependToWorker(t, mux, `{
		const [post, gate] = [postMessage, new BroadcastChannel("gate")];
		self.postMessage = (reply) => (reply.value instanceof File ? (gate.onmessage = () => post(reply)) : post(reply));
	}`)
	u := newUser(t, address+"/docs/?task=inpaint&steps=2")
	const passing = `until(() => (new BroadcastChannel("gate").postMessage(0), %s))`
	openGrey(u, 40, 40)
	u.stroke("mouse", 0.2)
	u.start()
	u.waitFor(`one("progress") && /history/.test(one("form").textContent)`)
	u.stroke("mouse", 0.5)
	ask[any](u, passing, `/^Done/.test(one("[role=status]").textContent)`)
	assert.True(t, u.isPainted(0.5) && !u.isPainted(0.2))

	ask[any](u, `((menu) => (menu.value = "JPEG", menu.onchange()))(one("[name=format]"))`)
	ask[any](u, `all("button").find((b) => b.textContent === "Save").click()`)
	u.status("^Saving")
	u.stroke("mouse", 0.8)
	ask[any](u, passing, `saved.length`)
	assert.True(t, u.isPainted(0.8))
	assert.Equal(t, "grey.jpg", ask[string](u, "savedName"))
}

func TestWhatIsDoneWhileAModelLoadsIsKept(t *testing.T) {
	mux, address := newHost(t)
	gate := make(chan struct{})
	mux.HandleFunc("/docs/models/photo/model.onnx", func(w http.ResponseWriter, r *http.Request) {
		<-gate
		http.ServeFileFS(w, r, models.Folder(models.Photo), "model.onnx")
	})
	u := newUser(t, address+"/docs/?task=inpaint&steps=2")
	u.waitFor(`credit.textContent`)
	u.drop(fileOf(t, "a.png", greyPNG(t, 40, 40, 90)), fileOf(t, "b.png", greyPNG(t, 30, 30, 90)))
	u.waitFor(`one(".stack img")?.naturalWidth === 40`)
	u.stroke("mouse", 0.2)
	u.start()
	u.stroke("mouse", 0.8)
	u.choose("Denoise")
	u.start()
	u.status("^Inpaint is still running")
	u.choose("Inpaint")
	close(gate)
	u.done()
	assert.True(t, u.isPainted(0.8) && !u.isPainted(0.2))

	mended := u.savedPicture("Save")
	u.choose("Denoise")
	u.click("Denoise all 2")
	u.done()
	assert.Equal(t, mended, u.decoded(u.fileAt(`one(".before").src`)), "the batch has the mended picture")
}

func TestSeveralPicturesAreRestoredInTurnAndSavedTogether(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=upscale&steps=2&factor=2")
	u.waitFor(`credit.textContent`)
	u.drop(fileOf(t, "holiday.JPG", scenario.Fixture(t, "tagged.jpg").Data), fileOf(t, "notes.txt", []byte("text")),
		fileOf(t, "a.png", greyPNG(t, 9, 9, 90)), fileOf(t, "A.png", greyPNG(t, 10, 9, 90)))
	u.status("notes.txt could not be read")
	u.click("Upscale all 3")
	u.done()
	saved := u.savedFile("Save")
	assert.Equal(t, "holiday.JPG", ask[string](u, "savedName"))
	assert.Contains(t, string(saved), "The author")
	_, err := jpeg.Decode(bytes.NewReader(saved))
	require.NoError(t, err)

	widths := map[string]int{}
	for _, file := range u.unzipped("Save all").File {
		contents, err := file.Open()
		require.NoError(t, err)
		config, _, err := image.DecodeConfig(contents)
		require.NoError(t, err)
		widths[file.Name] = config.Width
	}
	assert.Equal(t, map[string]int{"holiday.JPG": 96, "a.png": 18, "A-2.png": 20}, widths)
}

func TestThePageDescribesOnlyWhatIsThere(t *testing.T) {
	_, address := newHost(t)
	u := newUser(t, address+"/docs/?task=denoise")
	u.waitFor(`credit.textContent`)
	assert.False(t, ask[bool](u, `!!(labelled("Another") ?? labelled("4 variations"))`), "no seed changes a denoising")

	u.choose("Sketch")
	u.waitFor(`labelled("Another") && one(".ghost")?.naturalWidth === 128`)
	const described = `document.body.innerText + snippet.value + all("img").map(({ alt }) => alt)`
	assert.Regexp(t, "(?s)made by a script.*strokes-round", ask[string](u, described))
	u.click("Clear")
	u.stroke("mouse", 0.5)
	assert.NotRegexp(t, "made by a script|strokes-round", ask[string](u, described))
	assert.Contains(t, ask[string](u, "snippet.value"), `src="drawing.png"`)
}

// Safari throws after 100 in 10 seconds.
func TestTheAddressIsNotRewrittenAtEachInput(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=generate")
	u.waitFor(`credit.textContent`)
	assert.Equal(t, 1, ask[int](u, `(async () => {
		let calls = 0;
		const [replace, field] = [history.replaceState.bind(history), one("[name=seed]")];
		history.replaceState = (...args) => (calls++, replace(...args));
		for (let i = 1; i <= 150; i++) (field.value = i), field.oninput();
		await until(() => location.search.includes("seed=150"));
		return calls;
	})()`))
}

// The pictures claim to be larger than they are.
func TestTheOldestPicturesMakeRoom(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=denoise", onEachPage(`{
		const { get } = Object.getOwnPropertyDescriptor(Blob.prototype, "size");
		Object.defineProperty(File.prototype, "size", {
			get() { return /^(grey|fmps)\./.test(this.name) ? 200e6 : get.call(this); },
		});
	}`))
	for width := 20; width < 24; width++ {
		openGrey(u, width, 20)
	}
	assert.Len(t, u.history(), 2)
	u.waitFor(`/40\d of at most 500 MB. The oldest 2 pictures/.test(stored.textContent)`)
	u.click("Undo")
	u.waitFor(`one(".stack img").naturalWidth === 22`)

	files := slices.Repeat([]string{fileOf(t, "small.png", greyPNG(t, 8, 8, 90))}, 4)
	u.drop(files...)
	u.click("Denoise all 4")
	u.done()
	assert.Len(t, u.unzipped("Save all").File, 4, "a batch's results are not forgotten")
}

func TestColourIsDabbedOnApartFromTheMask(t *testing.T) {
	_, address := newHost(t)
	u := newUser(t, address+"/docs/?task=inpaint")
	openGrey(u, 200, 40)
	u.stroke("mouse", 0.4)
	u.choose("Colourise")
	assert.False(t, u.isPainted(0.4))
	u.start()
	u.status("cannot choose colours by itself")
	u.click("Red")
	u.stroke("mouse", 0.6)
	far := u.run().NRGBAAt(195, 2)
	assert.Greater(t, int(far.R)-int(far.G), 100)
	assert.Contains(t, ask[string](u, "snippet.value"), `hints="grey-hints.png"`)
	u.click("Clear")
	u.choose("Inpaint")
	assert.True(t, u.isPainted(0.4) && !u.isPainted(0.6))
}
