package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/doctor/ldso"
)

func judgeLibraries(f *facts) findings {
	l := f.libraries
	if !l.readable {
		return findings{Info.finding(unknown, "the loader, the driver and the compiler are unknown, as the tree holds no libraries")}
	}
	// A build that succeeded outweighs our model of the dynamic linker,
	// unless the legacy driver may have made it.
	proven := f.standIn.built() || f.probe.built() && (!l.hasLegacy || len(passedOver(f)) == 0)
	var list findings
	blamed := map[string]bool{}
	for _, library := range l.all() {
		switch {
		case blamed[library.Name]:
		case library.Faulty() && !proven:
			list.add(libraryFault(f, library))
			blamed[library.Name] = true
		case library.Hides != "" && ofIntelStack(library.Name):
			list.add(secondCopy(f, library))
		}
	}
	if len(l.inConda) > 0 && !blamed[l.inConda[0].Name] {
		library := l.inConda[0]
		list.add(Warn.finding(condaShadows, "the active conda environment's %s is too old for %s, so its programs will find no GPU", library.Name, library.NeededBy).
			seen(lacking(library)).fix(updateConda))
	}
	return list
}

const updateConda = "conda install -c conda-forge libstdcxx-ng"

func ofIntelStack(name string) bool {
	return strings.HasPrefix(name, "libze_") || strings.HasPrefix(name, "libig")
}

func lacking(l ldso.Library) string {
	if len(l.Lacks) == 0 {
		return ""
	}
	shown := slices.SortedFunc(slices.Values(l.Lacks), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) })
	return fmt.Sprintf("%s needs %s, which %s lacks", l.NeededBy, strings.Join(shown[:min(len(shown), 4)], ", "), l.Path)
}

func libraryFault(f *facts, l ldso.Library) *Finding {
	whole := f.libraries.whole
	switch {
	case l.Stray != "":
		outside := Error.finding(libraryNotInCache, "%s is installed, but the dynamic linker cannot find it", l.Name).seen("found at " + l.Stray)
		if l.StrayIndexed {
			return outside.fix("sudo ldconfig")
		}
		return outside.fix("echo "+f.names.quote(path.Dir(l.Stray))+" | sudo tee -a /etc/ld.so.conf.d/intel-gpu.conf", "sudo ldconfig")
	case l.Path == "" && !whole && l.NeededBy != "" && l.Name != gmmName:
		return Info.finding(unknown, "whether the stack's libraries would load is unknown, as the tree lacks the system's own")
	case l.Path == "":
		return missingLibrary(f, l)
	case l.Hides != "":
		return shadowed(Error, f, l).seen(lacking(l), l.Unusable)
	case l.Unusable == ldso.NotELF && !whole && f.hardware: // a support bundle may keep only the libraries' names
		return Info.finding(unknown, "whether %s would load is unknown", l.Path).seen(l.Unusable)
	case l.Unusable != "":
		return Error.finding(libraryDamaged, "%s cannot be loaded", l.Path).seen(l.Unusable).
			fix("# Make it readable, or reinstall the package that owns it.")
	}
	old := Error.finding(dependencyTooOld, "%s is too old for %s", l.Name, l.NeededBy).seen(lacking(l))
	if l.Variable != "" {
		return old.fix(unshadow(f, l)...)
	}
	return old.fix("# Install the driver, IGC and loader built for this release of the distribution, or:", f.distro.upgrade())
}

func missingLibrary(f *facts, l ldso.Library) *Finding {
	d := f.distro
	searched := "no " + l.Name + " on LD_LIBRARY_PATH, in the linker cache or in the system's folders"
	switch {
	case l.Name == loaderName:
		return Error.finding(loaderMissing, "the Level Zero loader, %s, is not installed", l.Name).seen(searched).fix(d.installLoader())
	case l.Name == f.driver:
		return Error.finding(driverMissing, "the driver %s does not exist", l.Name).fix("# Check the name given to --driver. The driver of the cpu and opencl targets comes with", "# a package or a CMake build of zetest, not with go build.")
	case l.Name == driverName:
		fix := d.installDriver()
		if f.onlyLegacyGPUs() && d.release != 12 {
			fix = d.installLegacyDriver()
		}
		return Error.finding(driverMissing, "Intel's Level Zero driver, %s, is not installed", l.Name).seen(searched).fix(fix)
	case slices.Contains(compilerNames, l.Name) && f.libraries.otherCompiler != "":
		return Error.finding(compilerMismatch, "the driver needs the compiler (IGC) as %s, but another version is installed", l.Name).
			seen("installed: " + f.libraries.otherCompiler).fix(d.installCompiler(l.Name))
	case slices.Contains(compilerNames, l.Name):
		return Error.finding(compilerMissing, "the compiler (IGC), %s, is not installed", l.Name).seen(searched).fix(d.installCompiler(l.Name))
	}
	fix := "# Reinstall the package that needs it, or install the one that holds it."
	if l.Name == gmmName {
		fix = d.install(d.packages().gmm, "Intel's gmmlib")
	}
	return Error.finding(dependencyMissing, "%s needs %s, which is not installed", l.NeededBy, l.Name).seen(searched).fix(fix)
}

// secondCopy notes a sound library that hides another, which is often meant.
func secondCopy(f *facts, l ldso.Library) *Finding {
	severity := Info
	if fileVersion(l.Path).before(strings.TrimPrefix(path.Base(l.Hides), strings.SplitAfter(l.Name, ".so.")[0])) && !f.probe.passed() {
		severity = Warn
	}
	note := shadowed(severity, f, l)
	if severity == Warn || slices.Contains(f.cure, l.Variable) {
		note.explains(initFailed, gpuNotListed, compilerMismatch, buildFailed, executionFailed)
	}
	return note
}

func shadowed(severity Severity, f *facts, l ldso.Library) *Finding {
	return severity.finding(libraryShadowed, "%s hides %s", l.Path, l.Hides).
		seen(l.Name + " is found first through " + cmp.Or(l.Variable, "the linker's search path")).fix(unshadow(f, l)...)
}

func unshadow(f *facts, l ldso.Library) []string {
	switch l.Variable {
	case "":
		copied := f.names.quote(path.Join(l.Dir, l.Name))
		return []string{"# Unless it is there on purpose, uninstall that copy, or set it aside:",
			"sudo mkdir -p /var/tmp/set-aside && sudo mv " + copied + "* /var/tmp/set-aside && sudo ldconfig"}
	case "LD_LIBRARY_PATH":
		rest := slices.DeleteFunc(strings.Split(f.env[l.Variable], ":"), func(dir string) bool { return dir == "" || path.Clean(dir) == l.Dir })
		if len(rest) > 0 {
			return []string{"export LD_LIBRARY_PATH=" + f.names.quote(strings.Join(rest, ":"))}
		}
	}
	return []string{"unset " + l.Variable}
}
