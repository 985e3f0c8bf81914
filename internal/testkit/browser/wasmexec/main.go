// Command wasmexec runs a Go program that was built for js/wasm in a Web Worker in Chromium.
// It lets the same tests run on both WebGPU implementations:
//
//	GOOS=js GOARCH=wasm go test -exec wasmexec ./pkg/fmps
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/chromedp/chromedp"

	"github.com/fmps/fmps/internal/testkit/browser"
	"github.com/fmps/fmps/internal/web/toolchain"
)

//go:embed worker.js
var worker string

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: wasmexec PROGRAM.wasm [ARGUMENT...]")
	}
	code, err := run(context.Background(), os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func run(ctx context.Context, args []string) (exitCode int, err error) {
	loader, err := toolchain.WasmExec(ctx)
	if err != nil {
		return 0, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /wasm_exec.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, loader) })
	mux.HandleFunc("GET /program.wasm", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, args[0]) })
	mux.HandleFunc("GET /worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, worker)
	})
	mux.HandleFunc("POST /output", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(os.Stdout, r.Body) })
	server := httptest.NewServer(mux)
	defer server.Close()

	tab, stop, err := browser.Open(ctx, browser.SwiftShader)
	if err != nil {
		return 0, err
	}
	defer stop()
	if err := chromedp.Do(tab, chromedp.Navigate(server.URL)); err != nil {
		return 0, err
	}
	argv, err := json.Marshal(args)
	if err != nil {
		return 0, err
	}
	return browser.Await[int](tab, fmt.Sprintf(`new Promise((resolve, reject) => {
		const worker = new Worker("worker.js");
		worker.onmessage = (event) => resolve(event.data);
		worker.onerror = (event) => reject(new Error(event.message));
		worker.postMessage(%s);
	})`, argv))
}
