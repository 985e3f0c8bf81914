//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The run would take hours. TestCancellingStopsAtOnce, of package fmps, counts the steps after a cancellation.
func TestASignalEndsTheRunAndLeavesOldFilesWhole(t *testing.T) {
	program := built(t)
	workspace(t)
	before := filesIn(t, ".")
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		process := exec.CommandContext(t.Context(), program, "generate", "--method=dps", "--steps=10000", "-o", "in.png")
		log, err := process.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, process.Start())
		lines := bufio.NewScanner(log)
		require.True(t, lines.Scan(), "a notice about the method comes as the run starts")
		require.NoError(t, process.Process.Signal(signal))
		require.True(t, lines.Scan())
		assert.Equal(t, "fmps: interrupted", lines.Text())
		require.EqualError(t, process.Wait(), "exit status 130")
		assert.Equal(t, before, filesIn(t, "."))
		assert.Equal(t, ramp(16), pixels(t, "in.png"))
	}
}

// A file that is never written in place cannot be left half written, whenever the process ends.
func TestAResultTakesAnOldFilesPlaceInOneMove(t *testing.T) {
	workspace(t)
	require.NoError(t, os.Link("in.png", "out.png"))
	succeed(t, "generate --model tiny -o out.png")
	assert.NotEqual(t, ramp(16), pixels(t, "out.png"))
	assert.Equal(t, ramp(16), pixels(t, "in.png"))
}
