//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// nextMessage skips what the GPU's driver prints.
func nextMessage(lines *bufio.Scanner) string {
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "fmps: ") {
			return lines.Text()
		}
	}
	return ""
}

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
		require.Contains(t, nextMessage(lines), "method dps is ignored", "this comes as the run starts")
		require.NoError(t, process.Process.Signal(signal))
		assert.Equal(t, "fmps: interrupted", nextMessage(lines))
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
