// Command bench times FMPS beside jax-js and onnxruntime-web in one Chromium, checks every output,
// and prints a table. Run it with make bench, on an idle machine.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/web/bundle"
	"github.com/fmps/fmps/internal/web/toolchain"
)

var (
	workloads = flag.String("workloads", ".cache/workloads", "the folder that tools/make_workloads.py wrote")
	serve     = flag.Bool("serve", false, "only serve the page, for your own browser and GPU")
	places    = flag.String("places", "",
		`a regular expression that chooses among "CPU, 1 thread", "CPU, 2 threads" and "GPU"`)
	rows    = flag.String("rows", "", `a regular expression that chooses among rows such as "faces guided"`)
	engines = flag.String("engines", "", "a regular expression that chooses among the engines")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("bench: unexpected %q; see bench -help", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(*workloads, "workloads.json")); err != nil {
		return fmt.Errorf("%w; make bench writes the workloads", err)
	}
	site, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(site) }()
	if err := build(ctx, site); err != nil {
		return err
	}
	host := httptest.NewServer(handler(site))
	defer host.Close()
	if !*serve {
		return printTable(ctx, host.URL)
	}
	fmt.Printf("Open %s/?%s\n", host.URL, url.Values{"places": {*places}, "rows": {*rows}, "engines": {*engines}}.Encode())
	<-ctx.Done()
	return nil
}

func build(ctx context.Context, site string) error {
	loader, err := toolchain.WasmExec(ctx)
	if err != nil {
		return err
	}
	scripts, err := bundle.Script(api.BuildOptions{
		EntryPoints: []string{"bench/src/page.ts", "bench/src/worker.ts"}, Format: api.FormatESModule, Splitting: true,
		Inject: []string{loader},
	})
	return errors.Join(err, scripts.Write(site),
		toolchain.BuildWasm(ctx, "github.com/fmps/fmps/wasm", filepath.Join(site, "fmps.wasm")),
		toolchain.BuildWasm(ctx, "github.com/fmps/fmps/bench/wasm", filepath.Join(site, "network.wasm")),
	)
}

func handler(site string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "bench/src/index.html") })
	for prefix, folder := range map[string]string{
		"": site, "/workloads": *workloads, "/onnxruntime": "node_modules/onnxruntime-web/dist",
	} {
		mux.Handle(prefix+"/", http.StripPrefix(prefix, http.FileServer(http.Dir(folder))))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Isolation gives the engines their threads, and no caching makes every load a first one.
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func printTable(ctx context.Context, address string) error {
	tab, stop, err := browser.Open(ctx, browser.SwiftShader)
	if err != nil {
		return err
	}
	defer stop()
	choice, err := json.Marshal(map[string]string{"places": *places, "rows": *rows, "engines": *engines})
	if err != nil {
		return err
	}
	if err := chromedp.Do(tab, chromedp.Navigate(address)); err != nil {
		return err
	}
	next := fmt.Sprintf(`import("/page.js").then(async ({ run }) => (await (globalThis.table ??= run(%s)).next()).value `+
		`?? "")`, choice)
	for {
		text, err := browser.Await[string](tab, next)
		if text == "" {
			return err
		}
		fmt.Print(text)
	}
}
