package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"zetest/cmd/zetest/internal/doctor/rootfs"
	"zetest/cmd/zetest/internal/pci"
)

// gather reads everything that files can tell.
func gather(tree rootfs.Tree, s scope, environ []string) *facts {
	f := &facts{
		scope:     s,
		distro:    parseOSRelease(cmp.Or(tree.Text("/etc/os-release"), tree.Text("/usr/lib/os-release"))),
		kernel:    kernelRelease(tree),
		container: pci.InContainer(tree),
		env:       map[string]string{},
	}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		f.env[name] = value
	}
	f.container = f.container || s.live && cmp.Or(f.env["container"], f.env["KUBERNETES_SERVICE_HOST"]) != ""
	f.names = gatherNames(tree, f.env)
	if s.hardware && s.simulated != nil {
		f.gatherSimulated()
	} else if s.hardware {
		f.gatherHardware(tree)
	}
	f.gatherLibraries(tree)
	f.gatherVersions(tree)
	return f
}

func kernelRelease(tree rootfs.Tree) string {
	banner := strings.TrimPrefix(tree.Text("/proc/version"), "Linux version ")
	// The rest of the banner names whoever built the kernel, and where.
	release, _, _ := strings.Cut(cmp.Or(tree.Text("/proc/sys/kernel/osrelease"), banner), " ")
	return release
}

func (f *facts) gatherHardware(tree rootfs.Tree) {
	var gpus []pci.GPU
	gpus, f.busError = pci.IntelGPUs(tree)
	if len(gpus) == 0 && (tree.Exists("/dev/dxg") || strings.Contains(strings.ToLower(f.kernel), "microsoft")) {
		f.wsl = &wsl{dxg: f.inspectNode(tree, "/dev/dxg"), dxcore: f.look(tree, "/usr/lib", wslLibrary)}
		return
	}
	f.moduleRule = moduleRules(tree)
	log := f.kernelLog(tree)
	f.logRead = log != ""
	links, _ := fs.ReadDir(tree, "/dev/dri/by-path")
	for _, found := range gpus {
		g := gpu{GPU: found, firmware: f.findFirmware(tree, found), log: complaints(log, found.Address)}
		g.resets = logLines(log, found.Address, resetComplaint)
		// A partial copy of sysfs may not say which node is whose.
		if nodes := tree.Match("/dev/dri/renderD*"); !f.live && g.KernelDriver != "" && g.RenderNode == "" && len(nodes) > 0 {
			if len(nodes) == 1 && len(gpus) == 1 {
				g.node = f.inspectNode(tree, nodes[0])
			}
		} else {
			g.node = f.inspectNode(tree, g.Node(tree))
		}
		g.unlinked = len(links) > 0 && !slices.ContainsFunc(links, func(link fs.DirEntry) bool {
			return strings.HasSuffix(link.Name(), g.Address+"-render")
		})
		f.gpus = append(f.gpus, g)
	}
}

// A simulated GPU has no firmware, kernel log or permissions that could be wrong.
func (f *facts) gatherSimulated() {
	var gpus []pci.GPU
	gpus, f.busError = pci.IntelGPUs(f.simulated)
	for _, found := range gpus {
		f.gpus = append(f.gpus, gpu{GPU: found, node: node{presence: present, path: found.Node(f.simulated), permissions: "simulated"}})
	}
}

// look tells a missing file from a tree that leaves out its whole folder.
func (f *facts) look(tree rootfs.Tree, folder, name string) presence {
	_, err := tree.Stat(name)
	switch {
	case name != "" && err == nil:
		return present
	case (name == "" || errors.Is(err, fs.ErrNotExist)) && (f.live || tree.Exists(folder)):
		return absent
	}
	return unread
}

func (f *facts) inspectNode(tree rootfs.Tree, name string) node {
	n := node{presence: f.look(tree, "/dev", name), path: name}
	if n.presence != present {
		// A folder that cannot be entered hides the nodes in it.
		if _, err := tree.Stat("/dev/dri/renderD128"); errors.Is(err, fs.ErrPermission) {
			return f.describeNode(tree, node{presence: present, path: "/dev/dri", err: syscall.EACCES})
		}
		return n
	}
	resolved, _ := tree.Resolve(name)
	host := tree.Host(resolved)
	if f.live {
		var fd int
		if fd, n.err = unix.Open(host, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); n.err == nil {
			unix.Close(fd)
		}
	} else if err := unix.Access(host, unix.R_OK); errors.Is(err, syscall.EACCES) {
		// Only reading counts, since a tree is often unpacked or mounted read-only.
		n.err = err
	}
	return f.describeNode(tree, n)
}

