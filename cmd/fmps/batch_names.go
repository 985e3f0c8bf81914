package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An input is a file to restore, and the names of the results of each of its pages.
type input struct {
	name    string
	outputs [][]string
}

// inputFor numbers the results by page and then by sample, where there are several.
func (j restoreJob) inputFor(name, output string) input {
	pages, _ := pagesOf(name, 0) // Restoring it reports any error.
	in := input{name: name}
	for _, page := range numbered(output, new(len(pages))) {
		in.outputs = append(in.outputs, numbered(page, j.Count))
	}
	return in
}

func (j restoreJob) inputs(c console) (inputs []input, err error) {
	if !j.isBatch() {
		return []input{j.inputFor(j.In[0], j.Output)}, nil
	}
	if isPicture(j.Output) && !isFolder(j.Output) {
		return nil, fmt.Errorf("with several inputs, -o must name a folder, and not %s", j.Output)
	}
	var names []string
	for _, name := range j.In {
		found := []string{name}
		if isFolder(name) {
			if found, err = picturesIn(c, name); err != nil {
				return nil, err
			}
		}
		names = append(names, found...)
	}
	for i, result := range resultNames(names) {
		inputs = append(inputs, j.inputFor(names[i], filepath.Join(j.Output, result)))
	}
	return inputs, checkClashes(inputs, resolved(j.Output))
}

// checkClashes refuses two results of one name. Beside the inputs, it also refuses a name that is taken, since that
// file is likely an original too.
func checkClashes(inputs []input, folder string) error {
	besideInputs := slices.ContainsFunc(inputs, func(in input) bool { return resolved(filepath.Dir(in.name)) == folder })
	sources := map[string]string{}
	for _, in := range inputs {
		for _, name := range slices.Concat(in.outputs...) {
			if other, taken := sources[strings.ToLower(name)]; taken {
				return fmt.Errorf("the results of %s and %s would both be called %s; restore them into separate folders",
					other, in.name, filepath.Base(name))
			}
			sources[strings.ToLower(name)] = in.name
			if _, err := os.Lstat(name); err == nil && besideInputs {
				return fmt.Errorf("writing %s would overwrite the input of that name, or a picture beside it; "+
					"choose another folder", name)
			}
		}
	}
	return nil
}

// looseName leaves out a file's folder and type, and its case, which some file systems ignore.
func looseName(file string) string { return strings.ToLower(stem(filepath.Base(file))) }

// resultNames calls the result of a.jpg a.png, or a.jpg.png if a.png is an input too.
func resultNames(inputs []string) []string {
	stems := map[string]int{}
	for _, input := range inputs {
		stems[looseName(input)]++
	}
	names := make([]string, len(inputs))
	for i, input := range inputs {
		name, extension := filepath.Base(input), ".png"
		if isArray(input) {
			extension = ".npy"
		}
		if stems[looseName(input)] == 1 || strings.EqualFold(filepath.Ext(name), extension) {
			name = stem(name)
		}
		names[i] = name + extension
	}
	return names
}
