// Command build compiles the wasm and bundles the site into site/built, which cmd/serve embeds.
// Run it from the top of the repository.
package main

import (
	"context"
	"log"
	"path/filepath"

	"github.com/fmps/fmps/internal/bundle"
)

func main() {
	log.SetFlags(0)
	if err := bundle.Site(context.Background(), ".", filepath.Join("site", "built")); err != nil {
		log.Fatal("build: ", err)
	}
}
