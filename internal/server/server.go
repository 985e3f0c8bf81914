package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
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
	made    map[string][]byte
	tags    sync.Map // by path, for files that have no time and so never change
}

// Handler serves the tree's files, and lists no folders. Pages of the origins may embed from it; "*" is any.
func (t Tree) Handler(origins ...string) (http.Handler, error) {
	made, err := t.generated()
	return &handler{Tree: t, origins: origins, made: made}, err
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Vary", "Accept-Encoding, Origin")
	if origin := r.Header.Get("Origin"); origin != "" && (slices.Contains(h.origins, origin) || slices.Contains(h.origins, "*")) {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Content-Encoding")
	}
	name := cmp.Or(strings.TrimPrefix(path.Clean("/"+r.URL.Path), "/"), "index.html")
	switch inModels, isModels := strings.CutPrefix(name, "models/"); {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "this server only hands out files", http.StatusMethodNotAllowed)
	case hidden(name):
		http.NotFound(w, r)
	case h.made[name] != nil:
		header.Set("Content-Type", mediaType(name))
		header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(h.made[name])))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(h.made[name]))
	case isModels:
		// A model's folder may hold anything, and none of it may run as a page of this origin.
		header.Set("Content-Security-Policy", "sandbox")
		model, file, _ := strings.Cut(inModels, "/")
		h.serve(w, r, h.Models[model], file, name)
	default:
		h.serveSite(w, r, name)
	}
}

func (h *handler) serveSite(w http.ResponseWriter, r *http.Request, name string) {
	stored := name
	if _, err := fs.Stat(h.Site, name); err == nil && hashedName.MatchString(name) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	for _, coding := range [][2]string{{"br", ".br"}, {"gzip", ".gz"}} {
		if _, err := fs.Stat(h.Site, name+coding[1]); err == nil && accepts(r, coding[0]) && r.Header.Get("Range") == "" {
			stored = name + coding[1]
			w.Header().Set("Content-Encoding", coding[0])
			break
		}
	}
	h.serve(w, r, h.Site, stored, name)
}

var refused = regexp.MustCompile(`q=0(\.0*)?\s*$`)

func accepts(r *http.Request, coding string) bool {
	return slices.ContainsFunc(strings.Split(r.Header.Get("Accept-Encoding"), ","), func(offer string) bool {
		name, quality, _ := strings.Cut(offer, ";")
		return strings.TrimSpace(name) == coding && !refused.MatchString(quality)
	})
}

// serve sends a stored file under a name. The folder may be nil.
func (h *handler) serve(w http.ResponseWriter, r *http.Request, folder fs.FS, stored, name string) {
	if folder == nil {
		http.NotFound(w, r)
		return
	}
	info, err := fs.Stat(folder, stored)
	if err != nil || !info.Mode().IsRegular() {
		http.NotFound(w, r)
		return
	}
	file, err := folder.Open(stored)
	if err != nil {
		http.Error(w, "the file cannot be read", http.StatusForbidden)
		return
	}
	defer func() { _ = file.Close() }() // It was only read.
	contents, seeks := file.(io.ReadSeeker)
	if !seeks {
		http.Error(w, "the file cannot be read in parts", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", mediaType(name))
	w.Header().Set("ETag", h.tag(name+" "+stored, info, contents))
	if w.Header().Get("Content-Encoding") != "" { // ServeContent leaves it out then, and the page states sizes.
		w.Header().Set("Content-Length", fmt.Sprint(info.Size()))
	}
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
