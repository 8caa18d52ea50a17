package doctor

import (
	"path"
	"slices"
	"strings"
	"sync"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/doctor/rootfs"
)

// gatherVersions identifies the libraries whose versions the driver does not tell.
func (f *facts) gatherVersions(tree rootfs.Tree) {
	// Each package has a list of its files, and to read all of those would be slow.
	lists := sync.OnceValue(func() []string {
		return tree.Match("/var/lib/dpkg/info/*igc*.list", "/var/lib/dpkg/info/*gmm*.list")
	})
	if f.libraries.compiler.found() {
		f.versions.Compiler = identify(tree, lists(), f.libraries.compiler[0])
	}
	for _, library := range f.libraries.all() {
		if library.Name == gmmName && library.Path != "" {
			f.versions.Gmmlib = identify(tree, lists(), library)
			return
		}
	}
}

// identify gives a text that changes with any upgrade of the library.
// Its file name would not: on Debian 12, every IGC is libigc.so.1.0.1.
func identify(tree rootfs.Tree, packageLists []string, library ldso.Library) string {
	const idDigits = 8
	var marks []string
	if owner := debianOwner(tree, packageLists, library.Path); owner != "" {
		packageVersion := debianVersion(tree.Text("/var/lib/dpkg/status"), owner)
		marks = append(marks, strings.TrimSpace(owner+" "+packageVersion))
	}
	if id := ldso.BuildID(tree, library); id != "" {
		marks = append(marks, "build ID "+id[:min(len(id), idDigits)])
	}
	fileName := path.Base(library.Path)
	if len(marks) == 0 {
		return fileName
	}
	return fileName + " (" + strings.Join(marks, ", ") + ")"
}

// debianOwner names the package that installed a file, if one of the lists has it, or gives "".
func debianOwner(tree rootfs.Tree, packageLists []string, file string) string {
	for _, list := range packageLists {
		files := strings.Split(tree.Text(list), "\n")
		if slices.Contains(files, file) {
			withArchitecture := strings.TrimSuffix(path.Base(list), ".list")
			name, _, _ := strings.Cut(withArchitecture, ":")
			return name
		}
	}
	return ""
}

// debianVersion finds the version of a package in the text of dpkg's status file, or gives "".
func debianVersion(status, name string) string {
	for entry := range strings.SplitSeq(status, "\n\n") {
		if debianField(entry, "Package") == name {
			return debianField(entry, "Version")
		}
	}
	return ""
}

func debianField(entry, field string) string {
	for line := range strings.Lines(entry) {
		if value, ok := strings.CutPrefix(line, field+":"); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
