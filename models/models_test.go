package models_test

import (
	"embed"
	"encoding/binary"
	"io/fs"
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fmps/fmps/internal/check"
	"github.com/fmps/fmps/internal/compile"
	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/models"
)

//go:embed */test_data_set_*
var cases embed.FS

// caseOf returns a bundled model with its test case, as files that a test may change.
func caseOf(t *testing.T, name string) fstest.MapFS {
	t.Helper()
	folder := fstest.MapFS{}
	for _, files := range []fs.FS{models.Files, cases} {
		require.NoError(t, fs.WalkDir(files, name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(files, path)
			folder[path[len(name)+1:]] = &fstest.MapFile{Data: data}
			return err
		}))
	}
	return folder
}

func TestBundledModelsMatchPyTorch(t *testing.T) {
	gpu, err := device.Shared(t.Context(), device.GPU)
	require.NoError(t, err)
	cpu, err := device.Shared(t.Context(), device.CPU)
	require.NoError(t, err)
	require.Contains(t, models.Names(), models.Faces)
	for _, name := range models.Names() {
		matches := func(on *device.Device, target compile.Target) {
			report, err := check.Folder(t.Context(), on, target, caseOf(t, name))
			require.NoError(t, err, "%s on %s", name, on.Adapter)
			assert.True(t, report.HasGradient)
			assert.Less(t, max(report.Value, report.Gradient), 2e-5, "%s on %s", name, on.Adapter)
		}
		matches(cpu, cpu.Target)
		for _, software := range []bool{true, false} {
			target := gpu.Target
			target.Software, target.SwiftShader, target.StorageBuffers = software, software && target.SwiftShader, 8
			matches(gpu, target)
		}
	}
}

func TestAChangedNumberFailsTheCheck(t *testing.T) {
	device, err := device.Shared(t.Context(), device.CPU)
	require.NoError(t, err)
	for file, want := range map[string]string{
		"output_0.pb": "output 0: element 9215", "gradient_0.pb": "the gradient: element 9215",
	} {
		folder := caseOf(t, models.Photo)
		data := folder["test_data_set_0/"+file].Data
		last := data[len(data)-4:]
		binary.LittleEndian.PutUint32(last, math.Float32bits(math.Float32frombits(binary.LittleEndian.Uint32(last))+0.05))
		_, err := check.Folder(t.Context(), device, device.Target, folder)
		assert.ErrorContains(t, err, want)
	}
}
