package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/gpu"
)

// The fixtures come from tools/make_fixtures.py, and their expected numbers from PyTorch.
func TestEachFamilyMatchesPyTorch(t *testing.T) {
	device, err := gpu.Shared(t.Context())
	require.NoError(t, err)
	folders, err := filepath.Glob("../../testdata/families/*")
	require.NoError(t, err)
	require.Len(t, folders, 28)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			// One exporter's file runs under each schedule.
			target := device.Target
			target.Software, target.StorageBuffers = strings.Contains(folder, "torchscript"), 8
			report, err := Folder(t.Context(), device, target, os.DirFS(folder))
			require.NoError(t, err)
			assert.True(t, report.HasGradient)
		})
	}
}
