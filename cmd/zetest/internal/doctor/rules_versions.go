package doctor

import (
	"fmt"

	"zetest/cmd/zetest/internal/family"
)

// driverRelease holds the GPU's generation against the installed driver.
func driverRelease(f *facts, g gpu) *Finding {
	l := f.libraries
	build := l.driverBuild()
	installed := fmt.Sprintf("the installed driver is build %d", build)
	legacy := g.Family.Support == family.Legacy
	switch {
	case legacy && l.hasLegacy && (l.legacy || build >= family.LegacySplit.Build):
		const firstToLoadLegacy = "1.17.28"
		if l.loader.found() && fileVersion(l.loader[0].Path).before(firstToLoadLegacy) && f.env[altDrivers] == "" {
			return Error.finding(loaderTooOld, "%s needs the legacy1 driver, which loaders before %s do not look for", g, firstToLoadLegacy).
				seen("loader: "+l.loader[0].Path).fix("# Upgrade the loader, or name the driver:", "export "+altDrivers+"="+legacyDriverName)
		}
	case legacy && build >= family.LegacySplit.Build:
		return Error.finding(legacyDriverNeeded, "%s needs the legacy1 driver, as releases from %s on leave it out", g, family.LegacySplit.Name).
			seen(installed).fix(f.distro.installLegacyDriver())
	case build > 0 && build < g.Since.Build:
		return Error.finding(driverTooOld, "%s needs driver release %s (build %d) or later", g, g.Since.Name, g.Since.Build).
			seen(installed).fix(newerDriver(f)...)
	case build == 0 && l.driver.found() && !f.live:
		return Info.finding(unknown, "the driver's release is unknown, as its file name does not tell")
	}
	return nil
}

func newerDriver(f *facts) []string {
	return []string{f.distro.upgrade(), "# If the distribution has none that new: " + releases}
}

// The two rules below are hints, as distributions backport the cures.

func hiddenByKernel(f *facts, g gpu) *Finding {
	const fixed, patched = 28717, 27642 // in release 24.09, and in later updates of 23.43
	build := f.libraries.driverBuild()
	if g.KernelDriver != "i915" || !parseVersion(f.kernel).atLeast("6.8") || build == 0 || build >= fixed || f.env["OverrideGpuAddressSpace"] != "" {
		return nil
	}
	severity := Warn
	if build == patched {
		severity = Info
	}
	return severity.finding(knownBadPair, "Linux 6.8 and later can hide the GPU from driver releases before 24.09").
		seen(fmt.Sprintf("Linux %s, driver build %d", f.kernel, build)).
		fix(append(newerDriver(f), "# As a stopgap: export NEOReadDebugKeys=1 OverrideGpuAddressSpace=48")...).
		explains(initFailed, gpuNotListed)
}

func hangingKernel(f *facts, g gpu) *Finding {
	v := parseVersion(f.kernel)
	affected := v.atLeast("6.6.26") && v.before("6.6.33") || v.atLeast("6.8.5") && v.before("6.9.4")
	if !affected || g.Family.Name != "Alchemist" || g.KernelDriver != "i915" {
		return nil
	}
	return Warn.finding(knownBadPair, "Linux %s can hang compute work on Alchemist", f.kernel).
		fix("# Move to 6.6.33, or to 6.9.4 or later.", f.distro.upgradeKernel()).explains(executionFailed)
}
