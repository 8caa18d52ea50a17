package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/report"
)

// judgeLibraries finds what would keep the loader, the driver or the compiler from loading.
func judgeLibraries(f *facts) findings {
	if !f.libraries.readable {
		const message = "the loader, the driver and the compiler are unknown, as the tree holds no libraries"
		return findings{infof(unknown, message)}
	}
	proven := librariesProven(f)
	var list findings
	blamed := map[string]bool{}
	for _, library := range f.libraries.all() {
		if blamed[library.Name] {
			continue
		}
		switch {
		case library.Faulty() && !proven:
			list.add(libraryFault(f, library))
			blamed[library.Name] = true
		case !f.live && misnamed(library):
			list.add(wrongLibrary(f, library))
			blamed[library.Name] = true
		case library.Hides != "" && ofIntelStack(library.Name):
			list.add(secondCopy(f, library))
		}
	}
	if inConda := f.libraries.inConda; len(inConda) > 0 && !blamed[inConda[0].Name] {
		list.add(oldInConda(inConda[0]))
	}
	return list
}

// librariesProven reports whether a module was built, which outweighs our model of the dynamic linker.
func librariesProven(f *facts) bool {
	// The legacy driver may have built it, while the one for the other GPUs does not load.
	perhapsByLegacy := f.libraries.hasLegacy && len(passedOver(f)) > 0
	return f.standIn.built() || (f.probe.built() && !perhapsByLegacy)
}

func ofIntelStack(name string) bool {
	return strings.HasPrefix(name, "libze_") || strings.HasPrefix(name, "libig")
}

func oldInConda(l ldso.Library) *finding {
	const message = "the active conda environment's %s is too old for %s, so its programs will find no GPU"
	return warnf(condaShadows, message, l.Name, l.NeededBy).
		seen(lacking(l)).
		fix("conda install -c conda-forge libstdcxx-ng")
}

// lacking names the newest few symbol versions that a library lacks, or gives "".
func lacking(l ldso.Library) string {
	const mostShown = 4
	if len(l.Lacks) == 0 {
		return ""
	}
	// Going by length first puts 3.4.30 before 3.4.9.
	newestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) }
	versions := slices.SortedFunc(slices.Values(l.Lacks), newestFirst)
	shown := versions[:min(len(versions), mostShown)]
	return fmt.Sprintf("%s needs %s, which %s lacks", l.NeededBy, strings.Join(shown, ", "), l.Path)
}

// libraryFault says why a faulty library would not load.
func libraryFault(f *facts, l ldso.Library) *finding {
	partial := !f.libraries.whole
	isSystemLibrary := l.NeededBy != "" && l.Name != gmmName
	// A support bundle may keep only the libraries' names. For a dry target, that would leave nothing to judge.
	mereName := l.Unusable == ldso.NotELF && partial && f.hardware
	switch {
	case l.Stray != "":
		return outsideSearch(f, l)
	case l.Path == "" && partial && isSystemLibrary:
		return infof(unknown, "whether the stack's libraries would load is unknown, as the tree lacks the system's own")
	case l.Path == "":
		return missingLibrary(f, l)
	case l.Hides != "":
		return shadowed(report.SeverityError, f, l).seen(lacking(l), l.Unusable)
	case mereName:
		return infof(unknown, "whether %s would load is unknown", l.Path).seen(l.Unusable)
	case l.Unusable != "":
		return errorf(libraryDamaged, "%s cannot be loaded", l.Path).
			seen(l.Unusable).
			fix("# Make it readable, or reinstall the package that owns it.")
	}

	old := errorf(dependencyTooOld, "%s is too old for %s", l.Name, l.NeededBy).seen(lacking(l))
	if l.Variable != "" {
		return old.fix(unshadow(f, l)...)
	}
	return old.fix(
		"# Install the driver, IGC and loader built for this release of the distribution, or:",
		f.distro.upgrade())
}

// misnamed reports whether one of Intel's libraries is really another, as when a link gives one major version
// of IGC the other's name. The linker loads it all the same, and the stack fails later.
func misnamed(l ldso.Library) bool {
	if l.Soname == "" {
		return false
	}
	if l.Name == driverName || l.Name == legacyDriverName {
		return !isIntelDriver(l.Soname) // either can serve under the other's name
	}
	hasFixedName := l.Name == loaderName || l.Name == gmmName || slices.Contains(compilerNames, l.Name)
	return hasFixedName && l.Soname != l.Name
}

// wrongLibrary tells of a misnamed library.
func wrongLibrary(f *facts, l ldso.Library) *finding {
	evidence := l.Path + " calls itself " + l.Soname
	if slices.Contains(compilerNames, l.Name) {
		return unusableCompiler(f, evidence)
	}
	return errorf(libraryDamaged, "%s leads to another library", path.Join(l.Dir, l.Name)).
		seen(evidence).
		fix("# Remove that link or copy, and reinstall the package that owns the name.")
}

