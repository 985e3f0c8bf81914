// Package bundle builds the site from its sources, with nothing but the Go toolchain.
package bundle

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/minify/v2"
	"github.com/tdewolff/minify/v2/css"
	"github.com/tdewolff/minify/v2/html"

	"github.com/fmps/fmps/internal/toolchain"
	"github.com/fmps/fmps/models"
)

// Site writes the site, without its models, to a folder. root is the top of the repository.
func Site(ctx context.Context, root, out string) error {
	sources := filepath.Join(root, "site", "src")
	loader, err := toolchain.WasmExec(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		Script(api.BuildOptions{
			EntryPoints: []string{filepath.Join(sources, "fmps.ts"), filepath.Join(sources, "page.ts")},
			Outdir:      out,
			Format:      api.FormatESModule,
			External:    []string{"./fmps.js"},
			Define:      map[string]string{"FACES_MODEL": strconv.Quote(models.Faces), "PHOTO_MODEL": strconv.Quote(models.Photo)},
		}),
		Script(api.BuildOptions{
			EntryPoints: []string{filepath.Join(sources, "fmps-worker.ts")},
			Outdir:      out,
			Format:      api.FormatIIFE, // A module worker cannot start from file://.
			Inject:      []string{loader},
		}),
		copyAssets(sources, out),
		toolchain.BuildWasm(ctx, "github.com/fmps/fmps/wasm", filepath.Join(out, "fmps.wasm")),
	)
}

// Script bundles, minifies and writes TypeScript.
func Script(options api.BuildOptions) error {
	options.Bundle, options.Write, options.Target = true, true, api.ES2022
	options.MinifyWhitespace, options.MinifyIdentifiers, options.MinifySyntax = true, true, true
	if failures := api.Build(options).Errors; len(failures) > 0 {
		return errors.New(strings.Join(api.FormatMessages(failures, api.FormatMessagesOptions{}), ""))
	}
	return nil
}

func copyAssets(sources, out string) error {
	minifier := minify.New()
	minifier.AddFunc("text/html", html.Minify)
	minifier.AddFunc("text/css", css.Minify)
	for name, mediaType := range map[string]string{"index.html": "text/html", "page.css": "text/css", "example.png": ""} {
		data, err := os.ReadFile(filepath.Join(sources, name))
		if err == nil && mediaType != "" {
			data, err = minifier.Bytes(mediaType, data)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
