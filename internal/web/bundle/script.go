package bundle

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// Script bundles and minifies TypeScript, and returns the files without their folders.
func Script(options api.BuildOptions) (Files, error) {
	options.Bundle, options.Target, options.Outdir, options.EntryNames = true, api.ES2022, "out", "[name]"
	options.MinifyWhitespace, options.MinifyIdentifiers, options.MinifySyntax = true, true, true
	options.Plugins = []api.Plugin{stylesAsText}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, errors.New(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	files := Files{}
	for _, file := range result.OutputFiles {
		files[filepath.Base(file.Path)] = file.Contents
	}
	return files, nil
}

func (b *Builder) script(options api.BuildOptions, entries ...string) (Files, error) {
	for _, entry := range entries {
		options.EntryPoints = append(options.EntryPoints, filepath.Join(b.site, "src", entry))
	}
	if options.Define == nil {
		options.Define = b.defines
	}
	return Script(options)
}

// stylesAsText lets a script import a style sheet as a minified string, for a shadow root.
var stylesAsText = api.Plugin{Name: "styles as text", Setup: func(build api.PluginBuild) {
	build.OnLoad(api.OnLoadOptions{Filter: `\.css$`}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		source, err := os.ReadFile(args.Path)
		minified := api.Transform(string(source),
			api.TransformOptions{Loader: api.LoaderCSS, MinifyWhitespace: true, MinifySyntax: true})
		return api.OnLoadResult{Contents: new(string(minified.Code)), Loader: api.LoaderText, Errors: minified.Errors}, err
	})
}}
