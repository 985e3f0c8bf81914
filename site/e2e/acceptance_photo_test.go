//go:build acceptance

package e2e_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"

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
	u.waitFor(`!/first run/.test(one("form").textContent)`) // The offer moves up when that goes.
	u.click("Try a crop first")
	u.status("^The trial was done")
	trial := u.savedPicture("Save")
	assert.Equal(t, image.Pt(192, 192), trial.Rect.Size())
	for _, corner := range []image.Point{{0, 0}, {191, 0}, {0, 191}, {191, 191}} {
		chroma := color.YCbCrModel.Convert(trial.At(corner.X, corner.Y)).(color.YCbCr)
		assert.InDeltaSlice(t, []uint8{128, 128}, []uint8{chroma.Cb, chroma.Cr}, 4, "only the photo's middle is grey")
	}
}
