package fmps

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/internal/testkit/pictures"
	"github.com/fmps/fmps/pkg/graph"
)

func sampleValues(t *testing.T, m *Model, options Options) [][]float32 {
	t.Helper()
	samples, err := m.Sample(t.Context(), options)
	require.NoError(t, err)
	var values [][]float32
	for _, s := range samples {
		values = append(values, s.Raw().Values)
	}
	return values
}

func TestASampleDependsOnlyOnItsSeedAndPlace(t *testing.T) {
	options := Options{
		Conditions: []Condition{Inpaint(pictures.Random(16, 1), pictures.CentreHole(16))}, Seed: 1 << 60, Count: new(3),
		Steps: new(4),
	}
	batched := sampleValues(t, tiny(t), options)
	assert.Equal(t, batched, sampleValues(t, tiny(t), options))
	assert.NotEqual(t, batched[0], batched[1])

	for i, inTurn := range sampleValues(t, load(t, ox.Folder(1)), options) {
		assert.InDeltaSlice(t, batched[i], inTurn, 1e-4)
	}
	options.Count = new(343) // two batches, the last with a place to spare
	many := sampleValues(t, tiny(t), options)
	require.Len(t, many, 343)
	assert.InDeltaSlice(t, batched[2], many[2], 1e-4)
	assert.NotEqual(t, many[0], many[172])

	options.Seed++
	assert.NotEqual(t, many[0], sampleValues(t, tiny(t), options)[0])
}

func TestProgressReportsEveryStep(t *testing.T) {
	var reports []Progress
	samples, err := load(t, ox.Folder(1)).Sample(t.Context(), Options{
		Steps: new(3), Count: new(2), Previews: true, OnStep: func(p Progress) { reports = append(reports, p) },
	})
	require.NoError(t, err)
	require.Len(t, reports, 6)
	for i, p := range reports {
		assert.Equal(t, []int{i + 1, 6, i / 3, 1}, []int{p.Step, p.Steps, p.First, len(p.Previews)})
	}
	assert.InDeltaSlice(t, make([]float32, 3*16*16), reports[0].Previews[0].Raw().Values, 1e-6,
		"from pure noise, the best guess is the mean")
	assert.Equal(t, samples[1].Raw(), reports[5].Previews[0].Raw())
}

func TestCancellingStopsAtOnce(t *testing.T) {
	m, steps := tiny(t), 0
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := m.Sample(ctx, Options{Steps: new(MaxSteps), OnStep: func(p Progress) {
		steps = p.Step
		if steps == 3 {
			assert.Len(t, sampleValues(t, m, Options{Steps: new(1)}), 1, "a run inside a progress handler")
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 3, steps)
}

func TestConcurrentRunsDoNotMix(t *testing.T) {
	m := tiny(t)
	results := make([][]Sample, 4)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			var err error
			results[i], err = m.Sample(t.Context(), Options{Seed: uint64(i)})
			assert.NoError(t, err)
		})
	}
	group.Wait()
	for i, samples := range results {
		assert.Equal(t, sampleValues(t, m, Options{Seed: uint64(i)})[0], samples[0].Raw().Values)
	}
}

func TestExtremeSettingsGiveFiniteSamples(t *testing.T) {
	m, picture := tiny(t), pictures.Random(16, 1)
	full := &image.Gray{Pix: slices.Repeat([]uint8{255}, 256), Stride: 16, Rect: picture.Rect}
	hole := []Condition{Inpaint(picture, pictures.CentreHole(16))}
	underflow := func(x graph.Value) graph.Value { return x.Scale(1e-30).Scale(1e-30) }
	for _, method := range slices.DeleteFunc(Methods(), func(name string) bool { return name == "euler" }) {
		unguided := sampleValues(t, m, Options{
			Method: method, Conditions: []Condition{hole[0].Weighted(0)}, Strength: new(0.0), Start: new(1.0), Texture: new(0.0),
		})
		for name, condition := range map[string]Condition{
			"a full mask":     Inpaint(picture, full),
			"a zero residual": Measured(underflow, zeros(3, picture.Rect.Size())),
			"no weight":       hole[0].Weighted(0),
		} {
			got := sampleValues(t, m,
				Options{Method: method, Conditions: []Condition{condition}, Start: new(1.0), Texture: new(0.0)})
			assert.InDeltaSlice(t, unguided[0], got[0], 1e-5, "%s with %s", name, method)
		}
		assert.Len(t, sampleValues(t, m, Options{Method: method, Conditions: hole, Steps: new(1)}), 1)
	}
	assert.Len(t, sampleValues(t, m, Options{Conditions: hole, Strength: new(MaxStrength)}), 1)
}

