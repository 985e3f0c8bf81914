package tiling_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/raster/tiling"
)

func randomCase(random *rand.Rand) (tiling.Rules, image.Point) {
	rules := tiling.Rules{Unit: 1 + random.IntN(12), Margin: 1 + random.IntN(6), Reach: random.IntN(5)}
	rules.Largest = image.Pt(70+random.IntN(40), 70+random.IntN(40))
	return rules, image.Pt(1+random.IntN(300), 1+random.IntN(300))
}

// requireCovered checks each tile, and that the weights of every wanted pixel add up to 1.
func requireCovered(
	t *testing.T, rules tiling.Rules, size image.Point, regions []tiling.Region, wanted func(i int) bool,
) {
	t.Helper()
	totals, picture := make([]float32, size.X*size.Y), image.Rectangle{Max: size}
	for _, region := range regions {
		require.True(t, region.Bounds.In(picture))
		for _, tile := range region.Tiles {
			require.True(t, tile.Size().In(image.Rectangle{Max: rules.Largest.Add(image.Pt(1, 1))}), "%v is too large", tile)
			require.Zero(t, tile.Min.X%rules.Unit+tile.Min.Y%rules.Unit+tile.Max.X%rules.Unit+tile.Max.Y%rules.Unit)
			share := tile.Share().Intersect(region.Bounds)
			require.True(t, share.Inset(-rules.Reach-rules.Margin/2).Intersect(picture).In(tile.Rectangle),
				"%v is used too near a cut", tile)
			for i := range share.Dx() * share.Dy() {
				x, y := share.Min.X+i%share.Dx(), share.Min.Y+i/share.Dx()
				totals[y*size.X+x] += tile.Weight(x, y)
			}
		}
	}
	for i, total := range totals {
		if wanted(i) && (total < 1-1e-6 || total > 1+1e-6) {
			t.Fatalf("pixel %d of %v has a weight of %v under %+v", i, size, total, rules)
		}
	}
}

func TestTilesCoverAPicture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		rules, size := randomCase(random)
		region, err := rules.Whole(size)
		require.NoError(t, err)
		requireCovered(t, rules, size, []tiling.Region{region}, func(int) bool { return true })
	}
}

func holes(size image.Point, boxes ...image.Rectangle) []bool {
	inHole := make([]bool, size.X*size.Y)
	for _, box := range boxes {
		box = box.Intersect(image.Rectangle{Max: size})
		for i := range box.Dx() * box.Dy() {
			inHole[(box.Min.Y+i/box.Dx())*size.X+box.Min.X+i%box.Dx()] = true
		}
	}
	return inHole
}

func TestTilesCoverEveryHoleOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 200 {
		rules, size := randomCase(random)
		boxes := make([]image.Rectangle, 1+random.IntN(5))
		for i := range boxes {
			longest := 1 << random.IntN(9)
			boxes[i] = image.Rect(0, 0, 1+random.IntN(longest),
				1+random.IntN(longest)).Add(image.Pt(random.IntN(size.X), random.IntN(size.Y)))
		}
		inHole := holes(size, boxes...)
		regions, err := rules.Around(size, inHole)
		require.NoError(t, err)
		requireCovered(t, rules, size, regions, func(i int) bool { return inHole[i] })
	}
}

func TestWorkFollowsTheHolesAndThePixels(t *testing.T) {
	rules, size := tiling.Rules{Largest: image.Pt(512, 512), Unit: 16, Margin: 16}, image.Pt(4000, 3000)
	regions, err := rules.Around(size, holes(size, image.Rect(100, 100, 148, 148), image.Rect(3990, 2000, 4000, 2010)))
	require.NoError(t, err)
	assert.Equal(t, 2*128*128, tiling.Pixels(regions))

	whole, err := rules.Whole(size)
	require.NoError(t, err)
	assert.Less(t, tiling.Pixels([]tiling.Region{whole}), 4000*3000*5/4)

	rules.Reach = 200
	_, err = rules.Whole(size)
	assert.ErrorContains(t, err, "too small")
}
