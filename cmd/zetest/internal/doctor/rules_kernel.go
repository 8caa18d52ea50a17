package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/family"
)

// The kernel's drivers for Intel GPUs.
const (
	i915 = "i915"
	xe   = "xe"
)

// kernelDriver says why no driver that can run the GPU is bound to it.
func kernelDriver(f *facts, g gpu) *finding {
	module := g.Family.Module
	switch {
	case g.KernelDriver == xe, g.KernelDriver == i915 && module != xe:
		return nil
	case g.KernelDriver == "" && g.RenderNode != "":
		return infof(unknown, "the kernel driver of %s is unknown", g)
	case g.Family.Support == family.Unknown:
		return unknownAndUnbound(f, g)
	case g.KernelDriver != "":
		kernel := cmp.Or(g.Family.Kernel, "of the newest release")
		return errorf(kernelDriverWrong, "%s is bound to %s, but needs %s", g, g.KernelDriver, module).
			seen(f.moduleRules...).
			fix("# Remove any force_probe option for it, and reboot into Linux " + kernel + " or later.")
	}
	return unbound(f, g)
}

// unknownAndUnbound is about a GPU that may be of no account. A live run shows whether it is;
// in a tree it counts if no other GPU could do the work.
func unknownAndUnbound(f *facts, g gpu) *finding {
	couldWork := func(other gpu) bool {
		driven := other.KernelDriver == i915 || other.KernelDriver == xe || other.RenderNode != ""
		return driven && other.Family.Support != family.NoLevelZero
	}
	tell := warnf
	if !f.live && !slices.ContainsFunc(f.gpus, couldWork) {
		tell = errorf
	}
	return tell(kernelDriverMissing, "neither i915 nor xe is bound to %s", g).
		seen(g.complaints...).
		fix(f.distro.upgradeKernel()).
		explains(initFailed)
}

// unbound says why a known GPU has no kernel driver.
func unbound(f *facts, g gpu) *finding {
	module := g.Family.Module
	if rules := matching(f.moduleRules, blockingRule(g)); len(rules) > 0 {
		return errorf(kernelDriverBlocked, "%s is switched off, so nothing drives %s", module, g).
			seen(rules...).
			fix("# Remove that setting, rebuild the initramfs or the boot menu, and reboot.")
	}

	stopgap := fmt.Sprintf("# As a stopgap, boot with %s.force_probe=%04x", module, g.ID)
	// A kernel that asked for the firmware knows the GPU, whatever its version.
	if parseVersion(f.kernel).before(g.Family.Kernel) && !g.logged(firmwareComplaint) {
		const message = "no kernel driver is bound to %s, which needs %s from Linux %s or later"
		return errorf(kernelTooOld, message, g, module, g.Family.Kernel).
			seen("running Linux "+f.kernel).
			seen(g.complaints...).
			fix(f.distro.upgradeKernel(), "# Then reboot.", stopgap)
	}

	missing := errorf(kernelDriverMissing, "no kernel driver is bound to %s, which needs %s", g, module).
		seen(g.complaints...)
	switch {
	case g.Family.Kernel == "" && module == i915:
		return missing.fix("# Install Intel's own i915 module, intel-i915-dkms: https://dgpu-docs.intel.com")
	case g.Family.Kernel == "":
		missing.fix(f.distro.upgradeKernel(), stopgap)
	default:
		missing.fix(
			"sudo modprobe "+module,
			"sudo dmesg | grep "+f.names.quote(g.Address),
			"# It needs Linux "+g.Family.Kernel+" or later.",
			stopgap)
	}
	// Without its firmware, xe lets go of the device.
	return cmp.Or(notRunning(f, g), missing)
}

// blockingRule matches each line of moduleRules that keeps the GPU's driver off it.
func blockingRule(g gpu) *regexp.Regexp {
	module := g.Family.Module
	refusal := fmt.Sprintf(`force_probe=\S*!(?i:%04x|\*)`, g.ID)
	ways := []string{
		`nomodeset$`,
		`blacklist ` + module + `$`,
		`install ` + module + ` \S*/(false|true)$`,
		`\S*blacklist=(\S*,)?` + module + `(,|$)`,
		`(options )?` + module + `[. ].*(modeset=0|` + refusal + `)`,
	}
	return regexp.MustCompile(`: (` + strings.Join(ways, "|") + `)`)
}

// notRunning finds a GPU that the kernel could not start, or has given up on.
func notRunning(f *facts, g gpu) *finding {
	wedged := g.logged(wedgedComplaint)
	// i915 tries several names, so one failed load proves nothing by itself.
	refused := g.logged(firmwareComplaint) && (wedged || g.KernelDriver == "")
	seenLoaded := f.live && g.KernelDriver == xe // xe binds only once its firmware is loaded
	switch {
	case refused:
		return errorf(firmwareMissing, "the kernel could not load the GuC firmware of %s", g).
			seen(g.complaints...).
			fix(f.distro.installFirmware())
	case g.firmware == absent && !seenLoaded:
		return errorf(firmwareMissing, "the GuC firmware of %s is not installed", g).
			seen("no " + g.Family.GuC + "*.bin below /lib/firmware, compressed or not").
			fix(f.distro.installFirmware())
	case wedged:
		return errorf(gpuWedged, "the kernel has given up on %s", g).
			seen(g.resets...).
			seen(g.complaints...).
			fix("# Reboot. If it comes back, upgrade the kernel and the firmware.", f.distro.upgradeKernel())
	}
	return nil
}

// unreadFirmware notes a tree that leaves the firmware out.
func unreadFirmware(f *facts, g gpu) *finding {
	if f.live || g.Family.GuC == "" || g.firmware != unread {
		return nil
	}
	return infof(unknown, "whether the firmware of %s is installed is unknown", g)
}

// forcedProbe finds a GPU on a kernel that is too old for it. It goes by
// the option, as an old kernel that binds without it has backports.
func forcedProbe(f *facts, g gpu) *finding {
	forcing := regexp.MustCompile(fmt.Sprintf(`force_probe=(\S*,)?["']?(?i:%04x|\*)`, g.ID))
	rules := matching(f.moduleRules, forcing)
	if len(rules) == 0 || !parseVersion(f.kernel).before(g.Family.Kernel) {
		return nil
	}
	const message = "%s is forced onto Linux %s, but is supported only from %s"
	return warnf(kernelTooOld, message, g, f.kernel, g.Family.Kernel).
		seen(rules...).
		fix(f.distro.upgradeKernel()).
		explains(initFailed, gpuNotListed, executionFailed)
}

// logged reports whether the kernel has made such a complaint about the GPU.
func (g gpu) logged(complaint *regexp.Regexp) bool {
	return slices.ContainsFunc(g.complaints, complaint.MatchString)
}

func matching(lines []string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !pattern.MatchString(line) })
}
