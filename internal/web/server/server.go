package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fmps/fmps/internal/disk/modelfs"
)

// mediaTypes does not ask the system, whose tables are often wrong about scripts and wasm.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".json": "application/json", ".webmanifest": "application/manifest+json", ".wasm": "application/wasm",
	".png": "image/png", ".svg": "image/svg+xml", ".md": "text/plain; charset=utf-8",
}

func mediaType(name string) string {
	return cmp.Or(mediaTypes[path.Ext(name)], "application/octet-stream")
}

var hashedName = regexp.MustCompile(`^[\w-]+-[A-Z2-7]{8}\.\w+$`)

type handler struct {
	Tree
	origins []string
	tags    sync.Map // by path, for files that have no time and so never change
}

// Handler serves the tree's files, and lists no folders. Pages of the origins may embed from it; "*" is any.
// It fails if any model cannot be listed.
func (t Tree) Handler(origins ...string) (http.Handler, error) {
	if _, err := t.catalog(); err != nil {
		return nil, err
	}
	return &handler{Tree: t, origins: origins}, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Vary", "Accept-Encoding, Origin")
	// Only an isolated page has shared memory, and so threads for the CPU.
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Embedder-Policy", "require-corp")
	origin := r.Header.Get("Origin")
	if origin != "" && (slices.Contains(h.origins, origin) || slices.Contains(h.origins, "*")) {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Content-Encoding")
	}
	name := cmp.Or(strings.TrimPrefix(path.Clean("/"+r.URL.Path), "/"), "index.html")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "this server only hands out files", http.StatusMethodNotAllowed)
	case modelfs.Hidden(name):
		http.NotFound(w, r)
	case name == catalogFile || name == ServiceWorker:
		h.serveGenerated(w, r, name)
	case strings.HasPrefix(name, "models/"):
		h.serveModel(w, r, name)
	default:
		h.serveSite(w, r, name)
	}
}

// serveGenerated lists the models anew for each request, since they may be edited or retrained meanwhile.
func (h *handler) serveGenerated(w http.ResponseWriter, r *http.Request, name string) {
	listed, err := h.catalog()
	if err != nil { // One broken model must not take the others off the page.
		log.Printf("left out of the catalogue: %q", err)
	}
	contents := listed.files(h.Site)[name]
	w.Header().Set("Content-Type", mediaType(name))
	w.Header().Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(contents)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(contents))
}

func (h *handler) serveModel(w http.ResponseWriter, r *http.Request, name string) {
	// A model's folder may hold anything, and none of it may run as a page of this origin.
	w.Header().Set("Content-Security-Policy", "sandbox")
	model, file, _ := strings.Cut(strings.TrimPrefix(name, "models/"), "/")
	folder := h.Models[model]
	if folder == nil {
		http.NotFound(w, r)
		return
	}
	h.serve(w, r, folder, file, name)
}

func (h *handler) serveSite(w http.ResponseWriter, r *http.Request, name string) {
	// An isolated page of another origin asks this of the worker's script, which any other page may import anyway.
	w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
	coding := negotiate(r, h.Site, name)
	h.serve(siteWriter{w, coding, hashedName.MatchString(name)}, r, h.Site, name+coding.suffix, name)
}

// A siteWriter adds the headers that describe a file only once the status is known, so that no error carries them.
// [http.ServeContent] would keep them on a 412, and would leave out Content-Length if it saw a Content-Encoding.
type siteWriter struct {
	http.ResponseWriter
	coding    encoding
	immutable bool
}

func (w siteWriter) WriteHeader(status int) {
	if w.immutable && status < http.StatusBadRequest {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	if w.coding != identity && status == http.StatusOK {
		w.Header().Set("Content-Encoding", w.coding.name)
	}
	w.ResponseWriter.WriteHeader(status)
}

// serve sends a stored file under a name.
func (h *handler) serve(w http.ResponseWriter, r *http.Request, folder fs.FS, stored, name string) {
	file, err := folder.Open(stored)
	if errors.Is(err, fs.ErrPermission) {
		http.Error(w, "the file cannot be read", http.StatusForbidden)
		return
	}
	if err != nil { // A refused link or a FIFO counts as absent.
		http.NotFound(w, r)
		return
	}
	defer func() { _ = file.Close() }() // It was only read.
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		http.NotFound(w, r)
		return
	}
	contents, seeks := file.(io.ReadSeeker)
	if !seeks {
		http.Error(w, "the file cannot be read in parts", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", mediaType(name))
	w.Header().Set("ETag", h.tag(name+" "+stored, info, contents))
	http.ServeContent(w, r, "", time.Time{}, contents)
}

func (h *handler) tag(key string, info fs.FileInfo, contents io.Reader) string {
	if !info.ModTime().IsZero() {
		return fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size())
	}
	tag, known := h.tags.Load(key)
	if !known {
		hash := sha256.New()
		_, _ = io.Copy(hash, contents) // It is in memory. ServeContent seeks back.
		tag = fmt.Sprintf(`"%.12x"`, hash.Sum(nil))
		h.tags.Store(key, tag)
	}
	return fmt.Sprint(tag)
}
