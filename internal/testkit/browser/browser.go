// Package browser drives a headless Chromium, for the tests and the benchmark.
package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
)

// An Adapter is the command-line flags that decide which GPU the browser offers.
type Adapter map[string]any

// The adapters that tests use.
var (
	// SwiftShader runs on the CPU, and comes with every Chromium.
	SwiftShader = Adapter{"enable-unsafe-webgpu": true, "use-webgpu-adapter": "swiftshader"}
	// None leaves navigator.gpu without an adapter.
	None = Adapter{"disable-gpu": true}
)

// Open starts a browser with one tab, which the returned context stands for. The environment
// variable CHROMIUM names the program, if it is not on the path.
func Open(ctx context.Context, adapter Adapter) (context.Context, context.CancelFunc, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true))
	if program := os.Getenv("CHROMIUM"); program != "" {
		options = append(options, chromedp.ExecPath(program))
	}
	if os.Geteuid() == 0 { // Chromium does not start as root with its sandbox.
		options = append(options, chromedp.NoSandbox)
	}
	for name, value := range adapter {
		options = append(options, chromedp.Flag(name, value))
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	stop := func() {
		closeTab()
		stopBrowser()
	}
	if err := chromedp.Do(ctx); err != nil {
		stop()
		if errors.Is(err, exec.ErrNotFound) {
			err = errors.New("no Chromium or Chrome was found; install one, or set CHROMIUM to its path")
		}
		return nil, nil, err
	}
	return ctx, stop, nil
}

// Await evaluates JavaScript in the tab, waits if that gives a promise, and decodes the result from JSON.
func Await[T any](ctx context.Context, script string) (T, error) {
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}
