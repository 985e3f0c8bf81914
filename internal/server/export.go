package server

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// walk visits each of the tree's files.
func (t Tree) walk(visit func(name string, contents io.Reader) error) error {
	made, err := t.generated()
	if err != nil {
		return err
	}
	folders := map[string]fs.FS{".": t.Site}
	for name, folder := range t.Models {
		folders["models/"+name] = folder
	}
	for _, prefix := range slices.Sorted(maps.Keys(folders)) {
		sizes, err := filesOf(folders[prefix])
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			if made[path.Join(prefix, name)] != nil {
				continue
			}
			file, err := folders[prefix].Open(name)
			if err != nil {
				return err
			}
			if err := errors.Join(visit(path.Join(prefix, name), file), file.Close()); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(made)) {
		err = errors.Join(err, visit(name, bytes.NewReader(made[name])))
	}
	return err
}

// Export writes the tree to a folder, which must be new or empty.
func (t Tree) Export(folder string) error {
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; remove it, or choose another folder", folder)
	}
	return t.walk(func(name string, contents io.Reader) error {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		file, err := os.Create(name)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, contents)
		return errors.Join(err, file.Close())
	})
}

// mostInlined is the size of the largest models in a single file. A browser's longest string has 512 MB.
const mostInlined = 256 << 20

var (
	linkOrScript = regexp.MustCompile(`<link [^>]*>|<script [^>]*></script>`)
	// fetched matches what the page's script asks for by name, and cards what it leaves alone among that.
	fetched = regexp.MustCompile(`^(models/|examples/[^/]*\.png$|worker-.*\.js$|.*\.wasm$|catalog\.json$)`)
	cards   = regexp.MustCompile(`^models/.*\.(md|png)$`)
)

// ExportFile writes the tree as one HTML file, which runs with no server. It must not exist.
func (t Tree) ExportFile(name string) error {
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s exists; remove it, or choose another name", name)
	}
	var total int64
	for _, folder := range t.Models {
		sizes, _ := filesOf(folder) // The walk reports any error.
		for _, size := range sizes {
			total += size
		}
	}
	if total > mostInlined {
		return fmt.Errorf("the models have %d MB, over a single file's limit of %d MB; export a folder", total>>20, mostInlined>>20)
	}
	var head, files bytes.Buffer
	err := t.walk(func(name string, contents io.Reader) error {
		data, err := io.ReadAll(contents)
		address := "data:" + strings.ReplaceAll(cmp.Or(mediaTypes[path.Ext(name)], anyBytes), " ", "") + ";base64,"
		switch {
		case name == "icon.svg":
			fmt.Fprintf(&head, `<link rel="icon" href="%s%s">`, address, base64.StdEncoding.EncodeToString(data))
		case fetched.MatchString(name) && !cards.MatchString(name):
			fmt.Fprintf(&files, `<script type="text/plain" data-file="%s">%s%s</script>`, html.EscapeString(name), address, base64.StdEncoding.EncodeToString(data))
		case path.Ext(name) == ".css":
			fmt.Fprintf(&head, "<style>%s</style>", data)
		}
		return err
	})
	page, noPage := fs.ReadFile(t.Site, "index.html")
	script, noScript := fs.ReadFile(t.Site, WholeScript)
	if err = errors.Join(err, noPage, noScript); err != nil {
		return err
	}
	fmt.Fprintf(&files, `<script type="module">%s</script>`, script) // esbuild has escaped any closing tag.
	whole := strings.NewReplacer("</head>", head.String()+"</head>", "</body>", files.String()+"</body>").Replace(linkOrScript.ReplaceAllString(string(page), ""))
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), maybe.WriteFile(name, []byte(whole), 0o666))
}
