// Command serve hosts the page and the bundled models, or exports them as a static site.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/fmps/fmps/internal/server"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/site"
)

func main() {
	address := flag.String("addr", "127.0.0.1:8080", "the `host:port` to listen on")
	export := flag.String("export", "", "write the site to this `folder`, and do not serve it")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*address, *export); err != nil {
		log.Fatal("serve: ", err)
	}
}

func run(address, export string) error {
	tree := server.Tree{Site: site.Files(), Models: models.Files}
	if _, err := fs.Stat(tree.Site, "index.html"); err != nil {
		return errors.New("this binary was compiled before the site was built; use make run, or go run ./cmd/build first")
	}
	if export != "" {
		return tree.Export(export)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("Serving on http://%s/\n", listener.Addr())

	s := &http.Server{Handler: tree, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = s.Close() })
	if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
