package server

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/fmps/fmps/internal/disk/whole"
)

// mostInlined is the size of the largest models in a single file. A browser's longest string has 512 MB.
const mostInlined = 256 << 20

var (
	linkOrScript = regexp.MustCompile(`<link [^>]*>|<script [^>]*></script>`)
	// fetched matches what the page's script asks for by name, and cards what it leaves alone among that.
	fetched = regexp.MustCompile(`^(models/|examples/[^/]*\.png$|worker-.*\.js$|.*\.wasm$|catalog\.json$)`)
	cards   = regexp.MustCompile(`^models/.*\.(md|png)$`)
)

// ExportFile writes the tree as one HTML file, which runs with no server. It must not exist, and is written whole or
// not at all.
func (t Tree) ExportFile(ctx context.Context, name string) error {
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
		return fmt.Errorf("the models have %d MB, over a single file's limit of %d MB; export a folder",
			total>>20, mostInlined>>20)
	}
	var head, files bytes.Buffer
	err := t.walk(ctx, func(name string, contents io.Reader) error {
		data, err := io.ReadAll(contents)
		address := "data:" + strings.ReplaceAll(mediaType(name), " ", "") + ";base64,"
		switch {
		case name == "icon.svg":
			fmt.Fprintf(&head, `<link rel="icon" href="%s%s">`, address, base64.StdEncoding.EncodeToString(data))
		case fetched.MatchString(name) && !cards.MatchString(name):
			fmt.Fprintf(&files, `<script type="text/plain" data-file="%s">%s%s</script>`,
				html.EscapeString(name), address, base64.StdEncoding.EncodeToString(data))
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
	inserts := strings.NewReplacer("</head>", head.String()+"</head>", "</body>", files.String()+"</body>")
	single := inserts.Replace(linkOrScript.ReplaceAllString(string(page), ""))
	return whole.Build(name, func(stage string) error { return whole.Create(stage, strings.NewReader(single)) })
}