func (f *facts) describeNode(tree rootfs.Tree, n node) node {
	info, err := tree.Stat(n.path)
	if err != nil {
		return n
	}
	stat := info.Sys().(*syscall.Stat_t)
	groups, _ := os.Getgroups()
	n.gid = int(stat.Gid)
	n.inGroup = slices.Contains(append(groups, os.Getegid()), n.gid)
	n.groupMayUse = info.Mode()&0o060 == 0o060
	n.permissions = fmt.Sprintf("mode %04o, owner %d, group %d", info.Mode().Perm(), stat.Uid, n.gid)
	for line := range strings.Lines(tree.Text("/etc/group")) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == strconv.Itoa(n.gid) {
			n.group = fields[0]
		}
	}
	return n
}

func (f *facts) findFirmware(tree rootfs.Tree, g pci.GPU) presence {
	if g.Family.GuC == "" || g.Virtual {
		return unread
	}
	roots := []string{"/lib/firmware", "/usr/lib/firmware"}
	if custom := tree.Text("/sys/module/firmware_class/parameters/path"); custom != "" {
		roots = append(roots, custom)
	}
	for _, root := range roots {
		for _, folder := range []string{"", "updates", f.kernel, "updates/" + f.kernel} {
			// The pattern takes any version, compressed or not; Exists drops dead links.
			if slices.ContainsFunc(tree.Match(path.Join(root, folder, g.Family.GuC)+"*.bin*"), tree.Exists) {
				return present
			}
		}
	}
	// A container does not see the host's firmware, and not every container says that it is one.
	if !f.container && (slices.ContainsFunc(roots, tree.Exists) || f.live && g.KernelDriver == "") {
		return absent
	}
	return unread
}

var gpuModule = regexp.MustCompile(`\b(i915|xe|nomodeset)\b`)

// moduleRules returns what the boot options and modprobe.d say of the GPU
// drivers, as "FILE: TEXT". The other boot options may name hosts or disks.
func moduleRules(tree rootfs.Tree) []string {
	var rules []string
	for option := range strings.FieldsSeq(tree.Text("/proc/cmdline")) {
		if gpuModule.MatchString(option) {
			rules = append(rules, "/proc/cmdline: "+option)
		}
	}
	for _, file := range tree.Match("/etc/modprobe.d/*.conf", "/usr/lib/modprobe.d/*.conf") {
		for line := range strings.Lines(tree.Text(file)) {
			if line, _, _ = strings.Cut(line, "#"); gpuModule.MatchString(line) {
				rules = append(rules, file+": "+strings.Join(strings.Fields(line), " "))
			}
		}
	}
	return rules
}

// kernelLog returns the log since the last boot, or "" if it cannot be read.
func (f *facts) kernelLog(tree rootfs.Tree) string {
	if f.live {
		buffer := make([]byte, 4<<20)
		n, _ := unix.Klogctl(unix.SYSLOG_ACTION_READ_ALL, buffer)
		return string(buffer[:max(n, 0)])
	}
	log := cmp.Or(tree.Text("/var/log/dmesg"), tree.Text("/var/log/kern.log"))
	return log[max(strings.LastIndex(log, "Linux version "), 0):]
}

var (
	firmwareComplaint = regexp.MustCompile(`GuC firmware \S+ fetch failed|Unsupported GuC|load (for )?\S+_guc_\S+ (failed|\(-2\))`)
	wedgedComplaint   = regexp.MustCompile(`declar\w+ .*wedged`)
	resetComplaint    = regexp.MustCompile(`GPU HANG|Resetting |Engine reset|Timedout job|trying reset`)
	otherComplaint    = regexp.MustCompile(`probe .*failed|force_probe|not (properly|officially) supported|GuC init\w* failed`)
)

// complaints returns the last few log lines that say why a device does not run.
func complaints(log, address string) []string {
	return logLines(log, address, firmwareComplaint, wedgedComplaint, otherComplaint)
}

// logLines returns the last few lines about a device that match a pattern. Each starts
// at the device's address, since what comes before may name the host.
func logLines(log, address string, patterns ...*regexp.Regexp) []string {
	const mostLines = 8
	var lines []string
	for line := range strings.Lines(log) {
		start := strings.Index(line, address)
		if start >= 0 && slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(line) }) {
			lines = append(lines, "kernel log: "+strings.TrimSpace(line[start:]))
		}
	}
	return lines[max(len(lines)-mostLines, 0):]
}
