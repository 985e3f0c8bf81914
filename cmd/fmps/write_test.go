package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReadOnlyOutputIsRefusedBeforeTheRun(t *testing.T) {
	workspace(t)
	require.NoError(t, os.WriteFile("kept.png", []byte("kept"), 0o444))
	_, err := command(t, "generate --model tiny --steps 0 -o kept.png") // The run would name the steps.
	require.EqualError(t, err, "cannot write kept.png: it is read-only")
	assert.Equal(t, "kept", contentsOf(t, "kept.png"))
}

func TestAnOutputMayHaveTheLongestName(t *testing.T) {
	workspace(t)
	name := strings.Repeat("a", 251) + ".png"
	assert.Equal(t, name+"\n", succeed(t, "generate --model tiny -o "+name))
	_, err := command(t, "generate --model tiny --steps 0 -o a"+name)
	assert.ErrorContains(t, err, "cannot write")
}

func TestAnOutputIsStagedBesideItsPlace(t *testing.T) {
	workspace(t)
	shared, past := t.TempDir(), time.Unix(1e9, 0)
	require.NoError(t, os.Chtimes(shared, past, past))
	t.Setenv("TMPDIR", shared)
	require.NoError(t, os.Mkdir("private", 0o700))
	require.NoError(t, os.WriteFile("private/out.png", nil, 0o600))
	succeed(t, "generate --model tiny -o private/out.png")

	info, err := os.Stat(shared)
	require.NoError(t, err)
	assert.True(t, info.ModTime().Equal(past), "nothing may pass through the temporary folder")
	info, err = os.Stat("private/out.png")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
	assert.Equal(t, []string{"out.png"}, filesIn(t, "private"))
}
