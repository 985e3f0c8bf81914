package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/testkit/scenario"
	"github.com/fmps/fmps/pkg/imagefile"
)

// client saves a job's files, and runs the command on them.
func client(command func(t *testing.T, args []string) error) scenario.Client {
	return func(t *testing.T, job scenario.Job) (scenario.Result, error) {
		t.Chdir(t.TempDir())
		require.NoError(t, os.CopyFS("model", job.Model))
		args := []string{job.Task, "--model", "model", "-o", "out.png"}
		for flag, file := range map[string]scenario.File{"": job.Picture, "--mask=": job.Mask} {
			if name := fmt.Sprint(len(flag), file.Name); file.Name != "" {
				require.NoError(t, os.WriteFile(name, file.Data, 0o644))
				args = append(args, flag+name)
			}
		}
		for name, value := range job.Options {
			args = append(args, fmt.Sprintf("--%s=%v", name, value))
		}
		if err := command(t, args); err != nil {
			assert.NoFileExists(t, "out.png")
			return scenario.Result{}, err
		}
		picture, err := imagefile.Read("out.png")
		require.NoError(t, err)
		var shown bytes.Buffer
		require.NoError(t, png.Encode(&shown, picture.SRGB()))
		return scenario.Result{Saved: []byte(contentsOf(t, "out.png")), Shown: shown.Bytes()}, nil
	}
}

func TestScenarios(t *testing.T) {
	scenario.Run(t, client(func(t *testing.T, args []string) error {
		return run(t.Context(), args, console{io.Discard, io.Discard})
	}))
}

// built returns the real command. The test's own program may have the race detector, which no cap has room for.
func built(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "fmps")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, ".").CombinedOutput()
	require.NoError(t, err, string(out))
	return program
}

func TestRefusalsFitInAGigabyte(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux caps the memory that a process maps")
	}
	program := built(t)
	client(func(t *testing.T, args []string) error {
		process := exec.CommandContext(t.Context(), "sh",
			append([]string{"-c", `ulimit -d 1000000 && exec "$0" "$@"`, program}, args...)...)
		out, err := process.CombinedOutput()
		require.EqualError(t, err, "exit status 1", "%.500s", out)
		t.Logf("refused in %v of the CPU", process.ProcessState.UserTime()+process.ProcessState.SystemTime())
		return errors.New(string(bytes.TrimSpace(out)))
	}).Refusals(t)
}
