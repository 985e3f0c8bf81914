//go:build acceptance || firefox

package e2e_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// phonePhoto returns a JPEG of 24 megapixels in which no two places are alike. Its blue rises to the right, and its
// red downward.
func phonePhoto(t *testing.T) []byte {
	t.Helper()
	photo := image.NewYCbCr(image.Rect(0, 0, 5712, 4284), image.YCbCrSubsampleRatio420)
	for i := range photo.Y {
		x, y := i%photo.YStride, i/photo.YStride
		photo.Y[i] = uint8(96 + (x*x/97+y*y/89)%64)
		photo.Cb[photo.COffset(x, y)], photo.Cr[photo.COffset(x, y)] = uint8(96+x/90), uint8(96+y/67)
	}
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, photo, nil))
	return file.Bytes()
}

func withOrientation(photo []byte, orientation byte) []byte {
	const head = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"
	return slices.Concat(photo[:2], []byte(head), []byte{orientation}, make([]byte, 6), photo[2:])
}

// mendPhoto inpaints a hole beyond the first 4,096 pixels. It counts the pixels that differ from the photo as the
// browser decodes it without EXIF, turned here by the table of the standard.
const mendPhoto = `import("/docs/fmps.js").then(async ({ load, inpaint }) => {
	const orientation = %d;
	globalThis.stored ??= await fetch("/photo/1").then((r) => r.blob()).then(createImageBitmap).then((bitmap) => {
		const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
		context.drawImage(bitmap, 0, 0);
		return context.getImageData(0, 0, bitmap.width, bitmap.height);
	});
	const [w, h] = [stored.width, stored.height];
	const [width, height] = orientation < 5 ? [w, h] : [h, w];
	const storedAt = [
		(x, y) => y * w + x, (x, y) => y * w + w - 1 - x,
		(x, y) => (h - 1 - y) * w + w - 1 - x, (x, y) => (h - 1 - y) * w + x,
		(x, y) => x * w + y, (x, y) => (h - 1 - x) * w + y,
		(x, y) => (h - 1 - x) * w + w - 1 - y, (x, y) => x * w + w - 1 - y,
	][orientation - 1];
	const mask = new OffscreenCanvas(width, height);
	Object.assign(mask.getContext("2d"), { fillStyle: "white" }).fillRect(4090, 4090, 20, 20);

	const model = await load("/tiled/");
	const [result] = await model.sample({ conditions: [inpaint("/photo/" + orientation, mask)], steps: 2, noise: 0 });
	await model.dispose();
	const [got, want, changed] = [new Uint32Array(result.data.buffer), new Uint32Array(stored.data.buffer), [0, 0]];
	for (let y = 0; y < height; y++) {
		for (let x = 0; x < width; x++) {
			if (got[y * width + x] !== want[storedAt(x, y)]) changed[+(x >= 4090 && x < 4110 && y >= 4090 && y < 4110)]++;
		}
	}
	return [result.width === width && result.height === height ? changed[0] : -1, changed[1]];
})`

func testPhonePhotos(t *testing.T, open opener) {
	t.Helper()
	photo := phonePhoto(t)
	mux, address := newHost(t)
	mux.HandleFunc("/photo/{orientation}", func(w http.ResponseWriter, r *http.Request) {
		orientation, _ := strconv.Atoi(r.PathValue("orientation"))
		_, _ = w.Write(withOrientation(photo, byte(orientation)))
	})
	evaluate := open(t, address)
	for orientation := 1; orientation <= 8; orientation++ {
		t.Run(fmt.Sprint("orientation ", orientation), func(t *testing.T) {
			var changed [2]int
			evaluate(t, fmt.Sprintf(mendPhoto, orientation), &changed)
			assert.Equal(t, [2]int{0, 400}, changed, "the pixels that changed outside the hole, and in it")
		})
	}
}
