package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fmps/fmps/internal/check"
	"github.com/fmps/fmps/internal/device"
	"github.com/fmps/fmps/internal/format/onnx"
	"github.com/fmps/fmps/pkg/fmps"
)

type checkCommand struct {
	Folders []string `arg:"" name:"dir" help:"Folders with model.onnx and test_data_set_N/, as in ONNX's own tests."`
}

func (cmd checkCommand) Run(ctx context.Context, c console, on fmps.Device) error {
	device, err := device.Shared(ctx, device.Kind(on))
	if err != nil {
		return err
	}
	bad := 0
	for _, folder := range cmd.Folders {
		report, err := check.Folder(ctx, device, device.Target, modelFolder(folder))
		if _, absent := os.Stat(filepath.Join(folder, "model.json")); err == nil && absent == nil {
			err = checkLoads(ctx, modelFolder(folder))
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, onnx.ErrUnsupported):
			c.printf("unsupported %s: %s\n", folder, printable(err.Error()))
			bad++
		case err != nil:
			c.printf("FAIL %s: %s\n", folder, printable(err.Error()))
			bad++
		case report.HasGradient:
			c.printf("ok %s (value within %.0e, gradient within %.0e)\n", folder, report.Value, report.Gradient)
		default:
			c.printf("ok %s (value within %.0e)\n", folder, report.Value)
		}
	}
	if bad > 0 {
		return fmt.Errorf("%d of %d did not pass on %s", bad, len(cmd.Folders), device.Adapter)
	}
	return nil
}

// checkLoads also opens what a model loads only on first use.
func checkLoads(ctx context.Context, folder fs.FS) error {
	model, err := fmps.Load(folder)
	if err != nil {
		return err
	}
	defer model.Close()
	_, err = model.Files(ctx)
	return err
}
