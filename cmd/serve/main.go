// Command serve hosts the page and the models, or exports them as a static site or a single file.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fmps/fmps/internal/web/server"
	"github.com/fmps/fmps/site"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("serve: ")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], site.Files(), listen)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// A listenFunc serves requests at an address until the context ends.
type listenFunc func(ctx context.Context, address string, handler http.Handler) error

func run(ctx context.Context, args []string, built fs.FS, listen listenFunc) error {
	s, err := parseFlags(args)
	if err != nil {
		return err
	}
	tree, err := s.tree(built)
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(strings.ToLower(filepath.Ext(s.export)), ".htm"):
		return tree.ExportFile(ctx, s.export)
	case s.export != "":
		return tree.Export(ctx, s.export)
	}
	handler, err := tree.Handler(s.origins...)
	if err != nil {
		return err
	}
	return listen(ctx, s.address, server.AllowHosts(handler, append(s.hosts, s.address)...))
}

// listen lets downloads under way finish for a few seconds, once the context ends.
func listen(ctx context.Context, address string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("Serving on http://%s/\n", listener.Addr())
	s := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: time.Hour, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if s.Shutdown(grace) != nil {
		return s.Close()
	}
	return nil
}
