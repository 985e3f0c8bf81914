package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ox "github.com/fmps/fmps/internal/testkit/onnxtest"
	"github.com/fmps/fmps/pkg/fmps"
)

// learnerWorkspace is a workspace that also has a model with weights to train.
func learnerWorkspace(t *testing.T) {
	t.Helper()
	learner, err := filepath.Abs("../../internal/train/testdata/learner")
	require.NoError(t, err)
	workspace(t)
	require.NoError(t, os.CopyFS("learner", os.DirFS(learner)))
	require.NoError(t, os.Mkdir("set", 0o755))
}

func contentsOf(t *testing.T, name string) string {
	t.Helper()
	contents, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(contents)
}

func TestTrainGoesOnAndOverwritesNothing(t *testing.T) {
	learnerWorkspace(t)
	_, err := command(t, "train set --from learner -o a/nested")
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
	for _, flags := range [][]string{
		{"-o", "a", "--steps", "4"}, {"-o", "a", "--steps", "9"}, {"-o", "b", "--steps", "9"},
	} {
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

func TestResumingKeepsEdits(t *testing.T) {
	learnerWorkspace(t)
	const train = "train set --from learner -o out --steps "
	rewrite := func(name, contents string) { require.NoError(t, os.WriteFile(name, []byte(contents), 0o644)) }
	rewrite("learner/guide.onnx", string(ox.GuidedFolder()["mean.onnx"].Data))
	rewrite("learner/model.json", strings.Replace(contentsOf(t, "learner/model.json"), "{",
		`{"guides": {"style": {"network": "guide.onnx"}},`, 1))
	succeed(t, "generate --model learner -o set/good.npy")
	succeed(t, train+"2")

	weights := contentsOf(t, "out/model.onnx.data")
	edited := strings.Replace(contentsOf(t, "out/model.json"), "{", `{"credit": "Mine",`, 1)
	rewrite("out/model.json", edited)
	rewrite("out/guide.onnx", "another guide")
	succeed(t, train+"4")
	assert.Equal(t, edited, contentsOf(t, "out/model.json"))
	assert.Equal(t, "another guide", contentsOf(t, "out/guide.onnx"))
	assert.NotEqual(t, weights, contentsOf(t, "out/model.onnx.data"))

	weights = contentsOf(t, "out/model.onnx.data")
	for want, config := range map[string]string{
		`unknown key "cerdit"`:             strings.Replace(edited, "credit", "cerdit", 1),
		`but training writes "model.onnx"`: strings.Replace(edited, "model.onnx", "other.onnx", 1),
	} {
		rewrite("out/model.json", config)
		_, err := command(t, train+"6")
		require.ErrorContains(t, err, want)
		assert.Equal(t, weights, contentsOf(t, "out/model.onnx.data"), "it is refused before any work")
	}

	require.NoError(t, os.Remove("out/model.json"))
	succeed(t, train+"6")
	assert.NotContains(t, contentsOf(t, "out/model.json"), "Mine")
}

func TestOneTrainingAtATimeWritesToAFolder(t *testing.T) {
	program := built(t)
	learnerWorkspace(t)
	succeed(t, "generate --model learner -o set/good.npy")
	require.NoError(t, os.WriteFile("set/broken.png", nil, 0o644))
	const train = "train set --from learner -o out --steps "

	first := exec.CommandContext(t.Context(), program, strings.Fields(train+"1000000000")...)
	log, err := first.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, first.Start())
	for lines := bufio.NewScanner(log); !strings.Contains(lines.Text(), "broken.png is left out"); {
		require.True(t, lines.Scan(), "the first training must start")
	}
	for range 2 { // A refusal must leave the lock as it was.
		_, err = command(t, train+"2")
		require.ErrorContains(t, err, "another training is writing to out")
	}

	require.NoError(t, first.Process.Kill())
	require.Error(t, first.Wait())
	require.FileExists(t, filepath.Join("out", lockFile))
	require.NoError(t, os.Remove("set/broken.png"))
	assert.Contains(t, succeed(t, train+"2"), "Wrote out")
	assert.NoFileExists(t, filepath.Join("out", lockFile))
}

// testdata/format1 is a training of two steps, which never changes. Its JPEG is now decoded to other pixels.
func TestATrainingOfFormat1GoesOn(t *testing.T) {
	stored, err := filepath.Abs("testdata/format1")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", os.DirFS(stored)))
	before := contentsOf(t, "trained/.checkpoint")
	weights := contentsOf(t, "trained/model.onnx.data")
	var log bytes.Buffer
	require.NoError(t, run(t.Context(), strings.Fields("train pictures --from model --steps 2 -o trained"),
		console{&log, &log}))
	assert.Regexp(t, `older format.*\nGoing on from step 2`, log.String())
	assert.Equal(t, weights, contentsOf(t, "trained/model.onnx.data"))
	assert.True(t, strings.HasSuffix(contentsOf(t, "trained/.checkpoint"), before[32:]),
		"the steps and every state are kept")
	assert.Equal(t, before, contentsOf(t, "trained/.checkpoint-format1"))

	assert.Contains(t, succeed(t, "train pictures --from model --steps 4 -o trained"), "at step 4")
	_, err = command(t, "train pictures --from model --steps 6 --seed 1 -o trained")
	assert.ErrorIs(t, err, fmps.ErrOtherRun)
}
