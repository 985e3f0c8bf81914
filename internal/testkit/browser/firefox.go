package browser

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// firefoxPreferences turn WebGPU on, with a software adapter if that is all there is.
const firefoxPreferences = `user_pref("dom.webgpu.enabled", true);
user_pref("gfx.webgpu.ignore-blocklist", true);
`

// Firefox is a headless Firefox with one tab, driven by WebDriver BiDi. It serves one call at a time.
type Firefox struct {
	process *exec.Cmd
	socket  *websocket.Conn
	tab     string
	calls   int
}

// OpenFirefox starts a browser whose profile is an empty folder. The environment variable FIREFOX names the
// program, if it is not on the path.
func OpenFirefox(ctx context.Context, profile string) (*Firefox, error) {
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o666); err != nil {
		return nil, err
	}
	program := cmp.Or(os.Getenv("FIREFOX"), "firefox")
	f := &Firefox{process: exec.CommandContext(ctx, program, "--headless", "--profile", profile,
		"--remote-debugging-port=0")}
	log, err := f.process.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := f.process.Start(); err != nil {
		return nil, fmt.Errorf("install Firefox, or set FIREFOX to its path: %w", err)
	}
	if err := f.connect(ctx, log); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Firefox) connect(ctx context.Context, log io.Reader) (err error) {
	address, listening := "", false
	for lines := bufio.NewScanner(log); !listening && lines.Scan(); {
		address, listening = strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on ")
	}
	if !listening {
		return fmt.Errorf("firefox ended before it listened: %s", address)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }() // A full pipe would stop the browser.

	f.socket, _, err = websocket.Dial(ctx, address+"/session", nil)
	if err != nil {
		return err
	}
	f.socket.SetReadLimit(-1)
	if err := f.call(ctx, "session.new", object{"capabilities": object{}}, new(any)); err != nil {
		return err
	}
	var created struct{ Context string }
	err = f.call(ctx, "browsingContext.create", object{"type": "tab"}, &created)
	f.tab = created.Context
	return err
}

type object = map[string]any

// call sends a command. No events are subscribed to, so the next message is its reply.
func (f *Firefox) call(ctx context.Context, method string, params object, result any) error {
	f.calls++
	if err := wsjson.Write(ctx, f.socket, object{"id": f.calls, "method": method, "params": params}); err != nil {
		return err
	}
	reply := struct {
		Error, Message string
		Result         any
	}{Result: result}
	if err := wsjson.Read(ctx, f.socket, &reply); err != nil {
		return err
	}
	if reply.Error != "" {
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	}
	return nil
}

// Navigate loads a page.
func (f *Firefox) Navigate(ctx context.Context, address string) error {
	return f.call(ctx, "browsingContext.navigate", object{"context": f.tab, "url": address, "wait": "complete"}, new(any))
}

// Await is like the function [Await], for one expression.
func (f *Firefox) Await(ctx context.Context, expression string, result any) error {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	script := fmt.Sprintf("(async () => JSON.stringify((await (%s)) ?? null))()", expression)
	params := object{"expression": script, "target": object{"context": f.tab}, "awaitPromise": true}
	if err := f.call(ctx, "script.evaluate", params, &outcome); err != nil {
		return err
	}
	if outcome.ExceptionDetails != nil {
		return errors.New(outcome.ExceptionDetails.Text)
	}
	return json.Unmarshal([]byte(outcome.Result.Value), result)
}

// Close ends the browser.
func (f *Firefox) Close() {
	_ = f.process.Process.Kill() // It may have ended by itself.
	_ = f.process.Wait()
	if f.socket != nil {
		_ = f.socket.CloseNow()
	}
}