// outsideSearch tells of a library that is installed where the linker does not look.
func outsideSearch(f *facts, l ldso.Library) *finding {
	outside := errorf(libraryNotInCache, "%s is installed, but the dynamic linker cannot find it", l.Name).
		seen("found at " + l.Stray)
	if l.StrayIndexed {
		return outside.fix("sudo ldconfig")
	}
	folder := f.names.quote(path.Dir(l.Stray))
	return outside.fix("echo "+folder+" | sudo tee -a /etc/ld.so.conf.d/intel-gpu.conf", "sudo ldconfig")
}

func missingLibrary(f *facts, l ldso.Library) *finding {
	d := f.distro
	searched := "no " + l.Name + " on LD_LIBRARY_PATH, in the linker cache or in the system's folders"
	isCompiler := slices.Contains(compilerNames, l.Name)
	switch {
	case l.Name == loaderName:
		return errorf(loaderMissing, "the Level Zero loader, %s, is not installed", l.Name).
			seen(searched).
			fix(d.installLoader())
	case l.Name == f.driver:
		return errorf(driverMissing, "the driver %s does not exist", l.Name).fix(
			"# Check the name given to --driver. The driver of the cpu and opencl targets comes with",
			"# a package or a CMake build of zetest, not with go build.")
	case l.Name == driverName:
		install := d.installDriver()
		// The regular driver of Debian 12 is old enough to serve legacy GPUs.
		if f.onlyLegacyGPUs() && !d.isDebian(debianBookworm) {
			install = d.installLegacyDriver()
		}
		return errorf(driverMissing, "Intel's Level Zero driver, %s, is not installed", l.Name).
			seen(searched).
			fix(install)
	case isCompiler && f.libraries.otherCompiler != "":
		const message = "the driver needs the compiler (IGC) as %s, but another version is installed"
		return errorf(compilerMismatch, message, l.Name).
			seen("installed: " + f.libraries.otherCompiler).
			fix(d.installCompiler(l.Name))
	case isCompiler:
		return errorf(compilerMissing, "the compiler (IGC), %s, is not installed", l.Name).
			seen(searched).
			fix(d.installCompiler(l.Name))
	}

	install := "# Reinstall the package that needs it, or install the one that holds it."
	if l.Name == gmmName {
		install = d.install(d.packages().gmm, "Intel's gmmlib")
	}
	neededBy := cmp.Or(l.NeededBy, "every program") // the C library has no other parent
	return errorf(dependencyMissing, "%s needs %s, which is not installed", neededBy, l.Name).
		seen(searched).
		fix(install)
}

// secondCopy notes a sound library that hides another, which is often meant.
func secondCopy(f *facts, l ldso.Library) *finding {
	severity := report.SeverityInfo
	hidesNewer := fileVersion(l.Path).olderThan(fileVersion(l.Hides))
	if hidesNewer && !f.probe.passed() {
		severity = report.SeverityWarn
	}
	note := shadowed(severity, f, l)
	if severity == report.SeverityWarn || slices.Contains(f.cure, l.Variable) {
		note.explains(initFailed, gpuNotListed, compilerMismatch, buildFailed, executionFailed)
	}
	return note
}

// shadowed tells of a library that the linker finds ahead of another copy.
func shadowed(severity report.Severity, f *facts, l ldso.Library) *finding {
	return newFinding(severity, libraryShadowed, "%s hides %s", l.Path, l.Hides).
		seen(l.Name + " is found first through " + cmp.Or(l.Variable, "the linker's search path")).
		fix(unshadow(f, l)...)
}

// unshadow is the fix that takes a library out of the linker's search.
func unshadow(f *facts, l ldso.Library) []string {
	switch l.Variable {
	case "":
		copied := f.names.quote(path.Join(l.Dir, l.Name))
		return []string{
			"# Unless it is there on purpose, uninstall that copy, or set it aside:",
			"sudo mkdir -p /var/tmp/set-aside && sudo mv " + copied + "* /var/tmp/set-aside && sudo ldconfig",
		}
	case libraryPath:
		unwanted := func(dir string) bool { return dir == "" || path.Clean(dir) == l.Dir }
		rest := slices.DeleteFunc(strings.Split(f.env[libraryPath], ":"), unwanted)
		if len(rest) > 0 {
			return []string{"export LD_LIBRARY_PATH=" + f.names.quote(strings.Join(rest, ":"))}
		}
	}
	return []string{"unset " + l.Variable}
}
