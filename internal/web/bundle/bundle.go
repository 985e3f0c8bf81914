// Package bundle builds the site and the library from their sources, with nothing but the Go toolchain.
package bundle

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/minify/v2"
	"github.com/tdewolff/minify/v2/css"
	"github.com/tdewolff/minify/v2/html"

	"github.com/fmps/fmps/internal/web/server"
	"github.com/fmps/fmps/internal/web/toolchain"
)

// Files are the contents of a build, by name. All but the entry points have a hash in their names,
// so a script of one build can never meet the wasm of another.
type Files map[string][]byte

// A Builder has built the engine, which the site and the library share.
type Builder struct {
	site    string // the folder of the sources
	engine  Files
	defines map[string]string
}

// New compiles the wasm and the worker. root is the top of the repository.
func New(ctx context.Context, root string) (*Builder, error) {
	scratch, err := os.MkdirTemp("", "bundle")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	loader, err := toolchain.WasmExec(ctx)
	err = errors.Join(err, toolchain.BuildWasm(ctx, "github.com/fmps/fmps/wasm", filepath.Join(scratch, "wasm")))
	if err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(filepath.Join(scratch, "wasm"))
	if err != nil {
		return nil, err
	}
	b := &Builder{site: filepath.Join(root, "site"), engine: Files{}}
	// A module worker cannot start from file://.
	worker, err := b.script(api.BuildOptions{Format: api.FormatIIFE, Inject: []string{loader}}, "worker/fmps-worker.ts")
	if err != nil {
		return nil, err
	}
	b.defines = map[string]string{
		"WASM_FILE":   literal("./" + b.engine.addHashed("fmps.wasm", wasm)),
		"WORKER_FILE": literal("./" + b.engine.addHashed("worker.js", worker["fmps-worker.js"])),
	}
	return b, nil
}

// Library returns fmps.js and what it loads.
func (b *Builder) Library() (Files, error) { return b.modules("fmps.ts") }

func (b *Builder) modules(entries ...string) (Files, error) {
	files, err := b.script(api.BuildOptions{Format: api.FormatESModule, Splitting: true, ChunkNames: "[name]-[hash]"},
		entries...)
	if err == nil {
		maps.Copy(files, b.engine)
	}
	return files, err
}

// Site returns the library and the page, without the models.
func (b *Builder) Site() (Files, error) {
	files, err := b.modules("fmps.ts", "page/page.ts")
	if err != nil {
		return nil, err
	}
	whole, err := b.script(api.BuildOptions{Format: api.FormatESModule}, "page/page.ts")
	if err != nil {
		return nil, err
	}
	// "Embed this" packs these.
	library := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == "page.js" })
	files["library.json"] = []byte(literal(library))
	if err := b.addPage(files); err != nil {
		return nil, err
	}
	if err := b.addServiceWorker(files); err != nil {
		return nil, err
	}
	files[server.WholeScript] = whole["page.js"]
	return files, nil
}

func (b *Builder) addPage(files Files) error {
	assets, err := filepath.Glob(filepath.Join(b.site, "examples", "*.png"))
	assets = append(assets, filepath.Join(b.site, "examples", "plane", "model.json"),
		filepath.Join(b.site, "examples", "plane", "model.onnx"))
	for _, name := range []string{"index.html", "how.html", "page.css", "icon.svg", "app.webmanifest"} {
		assets = append(assets, filepath.Join(b.site, "src", "page", name))
	}
	for _, asset := range assets {
		data, unread := os.ReadFile(asset)
		name, _ := filepath.Rel(b.site, asset) // It was joined to that.
		files[strings.TrimPrefix(filepath.ToSlash(name), "src/page/")], err = data, errors.Join(err, unread)
	}
	minifier := minify.New()
	minifier.Add("text/html", &html.Minifier{KeepQuotes: true, KeepEndTags: true, KeepDocumentTags: true})
	minifier.AddFunc("text/css", css.Minify)
	style, badStyle := minifier.Bytes("text/css", files["page.css"])
	hashed := strings.NewReplacer("page.css", files.addHashed("page.css", style),
		"page.js", files.addHashed("page.js", files["page.js"]))
	delete(files, "page.css")
	delete(files, "page.js")
	for _, name := range []string{"index.html", "how.html"} {
		page, badPage := minifier.String("text/html", string(files[name]))
		files[name], err = []byte(hashed.Replace(page)), errors.Join(err, badPage)
	}
	return errors.Join(err, badStyle)
}

// addServiceWorker tells it the build's files. It changes with any of them, and so is installed afresh.
func (b *Builder) addServiceWorker(files Files) error {
	var page []string
	var contents []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		contents = append(contents, files[name]...)
		if b.engine[name] == nil {
			page = append(page, name)
		}
	}
	built, err := b.script(api.BuildOptions{Format: api.FormatIIFE, Define: map[string]string{
		"BUILD": literal(hash(contents)), "PAGE_FILES": literal(page),
		"ENGINE_FILES": literal(slices.Sorted(maps.Keys(b.engine))),
	}}, "page/service-worker.ts")
	maps.Copy(files, built)
	return err
}

func (f Files) addHashed(name string, data []byte) string {
	stem, extension, _ := strings.Cut(name, ".")
	name = stem + "-" + hash(data) + "." + extension
	f[name] = data
	return name
}

// hash has the form of esbuild's.
func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return base32.StdEncoding.EncodeToString(sum[:5])
}

func literal[T string | []string](value T) string {
	text, _ := json.Marshal(value) // Strings always encode.
	return string(text)
}
