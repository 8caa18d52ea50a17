package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"zetest/cmd/zetest/internal/doctor/rootfs"
)

// kernelBanner starts /proc/version, and the log of each boot.
const kernelBanner = "Linux version "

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
			rule, _, _ := strings.Cut(line, "#")
			if gpuModule.MatchString(rule) {
				rules = append(rules, file+": "+strings.Join(strings.Fields(rule), " "))
			}
		}
	}
	return rules
}

// kernelLog returns the log since the last boot, or "" if it cannot be read.
func (f *facts) kernelLog(tree rootfs.Tree) string {
	const mostBytes = 4 << 20
	if f.live {
		buffer := make([]byte, mostBytes)
		size, err := unix.Klogctl(unix.SYSLOG_ACTION_READ_ALL, buffer)
		if err != nil {
			return ""
		}
		return string(buffer[:size])
	}
	log := cmp.Or(tree.Text("/var/log/dmesg"), tree.Text("/var/log/kern.log"))
	lastBoot := max(strings.LastIndex(log, kernelBanner), 0)
	return log[lastBoot:]
}

// These match the words of both i915 and xe.
var (
	firmwareComplaint = regexp.MustCompile(
		`GuC firmware \S+ fetch failed|Unsupported GuC|load (for )?\S+_guc_\S+ (failed|\(-2\))`)
	wedgedComplaint = regexp.MustCompile(`declar\w+ .*wedged`)
	resetComplaint  = regexp.MustCompile(`GPU HANG|Resetting |Engine reset|Timedout job|trying reset`)
	otherComplaint  = regexp.MustCompile(
		`probe .*failed|force_probe|not (properly|officially) supported|GuC init\w* failed`)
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
		matchesLine := func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) }
		if start >= 0 && slices.ContainsFunc(patterns, matchesLine) {
			lines = append(lines, "kernel log: "+strings.TrimSpace(line[start:]))
		}
	}
	return lines[max(len(lines)-mostLines, 0):]
}
