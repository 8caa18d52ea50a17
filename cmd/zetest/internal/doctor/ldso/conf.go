package ldso

import (
	"path"
	"strings"

	"zetest/cmd/zetest/internal/doctor/rootfs"
)

// configuredDirs returns the folders that ldconfig would index, given a file in the format of ld.so.conf.
// seen holds the files read so far, since one may include itself.
func configuredDirs(tree rootfs.Tree, file string, seen map[string]bool) []string {
	resolved, err := tree.Resolve(file)
	if err != nil || seen[resolved] {
		return nil
	}
	seen[resolved] = true

	var dirs []string
	for line := range strings.Lines(tree.Text(file)) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if path.IsAbs(line) {
			dirs = append(dirs, path.Clean(line))
			continue
		}
		for _, included := range includedFiles(tree, file, line) {
			dirs = append(dirs, configuredDirs(tree, included, seen)...)
		}
	}
	return dirs
}

// includedFiles returns the files that an include line of the given file names, and none for any other line.
func includedFiles(tree rootfs.Tree, file, line string) []string {
	words := strings.Fields(line)
	if len(words) == 0 || words[0] != "include" {
		return nil
	}
	var files []string
	for _, pattern := range words[1:] {
		if !path.IsAbs(pattern) {
			pattern = path.Join(path.Dir(file), pattern)
		}
		files = append(files, tree.Match(pattern)...)
	}
	return files
}
