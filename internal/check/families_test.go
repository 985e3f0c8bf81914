package check

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/device"
)

// The fixtures come from tools/make_fixtures.py, and their expected numbers from PyTorch.
//
//go:embed testdata/families
var fixtures embed.FS

func TestEachFamilyMatchesPyTorch(t *testing.T) {
	gpu, err := device.Shared(t.Context(), device.GPU)
	require.NoError(t, err)
	cpu, err := device.Shared(t.Context(), device.CPU)
	require.NoError(t, err)
	folders, err := fs.Glob(fixtures, "testdata/families/*")
	require.NoError(t, err)
	require.Len(t, folders, 28)
	for _, folder := range folders {
		t.Run(path.Base(folder), func(t *testing.T) {
			// One exporter's file runs under each WGSL schedule.
			target := gpu.Target
			target.Software, target.StorageBuffers = strings.Contains(folder, "torchscript"), 8
			target.SwiftShader = target.SwiftShader && target.Software
			files, err := fs.Sub(fixtures, folder)
			require.NoError(t, err)
			for on, target := range map[*device.Device]compile.Target{gpu: target, cpu: cpu.Target} {
				report, err := Folder(t.Context(), on, target, files)
				require.NoError(t, err, on.Adapter)
				assert.True(t, report.HasGradient)
			}
		})
	}
}