func TestMoreStepsDoNotWeakenTheDefault(t *testing.T) {
	for want, options := range map[float64]Options{
		15: {Steps: new(100)}, 3: {Steps: new(5)}, 2: {Steps: new(100), Strength: new(2.0)},
	} {
		options.Conditions = []Condition{Colorize(pictures.Random(16, 1))}
		samples, err := tiny(t).Sample(t.Context(), options)
		require.NoError(t, err)
		assert.InDelta(t, want, *samples[0].Effort.Strength, 1e-9)
	}
}

func TestASettingThatChangesNothingIsNoticed(t *testing.T) {
	grey := []Condition{Colorize(pictures.Random(16, 1))}
	for want, options := range map[string]Options{
		"^$":                                 {Conditions: grey, Strength: new(1.0), Texture: new(0.5)},
		"^with no condition .* dps is":       {Method: "dps"},
		"^method flower has no strength":     {Conditions: grey, Method: "flower", Strength: new(1.0)},
		"^method mpgd draws no fresh noise,": {Conditions: grey, Method: "mpgd", Texture: new(1.0)},
	} {
		notices := ""
		options.Steps, options.OnNotice = new(1), func(notice string) { notices += notice }
		sampleValues(t, tiny(t), options)
		assert.Regexp(t, want, notices)
	}
}

func TestNumbersThatAreNotFiniteNameTheirStep(t *testing.T) {
	m := modelOf(t, []int{1, 4, 4}, func(x, t graph.Value) graph.Value { return x.Mul(t.Shift(-0.6).Sqrt()) })
	for _, m.loaded.Config.Clamp = range []bool{false, true} {
		for _, conditions := range [][]Condition{nil, {Distance(graph.Value.Norm)}} {
			samples, err := m.Sample(t.Context(), Options{Steps: new(4), Conditions: conditions})
			require.ErrorContains(t, err, "step 3 of 4")
			assert.Empty(t, samples)
		}
	}
}

