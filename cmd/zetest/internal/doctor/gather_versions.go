package doctor

import (
	"path"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/doctor/rootfs"
)

// gatherVersions identifies the libraries whose versions the driver does not tell.
func (f *facts) gatherVersions(tree rootfs.Tree) {
	if f.libraries.compiler.found() {
		f.versions.Compiler = identify(tree, f.libraries.compiler[0])
	}
	for _, library := range f.libraries.all() {
		if library.Name == gmmName && library.Path != "" {
			f.versions.Gmmlib = identify(tree, library)
			return
		}
	}
}

// identify gives a text that changes with any upgrade of the library.
// Its file name would not: on Debian 12, every IGC is libigc.so.1.0.1.
func identify(tree rootfs.Tree, library ldso.Library) string {
	const idDigits = 8
	var marks []string
	if owner := debianOwner(tree, library.Path); owner != "" {
		marks = append(marks, strings.TrimSpace(owner+" "+debianVersion(tree, owner)))
	}
	if id := ldso.BuildID(tree, library); id != "" {
		marks = append(marks, "build ID "+id[:min(len(id), idDigits)])
	}
	if len(marks) == 0 {
		return path.Base(library.Path)
	}
	return path.Base(library.Path) + " (" + strings.Join(marks, ", ") + ")"
}

// debianOwner names the package of IGC or gmmlib that installed a file, or gives "".
func debianOwner(tree rootfs.Tree, file string) string {
	for _, list := range tree.Match("/var/lib/dpkg/info/*ig[cd]*.list") {
		if slices.Contains(strings.Split(tree.Text(list), "\n"), file) {
			name, _, _ := strings.Cut(strings.TrimSuffix(path.Base(list), ".list"), ":")
			return name
		}
	}
	return ""
}

func debianVersion(tree rootfs.Tree, name string) string {
	_, rest, _ := strings.Cut("\n"+tree.Text("/var/lib/dpkg/status"), "\nPackage: "+name+"\n")
	entry, _, _ := strings.Cut(rest, "\n\n")
	_, rest, _ = strings.Cut(entry, "\nVersion: ")
	version, _, _ := strings.Cut(rest, "\n")
	return version
}
