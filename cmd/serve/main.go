// Command serve hosts the page and the models, or exports them as a static site or a single file.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fmps/fmps/internal/server"
	"github.com/fmps/fmps/models"
	"github.com/fmps/fmps/site"
)

type settings struct {
	address, extras, export string
	chosen, origins         []string
}

func main() {
	var s settings
	flag.StringVar(&s.address, "addr", "127.0.0.1:8080", "the `host:port` to listen on")
	flag.StringVar(&s.extras, "models", "", "a `folder` of further model folders")
	flag.StringVar(&s.export, "export", "", "write the site to this `folder`, or as one file if the name ends in .html, and do not serve it")
	flag.Func("model", "offer only this model, a `name` or a model folder; may be repeated", func(name string) error {
		s.chosen = append(s.chosen, name)
		return nil
	})
	flag.Func("allow-origin", "let pages of this `origin`, such as https://docs.example.org or *, embed from here; may be repeated", s.allow)
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		log.Fatalf("serve: unexpected %q; see serve -help", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := s.run(ctx)
	if stop(); err != nil {
		log.Fatal("serve: ", err)
	}
}

// allow writes an origin as browsers send it.
func (s *settings) allow(origin string) error {
	if origin != "*" {
		address, err := url.Parse(strings.ToLower(origin))
		if err != nil || address.Host == "" || strings.Trim(address.Path, "/") != "" {
			return errors.New("an origin is a scheme and a host, with no path, as in https://docs.example.org")
		}
		origin = address.Scheme + "://" + strings.TrimSuffix(address.Host, map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
	}
	s.origins = append(s.origins, origin)
	return nil
}

func (s settings) run(ctx context.Context) error {
	tree, err := s.tree()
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
	return listen(ctx, s.address, handler)
}

// tree opens each folder as a root, so that no link in it leads outside.
func (s settings) tree() (server.Tree, error) {
	tree := server.Tree{Site: site.Files()}
	if _, err := fs.Stat(tree.Site, "index.html"); err != nil {
		return tree, errors.New("this binary was compiled before the site was built; use make server")
	}
	if _, err := tree.AddModels(models.Files); err != nil {
		return tree, err
	}
	if s.extras != "" {
		root, err := os.OpenRoot(s.extras)
		if err != nil {
			return tree, err
		}
		if added, err := tree.AddModels(root.FS()); added == 0 || err != nil {
			return tree, errors.Join(fmt.Errorf("no folder in %s has a model.json, and links out of it are not followed; for one model folder, use -model", s.extras), err)
		}
	}
	if len(s.chosen) == 0 {
		return tree, nil
	}
	var err error
	tree.Models, err = choose(tree.Models, s.chosen)
	return tree, err
}

// choose returns the models of these names, or in these folders.
func choose(known map[string]fs.FS, names []string) (map[string]fs.FS, error) {
	chosen := map[string]fs.FS{}
	for _, name := range names {
		folder := known[name]
		if folder == nil {
			root, err := os.OpenRoot(name)
			if err != nil {
				return nil, fmt.Errorf("model %q is neither a folder nor one of %q", name, slices.Sorted(maps.Keys(known)))
			}
			absolute, _ := filepath.Abs(name) // It has just been opened.
			name, folder = filepath.Base(absolute), root.FS()
		}
		if chosen[name] != nil {
			return nil, fmt.Errorf("two models are called %q; leave one out, or rename its folder", name)
		}
		chosen[name] = folder
	}
	return chosen, nil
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