func TestBadOptionsAndConditionsNameTheirFault(t *testing.T) {
	picture, small := pictures.Random(16, 1), pictures.Random(8, 1)
	with := func(c Condition) Options { return Options{Conditions: []Condition{c}} }
	for want, options := range map[string]Options{
		`unknown method "dsp"; choose from dps, euler`:           {Method: "dsp"},
		"steps must be from 1 to 10000, but is 0":                {Steps: new(0)},
		"strength must be from 0":                                {Strength: new(math.NaN())},
		"count must be from 1":                                   {Count: new(-1)},
		"noise must be from 0 to 1, but is 25":                   {Noise: new(25.0)},
		"the mask is 8x8 but the picture is 16x16":               with(Inpaint(picture, pictures.CentreHole(8))),
		"the mask marks no hole":                                 with(Inpaint(picture, image.NewGray(picture.Rect))),
		"the mask is missing":                                    with(Inpaint(picture, nil)),
		"the picture is missing":                                 with(Colorize(nil)),
		"the measurement is 8x8, but the operator returns 16x16": with(Measured(Unchanged, small)),
		"a result of 16x16, and another for 32x32": {Conditions: []Condition{
			Denoise(picture), Upscale(small, 4),
		}},
		"factor must be from 1 to 16, but is 0":     with(Upscale(small, 0)),
		"12000x12000 in 3 channels, over the limit": with(Upscale(image.Rect(0, 0, 3000, 3000), 4)),
		"150 megapixels in all": {Conditions: []Condition{Denoise(image.Rect(0, 0, 3000,
			3000))}, Count: new(30)},
		"the number of conditions must be from 0 to 32": {Conditions: slices.Repeat([]Condition{Denoise(picture)},
			33)},
		"the mask is 70000x1, over the limit": with(Inpaint(picture, image.Rect(0, 0, 70000, 1))),
		"start must be from 0 to 1":           {Start: new(1.5)},
		"texture must be from 0 to 1":         {Texture: new(-1.0)},
		"shift must be from 0.01 to 100":      {Shift: new(0.0)},
		"needs a picture to start from":       {Start: new(0.5)},
		"would ignore the conditions": {
			Method: "euler", Conditions: []Condition{Colorize(picture)},
		},
		"takes no prompt": {Prompt: "a cat"},
		"every condition to be a linear measurement": {
			Method: "flower", Conditions: []Condition{Distance(graph.Value.Norm)},
		},
		"operator is not linear": {
			Method: "flower", Conditions: []Condition{Measured(graph.Value.Abs, picture)},
		},
		"sigma must be from": with(Deblur(picture, Blur{Sigma: new(-1.0)})),
		"the kernel is all black": with(Deblur(picture,
			Blur{Kernel: image.NewGray(small.Rect)})),
		"the kernel is 202x202": with(Deblur(picture,
			Blur{Kernel: pictures.Random(202, 1)})),
		"weight must be from 0": with(Denoise(picture).Weighted(-1)),
		"a condition is empty":  with(Condition{}),
		"wholly transparent":    with(Inpaint(picture, image.NewNRGBA(picture.Rect))),
		"either could be the hole": with(Inpaint(picture,
			&image.Alpha{Pix: slices.Repeat([]uint8{0, 255}, 128), Stride: 16, Rect: picture.Rect})),
		"the picture is missing or empty": with(Denoise((*image.NRGBA)(nil))),
		"the distance is missing":         with(Distance(nil)),
		"which nothing feeds": with(Distance(func(x graph.Value) graph.Value {
			return x.Sub(graph.Input("x", 16)).Norm()
		})),
		"has no gradient": with(Distance(func(x graph.Value) graph.Value {
			return x.Floor().Norm()
		})),
		"primitive of 1 arguments": with(Distance(func(x graph.Value) graph.Value {
			return graph.Apply(graph.OpAdd, x)
		})),
		"takes no label":      {Label: "cat"},
		"one number for each": with(Distance(graph.Value.Abs)),
		"do not broadcast": with(Distance(func(x graph.Value) graph.Value {
			return x.Add(graph.Iota(5))
		})),
		"has shape [3 16 16] but 1 numbers": with(Denoise(&Array{
			Shape: [3]int{3, 16, 16}, Values: []float32{0},
		})),
		"numbers that are not finite": with(Upscale(&Array{
			Shape: [3]int{3, 1, 1}, Values: []float32{0, 0, float32(math.Inf(1))},
		}, 16)),
	} {
		_, err := tiny(t).Sample(t.Context(), options)
		assert.ErrorContains(t, err, want)
	}
}

func TestARunSeesAnArrayAsItIsThen(t *testing.T) {
	y, picture := zeros(3, image.Pt(16, 16)), zeros(3, image.Pt(16, 16))
	measured := Measured(Unchanged, y)
	y.Values = slices.Repeat([]float32{0.25}, 768)
	got, err := tiny(t).Distance(t.Context(), measured, picture)
	require.NoError(t, err)
	assert.InDelta(t, 0.25*math.Sqrt(768), got, 1e-4)
}

func TestValidateRefusesWhatNoPictureCouldMend(t *testing.T) {
	m := load(t, ox.GuidedFolder())
	for want, options := range map[string]Options{
		"a linear measurement": {Method: "flower", Conditions: []Condition{Denoise(nil), Distance(graph.Value.Norm)}},
		`no guide for "solve"`: {Conditions: []Condition{Match("solve", pictures.Random(16, 1))}},
		"factor must be from":  {Conditions: []Condition{Upscale(nil, 0)}},
	} {
		assert.ErrorContains(t, m.Validate(t.Context(), options), want)
	}
	assert.NoError(t, m.Validate(t.Context(), Options{Method: "flower", Conditions: []Condition{Denoise(nil)}}))
}
