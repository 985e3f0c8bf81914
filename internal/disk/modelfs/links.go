package modelfs

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	errOutside = errors.New("it is a link that leads out of the model's folder; copy the file in")
	errHidden  = errors.New("it is a link to a hidden file; copy the file in")
)

// annexObjects is where git-annex keeps the files that it replaces with links.
const annexObjects = ".git/annex/objects/"

// follow returns where a name in dir leads, as a root and a path within that root. dir must be absolute, with no links.
func follow(dir, name string) (root, target string, err error) {
	resolved, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return "", "", err
	}
	target, inside := within(dir, resolved)
	switch {
	case !inside && isCachedBlob(dir, resolved):
		return filepath.Dir(resolved), filepath.Base(resolved), nil
	case !inside:
		return "", "", errOutside
	case target != name && Hidden(target) && !strings.HasPrefix(target, annexObjects):
		return "", "", errHidden // A clone's .git/config may hold an access token.
	default:
		return dir, target, nil
	}
}

// within returns the slash-separated path from dir to a file, and whether it stays inside dir.
func within(dir, file string) (string, bool) {
	relative, err := filepath.Rel(dir, file)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Hidden reports whether any element of a clean, slash-separated path starts with a dot. The path "." is not hidden.
func Hidden(name string) bool { return name != "." && strings.Contains("/"+name, "/.") }

// In the Hugging Face cache, each file of a snapshot links to a blob of its repository, or to one that all share.
var (
	snapshot   = regexp.MustCompile(`^(.*/)(models--[^/]+)/snapshots/[^/]`)
	sharedBlob = regexp.MustCompile(`^blobs/[0-9a-f]{2}/[0-9a-f]{64}$`)
)

// isCachedBlob reports whether dir is in a snapshot of the Hugging Face cache, and the file is a blob that it may use.
// It goes only by the two paths, which have no links, so nothing in a model's folder can move the blobs elsewhere.
func isCachedBlob(dir, file string) bool {
	match := snapshot.FindStringSubmatch(filepath.ToSlash(dir))
	if match == nil {
		return false
	}
	cache, repository := match[1], match[2]
	blob, inside := within(cache, file)
	return inside && (path.Dir(blob) == repository+"/blobs" || sharedBlob.MatchString(blob))
}
