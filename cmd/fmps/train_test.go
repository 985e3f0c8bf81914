package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/pkg/fmps"
)

func TestTrainGoesOnAndOverwritesNothing(t *testing.T) {
	learner, err := filepath.Abs("../../pkg/fmps/testdata/learner")
	require.NoError(t, err)
	workspace(t)
	require.NoError(t, os.CopyFS("learner", os.DirFS(learner)))
	require.NoError(t, os.Mkdir("set", 0o755))
	_, err = command(t, "train set --from learner -o a")
	require.ErrorContains(t, err, "there are no pictures in set")
	require.NoError(t, os.WriteFile("set/broken.png", nil, 0o644))
	train := func(flags ...string) (log string, err error) {
		var out, notices bytes.Buffer
		err = run(t.Context(), append([]string{"train", "set", "--from", "learner"}, flags...), console{&out, &notices})
		return notices.String() + out.String(), err
	}
	_, err = train("-o", "a")
	require.ErrorContains(t, err, "none of the pictures")
	require.NoDirExists(t, "a")

	succeed(t, "generate --model learner -o set/good.npy")
	for _, flags := range [][]string{{"-o", "a", "--steps", "4"}, {"-o", "a", "--steps", "9"}, {"-o", "b", "--steps", "9"}} {
		log, err := train(flags...)
		require.NoError(t, err)
		assert.Regexp(t, `(?s)broken.png is left out.*\tloss \d`, log)
	}
	for _, name := range []string{"model.onnx.data", "samples.png"} {
		resumed, err := os.ReadFile("a/" + name)
		require.NoError(t, err)
		unbroken, err := os.ReadFile("b/" + name)
		require.NoError(t, err)
		assert.Equal(t, unbroken, resumed)
	}
	_, err = train("-o", "a", "--batch", "2")
	require.ErrorContains(t, err, "another batch")
	succeed(t, "generate --model learner --seed 1 -o set/good.npy")
	_, err = train("-o", "a")
	require.ErrorContains(t, err, "other examples")
	require.NoError(t, writeArray("set/good.npy", fmps.NewArray(slices.Repeat([]float32{255}, 128), 2, 8, 8)))
	_, err = train("-o", "c")
	require.ErrorContains(t, err, "in the model's range")
	require.NoDirExists(t, "c")
	_, err = train("-o", "learner")
	assert.ErrorContains(t, err, "learner is not empty")
}
