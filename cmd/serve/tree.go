package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fmps/fmps/internal/disk/modelfs"
	"github.com/fmps/fmps/internal/web/server"
	"github.com/fmps/fmps/models"
)

// tree returns the built site, with the models that the flags ask for.
func (s settings) tree(built fs.FS) (server.Tree, error) {
	tree := server.Tree{Site: built}
	if _, err := fs.Stat(built, "index.html"); err != nil {
		return tree, errors.New("this binary was compiled before the site was built; use make server")
	}
	if _, err := tree.AddModels(models.Files); err != nil {
		return tree, err
	}
	if s.extras != "" {
		if err := addModelsIn(&tree, s.extras); err != nil {
			return tree, err
		}
	}
	if len(s.chosen) == 0 {
		return tree, nil
	}
	var err error
	tree.Models, err = choose(tree.Models, s.chosen)
	return tree, err
}

func addModelsIn(tree *server.Tree, dir string) error {
	if _, err := os.ReadDir(dir); err != nil {
		return err
	}
	added, err := tree.AddModels(modelfs.Dir(dir))
	if err == nil && added == 0 {
		return fmt.Errorf("no folder in %s has a model.json, and links out of it are not followed; "+
			"for one model folder, use -model", dir)
	}
	return err
}

// choose returns the models of these names, or in these folders.
func choose(known map[string]fs.FS, names []string) (map[string]fs.FS, error) {
	chosen := map[string]fs.FS{}
	for _, name := range names {
		folder := known[name]
		if folder == nil {
			info, err := os.Stat(name)
			if err != nil || !info.IsDir() {
				offered := slices.Sorted(maps.Keys(known))
				return nil, fmt.Errorf("model %q is neither a folder nor one of %q", name, offered)
			}
			absolute, _ := filepath.Abs(name) // It has just been found.
			name, folder = filepath.Base(absolute), modelfs.Dir(name)
		}
		if chosen[name] != nil {
			return nil, fmt.Errorf("two models are called %q; leave one out, or rename its folder", name)
		}
		chosen[name] = folder
	}
	return chosen, nil
}
