//go:build acceptance

package e2e_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"maps"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/draw"

	"github.com/fmps/fmps/internal/testkit/browser"
)

func TestAcceptanceOfPhonePhotos(t *testing.T) { testPhonePhotos(t, chromium(browser.None)) }

func TestAcceptanceOfATrialOnATurnedPhoto(t *testing.T) {
	u := newUser(t, tinySite(t)+"?task=denoise&steps=4&method=flower&noise=0.001")
	u.waitFor(`one(".hint")?.textContent`)
	u.pick("picture", fileOf(t, "portrait.jpg", withOrientation(phonePhoto(t), 6)))
	u.waitFor(`one(".stack img")?.naturalWidth === 4284`)
	u.start()
	u.status(`takes about`)
	u.click("Try a crop first")
	u.status("^The trial was done")
	trial := u.decoded(u.fileAt(`all(".trial canvas")[1].toDataURL()`))
	assert.Equal(t, image.Pt(192, 192), trial.Bounds().Size())
	for _, corner := range []image.Point{{0, 0}, {191, 0}, {0, 191}, {191, 191}} {
		chroma := color.YCbCrModel.Convert(trial.At(corner.X, corner.Y)).(color.YCbCr)
		assert.InDeltaSlice(t, []uint8{128, 128}, []uint8{chroma.Cb, chroma.Cr}, 4, "only the photo's middle is grey")
	}
}

func TestAcceptanceTwentyEditsOfAPhotoFitInBoundedMemory(t *testing.T) {
	eager := maps.Clone(browser.None)
	eager["enable-blink-features"] = "ForceEagerMeasureMemory"
	u := user{t, visit(t, eager, tinySite(t)+"?task=inpaint&steps=2", onEachPage(userScript), onEachPage(heldScript))}
	photo := image.NewRGBA(image.Rect(0, 0, 4000, 3000))
	draw.BiLinear.Scale(photo, photo.Rect, example(t, "scene-noisy"), image.Rect(0, 0, 128, 96), draw.Src, nil)
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, photo, nil))
	u.waitFor(`credit.textContent`)
	u.pick("picture", fileOf(t, "photo.jpg", file.Bytes()))
	u.waitFor(`one(".stack img")?.naturalWidth === 4000`)
	var megabytes []float64
	for i := range 20 {
		u.do(chromedp.MouseClickXY(u.find(surface).at(0.05+0.045*float64(i), 0.5)))
		u.start()
		u.done()
		if i == 4 || i == 19 {
			megabytes = append(megabytes,
				ask[float64](u, `performance.measureUserAgentSpecificMemory().then((m) => m.bytes / 1e6)`))
		}
	}
	t.Log("megabytes after 5 edits and after 20:", megabytes, ask[string](u, "stored.textContent"))
	assert.Less(t, megabytes[1], min(megabytes[0]+100, 800), "two more decoded pictures would not fit")
	assert.Zero(t, u.held().Bitmaps)
	u.reload()
	assert.Len(t, u.history(), 21)
}
