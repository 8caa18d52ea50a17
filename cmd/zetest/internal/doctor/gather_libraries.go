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
	wslLibrary       = "/usr/lib/wsl/lib/libdxcore.so"
)

// compilerNames lists IGC's major versions. A driver is built for exactly one.
var compilerNames = []string{"libigc.so.2", "libigc.so.1"}

func (f *facts) gatherLibraries(tree rootfs.Tree) {
	options := ldso.Options{LibraryPath: f.env["LD_LIBRARY_PATH"], Preload: f.env["LD_PRELOAD"], AssumeCache: !f.live}
	f.libraries = f.loadStack(ldso.New(tree, options))

	// A conda program looks in its environment's folder before anywhere else.
	if prefix := f.env["CONDA_PREFIX"]; prefix != "" {
		dir := path.Join(prefix, "lib")
		options.LibraryPath = dir + ":" + options.LibraryPath
		f.libraries.inConda = slices.DeleteFunc(f.loadStack(ldso.New(tree, options)).all(), func(l ldso.Library) bool {
			return l.Dir != dir || len(l.Lacks) == 0
		})
	}
}

// loadStack follows the order in which zeInit loads libraries.
func (f *facts) loadStack(linker *ldso.Linker) libraries {
	libc := linker.Load("libc.so.6")[0]
	l := libraries{readable: f.live || linker.HasLibraries(), whole: f.live || !libc.Faulty()}
	l.loader = linker.Load(loaderName)

	name := driverName
	if f.hardware && f.driver == "" {
		legacy := linker.Find(legacyDriverName)
		l.hasLegacy = legacy.Path != ""
		if l.legacy = l.hasLegacy && f.onlyLegacyGPUs(); l.legacy {
			name = legacyDriverName
		}
		for alternative := range strings.SplitSeq(f.env[altDrivers], ",") {
			if strings.HasPrefix(path.Base(alternative), intelDriver) && linker.Find(alternative).Path != "" {
				name = alternative
			}
		}
	}
	l.driver = linker.Load(cmp.Or(f.driver, name))

	wanted := linker.Mentions(l.driver[0], compilerNames...)
	if wanted == "" && (f.driver != "" || !l.driver.found()) {
		return l
	}
	for _, name := range compilerNames {
		if other := linker.Find(name); other.Path != "" && name != wanted {
			l.otherCompiler = other.Path
			wanted = cmp.Or(wanted, name) // a driver that does not say may want either
		}
	}
	l.compiler = linker.Load(cmp.Or(wanted, compilerFor(l.driverBuild())))
	return l
}

// compilerFor guesses which IGC a driver wants, where its file does not say.
func compilerFor(build int) string {
	const firstWithIGC2 = 31740 // release 24.45
	if build > 0 && build < firstWithIGC2 {
		return "libigc.so.1"
	}
	return "libigc.so.2"
}

func (f *facts) onlyLegacyGPUs() bool {
	has := func(support family.Support) bool {
		return slices.ContainsFunc(f.gpus, func(g gpu) bool { return g.Family.Support == support && !g.Reserved() })
	}
	return has(family.Legacy) && !has(family.Current) && !has(family.Unknown)
}

func (l libraries) all() chain { return slices.Concat(l.loader, l.driver, l.compiler) }
