package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"syscall"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/output"
)

func judgeHardware(f *facts) findings {
	var list findings
	switch {
	case f.wsl != nil:
		list.add(judgeWSL(f))
	case f.busError != nil && !f.probe.listed():
		list.add(Info.finding(unknown, "the PCI bus could not be read in full").seen(f.busError.Error()))
	case len(f.gpus) == 0 && !f.probe.listed():
		list.add(Error.finding(noGPU, "there is no Intel GPU on the PCI bus").fix(
			"# Enable the integrated GPU in the firmware setup, check the card's seat and power,",
			"# or pass it to this virtual machine. To judge only the software:",
			"zetest doctor --target "+string(f.softwareTarget())))
	}
	perGPU := make([]findings, len(f.gpus))
	for i, g := range f.gpus {
		perGPU[i] = judgeGPU(f, g)
	}
	faults := make([]*Finding, len(f.gpus))
	for i := range perGPU {
		faults[i] = perGPU[i].firstError()
	}
	for i, own := range perGPU {
		if bystander(f, faults, i) {
			for _, finding := range own {
				finding.Severity, finding.suspectIn = Info, nil
			}
		}
		list.add(own...)
	}
	return list
}

// passedOver returns the GPUs that the driver leaves out, although it lists
// others and nothing is wrong below it.
func passedOver(f *facts) []gpu {
	return slices.DeleteFunc(slices.Clone(f.gpus), func(g gpu) bool {
		_, listed := f.trialOf(g)
		return listed || !f.probe.listed() || f.selected || f.env[affinityMask] != "" || spare(f, g, nil) || judgeGPU(f, g).firstError() != nil
	})
}

// spare reports whether a healthy machine may well leave the GPU unused.
func spare(f *facts, g gpu, fault *Finding) bool {
	withheld := g.node.presence == absent && (f.container || f.probe.listed() && g.RenderNode != "")
	return g.Family.Support != family.Current || g.Virtual || g.Reserved() || withheld || fault != nil && fault.Code == deviceNotPassed
}

// bystander reports whether GPU i is a spare one, beside another that works or
// that the user more likely cares about.
func bystander(f *facts, faults []*Finding, i int) bool {
	g := f.gpus[i]
	if _, listed := f.trialOf(g); listed {
		return false
	}
	if isSpare := spare(f, g, faults[i]); f.probe.listed() || !isSpare {
		return f.probe.listed() && (isSpare || f.selected)
	}
	for j, other := range f.gpus {
		newer := other.Family.Support > g.Family.Support && g.Family.Support != family.Unknown
		if j != i && (faults[j] == nil || !spare(f, other, faults[j]) || newer) {
			return true
		}
	}
	return false
}

type gpuRule func(*facts, gpu) *Finding

// judgeGPU goes up the stack, and stops at the first error: the rest follows from it.
func judgeGPU(f *facts, g gpu) findings {
	rules := []gpuRule{generation, kernelDriver, notRunning, forcedProbe, barSize, deviceNode, driverRelease, hiddenByKernel, hangingKernel}
	// What the driver has been seen to do outweighs what files suggest.
	if t, listed := f.trialOf(g); listed && t.passed() {
		rules = []gpuRule{barSize}
	} else if listed && f.simulated == nil {
		rules = []gpuRule{notRunning, forcedProbe, barSize, hangingKernel}
	} else if f.simulated != nil { // this machine's kernel plays no part
		rules = []gpuRule{driverRelease}
	}
	var list findings
	for _, rule := range rules {
		list.add(rule(f, g))
		if list.firstError() != nil {
			return list
		}
	}
	if _, listed := f.trialOf(g); !listed && g.Family.GuC != "" && g.firmware == unread && !f.live {
		list.add(Info.finding(unknown, "whether the firmware of %s is installed is unknown", g))
	}
	return list
}

func generation(_ *facts, g gpu) *Finding {
	switch {
	case g.Family.Support == family.NoLevelZero:
		return Error.finding(gpuUnsupported, "%s has no Level Zero driver", g).
			fix("# Level Zero needs Skylake or newer, and leaves out Atom parts before Alder Lake N.")
	case g.Reserved():
		return Error.finding(gpuReserved, "%s is set aside for a virtual machine", g).seen("kernel driver: " + g.KernelDriver).
			fix("# To use it here, remove its ID from the vfio-pci options, and reboot.")
	case g.Family.Support == family.Unknown:
		return Info.finding(gpuUnknown, "%s is not in zetest's table, so its needs are unknown", g).
			fix("# A new GPU needs the newest kernel, firmware and driver.")
	}
	return nil
}

