package casefile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

const extension = ".toml"

// HasExtension reports whether a path is named as a case file is.
func HasExtension(path string) bool { return strings.EqualFold(filepath.Ext(path), extension) }

// found is a case file, not yet read.
type found struct{ name, path string }

// foundAt names a case by a part of its path that does not depend on the current folder.
func foundAt(path, shortPath string) found {
	if strings.HasPrefix(path, "-") { // or the command that reruns it would take it for a flag
		path = "./" + path
	}
	stem := strings.TrimSuffix(shortPath, filepath.Ext(shortPath))
	return found{name: report.CaseGroup + "/" + stem, path: path}
}

// find lists the case files that paths are or hold, each once.
func find(paths []string) ([]found, error) {
	var all []found
	pathsByName := map[string]string{}
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := findAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if strings.ContainsFunc(file.path, unicode.IsControl) { // no report could show the command that reruns it
				return nil, fmt.Errorf("%q has a control character in its path: rename it", file.path)
			}
			// A link to a case file is another case, since its paths start from its own folder.
			folder, base := filepath.Split(file.path)
			identity := filepath.Join(resolve(folder), base)
			if seen[identity] {
				continue
			}
			if other, taken := pathsByName[file.name]; taken {
				return nil, fmt.Errorf("%s and %s would both be the check %s: "+
					"rename one, or give a folder that holds both", other, file.path, file.name)
			}
			seen[identity] = true
			pathsByName[file.name] = file.path
			all = append(all, file)
		}
	}
	return all, nil
}

func findAt(path string) ([]found, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, output.WithoutPath(err))
	case info.IsDir():
		return findBelow(path)
	case !HasExtension(path):
		return nil, fmt.Errorf("%s is not a case file, whose name would end in %s", path, extension)
	}
	return []found{foundAt(path, filepath.Base(path))}, nil
}

// findBelow leaves out what is hidden, such as an editor's lock files and the "._" files in an archive from macOS.
func findBelow(folder string) ([]found, error) {
	var files []found
	prefix := strings.TrimSuffix(folder, "/") + "/"
	var walk func(below string) error
	walk = func(below string) error {
		entries, err := os.ReadDir(prefix + below)
		for _, entry := range entries {
			shortPath := below + entry.Name()
			switch {
			case strings.HasPrefix(entry.Name(), "."):
			case entry.IsDir():
				err = errors.Join(err, walk(shortPath+"/"))
			case HasExtension(shortPath):
				files = append(files, foundAt(prefix+shortPath, shortPath))
			}
		}
		return err
	}
	if err := walk(""); err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s is a folder with no %s file in it or below it", folder, extension)
	}
	return files, nil
}
