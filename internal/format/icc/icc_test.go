package icc

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tools/conformance/test_pictures.py compares each kind of profile with LittleCMS.

func TestAWrittenProfileHasItsPrimariesAndItsTransfer(t *testing.T) {
	assert.Nil(t, ToSRGB(New(RGB, SRGBPrimaries, SRGBTransfer)))

	grey := ToSRGB(New(Grey, SRGBPrimaries, Gamma(1)))(Color{0.2159})
	assert.InDelta(t, 128.0/255, grey[0], 1e-3)

	// CSS Color 4 gives sRGB's red in Display P3 so.
	primaries, transfer := FromCICP(12, 13)
	red := ToSRGB(New(RGB, primaries, transfer))(Color{0.9175, 0.2003, 0.1386})
	assert.InDeltaSlice(t, []float32{1, 0, 0}, red[:3], 4e-3)
}

func TestHDRsReferenceWhiteIsWhereBT2408PutsIt(t *testing.T) {
	assert.InDelta(t, 203, pqNits(0.58), 2)
	assert.InDelta(t, 203, hlgNits(0.75), 2)
}

// FuzzToSRGB looks for a profile that panics. Those in pictures are mostly compressed, which hides them from a fuzzer.
func FuzzToSRGB(f *testing.F) {
	for _, name := range []string{"display-p3", "press", "scanner", "gamma"} {
		profile, err := os.ReadFile("../../testkit/scenario/testdata/" + name + ".icc")
		require.NoError(f, err)
		require.NotNil(f, ToSRGB(profile), name)
		f.Add(profile)
	}
	f.Fuzz(func(_ *testing.T, profile []byte) {
		if transform := ToSRGB(profile); transform != nil {
			transform(Color{1, 0, 0.5, 1})
		}
	})
}