func kernelDriver(f *facts, g gpu) *Finding {
	module := g.Family.Module
	switch {
	case g.KernelDriver == "xe", g.KernelDriver == "i915" && module != "xe":
		return nil
	case g.KernelDriver == "" && g.RenderNode != "":
		return Info.finding(unknown, "the kernel driver of %s is unknown", g)
	case g.Family.Support == family.Unknown:
		return Warn.finding(kernelDriverMissing, "neither i915 nor xe is bound to %s", g).seen(g.log...).
			fix(f.distro.upgradeKernel()).explains(initFailed)
	case g.KernelDriver != "":
		return Error.finding(kernelDriverWrong, "%s is bound to %s, but needs %s", g, g.KernelDriver, module).seen(f.moduleRule...).
			fix("# Remove any force_probe option for it, and reboot into Linux " + cmp.Or(g.Family.Kernel, "of the newest release") + " or later.")
	}
	blocking := regexp.MustCompile(fmt.Sprintf(
		`: (nomodeset$|blacklist %[1]s$|install %[1]s \S*/(false|true)$|\S*blacklist=(\S*,)?%[1]s(,|$)|(options )?%[1]s[. ].*(modeset=0|force_probe=\S*!(?i:%04[2]x|\*)))`, module, g.ID))
	if rules := matching(f.moduleRule, blocking); len(rules) > 0 {
		return Error.finding(kernelDriverBlocked, "%s is switched off, so nothing drives %s", module, g).seen(rules...).
			fix("# Remove that setting, rebuild the initramfs or the boot menu, and reboot.")
	}
	stopgap := fmt.Sprintf("# As a stopgap, boot with %s.force_probe=%04x", module, g.ID)
	if parseVersion(f.kernel).before(g.Family.Kernel) && len(matching(g.log, firmwareComplaint)) == 0 {
		return Error.finding(kernelTooOld, "no kernel driver is bound to %s, which needs %s from Linux %s or later", g, module, g.Family.Kernel).
			seen("running Linux "+f.kernel).seen(g.log...).fix(f.distro.upgradeKernel(), "# Then reboot.", stopgap)
	}
	missing := Error.finding(kernelDriverMissing, "no kernel driver is bound to %s, which needs %s", g, module).seen(g.log...)
	switch {
	case g.Family.Kernel == "" && module == "i915":
		return missing.fix("# Install Intel's own i915 module, intel-i915-dkms: https://dgpu-docs.intel.com")
	case g.Family.Kernel == "":
		missing.fix(f.distro.upgradeKernel(), stopgap)
	default:
		missing.fix("sudo modprobe "+module, "sudo dmesg | grep "+f.names.quote(g.Address), "# It needs Linux "+g.Family.Kernel+" or later.", stopgap)
	}
	// Without its firmware, xe lets go of the device.
	return cmp.Or(notRunning(f, g), missing)
}

// notRunning finds a GPU that the kernel could not start, or has given up on.
func notRunning(f *facts, g gpu) *Finding {
	wedged := len(matching(g.log, wedgedComplaint)) > 0
	// i915 tries several names, so one failed load proves nothing by itself.
	refused := len(matching(g.log, firmwareComplaint)) > 0 && (wedged || g.KernelDriver == "")
	switch {
	case refused:
		return Error.finding(firmwareMissing, "the kernel could not load the GuC firmware of %s", g).seen(g.log...).fix(f.distro.installFirmware())
	case g.firmware == absent && (!f.live || g.KernelDriver != "xe"): // xe binds only once it is loaded
		return Error.finding(firmwareMissing, "the GuC firmware of %s is not installed", g).
			seen("no " + g.Family.GuC + "*.bin below /lib/firmware, compressed or not").fix(f.distro.installFirmware())
	case wedged:
		return Error.finding(gpuWedged, "the kernel has given up on %s", g).seen(g.log...).
			fix("# Reboot. If it comes back, upgrade the kernel and the firmware.", f.distro.upgradeKernel())
	}
	return nil
}

// forcedProbe goes by the option, as an old kernel that binds without it has backports.
func forcedProbe(f *facts, g gpu) *Finding {
	rules := matching(f.moduleRule, regexp.MustCompile(fmt.Sprintf(`force_probe=(\S*,)?["']?(?i:%04x|\*)`, g.ID)))
	if len(rules) == 0 || !parseVersion(f.kernel).before(g.Family.Kernel) {
		return nil
	}
	return Warn.finding(kernelTooOld, "%s is forced onto Linux %s, but is supported only from %s", g, f.kernel, g.Family.Kernel).
		seen(rules...).fix(f.distro.upgradeKernel()).explains(initFailed, gpuNotListed, executionFailed)
}

