// Command build bundles the site into site/built, which cmd/serve embeds; or with -library, the npm
// package's scripts into lib. Run it from the top of the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/fmps/fmps/internal/web/bundle"
	"github.com/fmps/fmps/internal/web/server"
)

func main() {
	library := flag.Bool("library", false, "build only fmps.js and what it loads, into lib")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*library); err != nil {
		log.Fatal("build: ", err)
	}
}

func run(library bool) error {
	builder, err := bundle.New(context.Background(), ".")
	if err != nil {
		return err
	}
	folder, build := filepath.Join("site", "built"), builder.Site
	if library {
		folder, build = "lib", builder.Library
	}
	files, err := build()
	if err == nil && !library {
		err = files.Compress(os.DirFS(folder))
		files[server.Placeholder] = nil
	}
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(folder), files.Write(folder))
}
