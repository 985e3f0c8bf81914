// Package toolchain calls the go command to build for the browser.
package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// WasmExec returns the path of the loader that matches the toolchain's WebAssembly.
func WasmExec(ctx context.Context) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOROOT: %w", err)
	}
	return filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"), nil
}

// inlined are the packages whose functions are called once a pixel. Inlining the others would add 200 kB to the
// download, after brotli.
var inlined = []string{
	"compress/flate", "encoding/binary", "image", "image/color", "math", "math/bits",
	"github.com/fmps/fmps/internal/raster", "github.com/fmps/fmps/internal/exemplar",
	"github.com/fmps/fmps/internal/diagnose",
}

// BuildWasm compiles a main package to a file.
func BuildWasm(ctx context.Context, pkg, output string) error {
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=all=-l"}
	for _, path := range inlined {
		args = append(args, "-gcflags="+path+"=")
	}
	build := exec.CommandContext(ctx, "go", append(args, "-o", output, pkg)...)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if messages, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, messages)
	}
	module, err := os.ReadFile(output)
	if err == nil {
		module, err = mergeData(module)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(output, module, 0o644)
}