func barSize(f *facts, g gpu) *Finding {
	const smallestMemory = 4 << 30 // of any card
	if !g.Family.Discrete || g.Virtual || g.BAR == 0 || g.BAR >= smallestMemory {
		return nil
	}
	// Releases 25.18 and 25.22 refuse a small BAR on i915 too.
	build := f.libraries.driverBuild()
	severity, effect := Warn, "transfers are slow"
	if _, listed := f.trialOf(g); !listed && (g.KernelDriver == "xe" || build >= 33578 && build < 34303) {
		severity, effect = Error, "the driver will not list it"
	}
	return severity.finding(smallBAR, "%s has a BAR of only %s, so %s", g, humanize.IBytes(g.BAR), effect).
		fix("# In the firmware setup, enable Resizable BAR and Above 4G Decoding, and disable CSM.")
}

func deviceNode(f *facts, g gpu) *Finding {
	name := cmp.Or(g.RenderNode, "/dev/dri")
	switch {
	case g.node.presence == unread:
		return Info.finding(unknown, "the device node of %s is unknown", g)
	case g.node.presence == absent && g.KernelDriver == "" && g.RenderNode == "":
		return nil // a consequence
	case g.node.presence == absent && f.container:
		return notPassed(f, name)
	case g.node.presence == absent:
		return Error.finding(deviceNodeMissing, "%s has no render node in /dev/dri", g).seen("expected: "+name).seen(g.log...).
			fix("sudo udevadm trigger --subsystem-match=drm", "# In a chroot or a sandbox, bind /dev/dri into it. In a container, start it with --device /dev/dri")
	case g.node.err == nil && g.unlinked:
		return Error.finding(deviceNodeMissing, "/dev/dri/by-path, where the driver looks, has no link to %s", g).
			fix("sudo udevadm trigger --subsystem-match=drm", "# In a container, mount all of /dev/dri/by-path, or none of it.")
	}
	return nodeAccess(f, g.node)
}

func notPassed(f *facts, name string) *Finding {
	return Error.finding(deviceNotPassed, "%s is not passed into this container", name).
		fix("# Start the container with: --device "+output.Line(f.names.quote(name)), "# On Kubernetes, request gpu.intel.com/i915 or gpu.intel.com/xe.")
}

func nodeAccess(f *facts, n node) *Finding {
	if n.err == nil {
		return nil
	}
	evidence := fmt.Sprintf("%s: %v (%s)", n.path, n.err, n.permissions)
	if errors.Is(n.err, syscall.EPERM) {
		return Error.finding(deviceNotPassed, "a device cgroup keeps %s from this process", n.path).seen(evidence).
			fix("# Pass it with --device, not as a volume. Under Slurm, ask for it with --gres=gpu:1")
	}
	denied := Error.finding(deviceNoAccess, "this user cannot open %s", n.path).seen(evidence)
	node := f.names.quote(n.path)
	switch {
	case !errors.Is(n.err, syscall.EACCES):
		return Error.finding(deviceNodeMissing, "%s does not lead to a device", n.path).seen(evidence).
			fix("# Restart the container, or have the node made again:", "sudo udevadm trigger --subsystem-match=drm")
	case n.path == "/dev/dri":
		return denied.fix("sudo chmod 755 /dev/dri")
	case n.groupMayUse && n.inGroup:
		return denied.fix("# The permissions allow it, so SELinux, AppArmor or a nodev mount forbids it.")
	case n.groupMayUse && f.container:
		return denied.fix(fmt.Sprintf("# Start the container with: --group-add %d", n.gid), "# With rootless Podman: --group-add keep-groups")
	case n.groupMayUse && n.gid != 0:
		group := f.names.quote(cmp.Or(n.group, fmt.Sprint(n.gid)))
		return denied.fix("sudo usermod -aG "+group+` "$USER"`, "# Then log out and in again.")
	}
	return denied.fix("sudo chgrp render "+node+" && sudo chmod 660 "+node, `sudo usermod -aG render "$USER"`,
		"# Then log out and in again. To keep the permissions after a reboot, add a udev rule.")
}

func judgeWSL(f *facts) *Finding {
	switch w := f.wsl; {
	case f.probe.listed():
		return nil
	case w.dxg.presence == unread:
		return Info.finding(unknown, "whether WSL has its GPU device, /dev/dxg, is unknown")
	case w.dxg.presence == absent:
		return Error.finding(deviceNotPassed, "WSL's GPU device, /dev/dxg, is missing").fix(
			"# In a container, start it with: --device /dev/dxg -v /usr/lib/wsl:/usr/lib/wsl",
			"# Otherwise, in Windows, install Intel's graphics driver and run: wsl --update")
	case w.dxg.err == nil && w.dxcore == absent:
		return Error.finding(wslLibraryMissing, "%s, through which the driver reaches Windows, is missing", wslLibrary).fix(
			"# In a container, start it with: -v /usr/lib/wsl:/usr/lib/wsl", "# Otherwise, in Windows, run: wsl --update")
	}
	return nodeAccess(f, f.wsl.dxg)
}

func matching(lines []string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !pattern.MatchString(line) })
}
