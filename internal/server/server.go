// Package server lays out the site and the models as one tree of static files, to serve or to export.
package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// placeholder keeps the built site's folder in version control.
const placeholder = ".keep"

// Tree is the site, with the model folders under models/.
type Tree struct{ Site, Models fs.FS }

// ServeHTTP serves files. It lists no folders.
func (t Tree) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this server only hands out files", http.StatusMethodNotAllowed)
		return
	}
	files, name := t.Site, strings.TrimPrefix(path.Clean(r.URL.Path), "/")
	if inModels, ok := strings.CutPrefix(name, "models/"); ok {
		files, name = t.Models, inModels
	} else if name == "" {
		name = "index.html"
	}
	if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(w, r, files, name)
}

// Export writes the tree to a folder, which must be new or empty.
func (t Tree) Export(folder string) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; remove it, or choose another folder", folder)
	}
	return errors.Join(os.CopyFS(folder, t.Site), os.RemoveAll(filepath.Join(folder, placeholder)), os.CopyFS(filepath.Join(folder, "models"), t.Models))
}
