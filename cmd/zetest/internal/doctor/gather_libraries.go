package doctor

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/doctor/rootfs"
	"zetest/cmd/zetest/internal/family"
)

const (
	loaderName       = "libze_loader.so.1"
	intelDriver      = "libze_intel_gpu" // how the name of each starts
	driverName       = "libze_intel_gpu.so.1"
	legacyDriverName = "libze_intel_gpu_legacy1.so.1"
	gmmName          = "libigdgmm.so.12"
	compiler1Name    = "libigc.so.1"
	compiler2Name    = "libigc.so.2"
)

// compilerNames lists IGC's major versions. A driver is built for exactly one.
var compilerNames = []string{compiler2Name, compiler1Name}

// dynamicLinkerNames are those of x86-64 and of 64-bit Arm.
var dynamicLinkerNames = []string{"ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}

func isIntelDriver(file string) bool { return strings.HasPrefix(path.Base(file), intelDriver) }

func (f *facts) gatherLibraries(tree rootfs.Tree) {
	options := ldso.Options{
		LibraryPath: f.env[libraryPath],
		Preload:     f.env["LD_PRELOAD"],
		AssumeCache: !f.live,
	}
	f.libraries = f.loadStack(ldso.New(tree, options))

	// A conda program looks in its environment's folder before anywhere else.
	if prefix := f.env["CONDA_PREFIX"]; prefix != "" {
		condaDir := path.Join(prefix, "lib")
		options.LibraryPath = condaDir + ":" + options.LibraryPath
		for _, library := range f.loadStack(ldso.New(tree, options)).all() {
			if library.Dir == condaDir && len(library.Lacks) > 0 {
				f.libraries.inConda = append(f.libraries.inConda, library)
			}
		}
	}
}

// loadStack follows the order in which a program and its zeInit load libraries.
func (f *facts) loadStack(linker *ldso.Linker) libraries {
	l := libraries{readable: f.live || linker.HasLibraries()}
	libc := linker.Find(ldso.Libc)
	l.whole = f.live || !libc.Faulty() || hasDynamicLinker(linker)
	// If a partial tree leaves it out, it shows up later, as one more dependency that is unknown.
	if l.whole || libc.Path != "" {
		loaded := linker.Load(ldso.Libc)
		if !f.live { // on a live machine, this very process shows that it loads
			l.libc = loaded
		}
	}
	l.loader = linker.Load(loaderName)
	l.driver = linker.Load(f.chooseDriver(linker, &l))
	f.loadCompiler(linker, &l)
	return l
}

// hasDynamicLinker shows a tree to be a whole system even though its C library is missing or empty.
func hasDynamicLinker(linker *ldso.Linker) bool {
	return slices.ContainsFunc(dynamicLinkerNames, func(name string) bool { return !linker.Find(name).Faulty() })
}

// chooseDriver names the driver that would serve the target, and notes in l what else it came across.
func (f *facts) chooseDriver(linker *ldso.Linker, l *libraries) string {
	hasParticularGPUs := f.hardware || f.dryModel != nil
	if f.driver != "" || !hasParticularGPUs {
		return cmp.Or(f.driver, driverName)
	}
	name := driverName
	l.hasLegacy = linker.Find(legacyDriverName).Path != ""
	l.legacy = l.hasLegacy && f.onlyLegacyGPUs()
	if l.legacy {
		name = legacyDriverName
	}
	if !f.hardware {
		return name // a dry target drops the variable that names alternatives
	}

	for alternative := range strings.SplitSeq(f.env[altDrivers], ",") {
		if alternative == "" || linker.Find(alternative).Path == "" {
			continue
		}
		l.hasAlternative = true
		if isIntelDriver(alternative) {
			name = alternative
		}
	}
	return name
}

// loadCompiler loads the IGC that the driver in l wants, if it wants one.
func (f *facts) loadCompiler(linker *ldso.Linker, l *libraries) {
	wanted := linker.Mentions(l.driver[0], compilerNames...)
	isInstalledDriver := f.driver == "" && l.driver.found()
	if wanted == "" && !isInstalledDriver {
		return
	}
	for _, name := range compilerNames {
		if other := linker.Find(name); other.Path != "" && name != wanted {
			l.otherCompiler = other.Path
			wanted = cmp.Or(wanted, name) // a driver that does not say may want either
		}
	}
	l.compiler = linker.Load(cmp.Or(wanted, compilerFor(l.driverBuild())))
}

// compilerFor guesses which IGC a driver wants, where its file does not say.
func compilerFor(build int) string {
	const firstWithIGC2 = 31740 // release 24.45
	if build > 0 && build < firstWithIGC2 {
		return compiler1Name
	}
	return compiler2Name
}

// onlyLegacyGPUs reports whether the legacy1 driver is the one that the target needs.
func (f *facts) onlyLegacyGPUs() bool {
	if f.dryModel != nil {
		return f.dryModel.Family.Support == family.Legacy
	}
	has := func(support family.Support) bool {
		return slices.ContainsFunc(f.gpus, func(g gpu) bool { return g.Family.Support == support && !g.Reserved() })
	}
	return has(family.Legacy) && !has(family.Current) && !has(family.Unknown)
}
