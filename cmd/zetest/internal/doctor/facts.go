// Package doctor says why an Intel GPU compute stack does not work.
//
// The gather files and live.go fill in facts; nothing else touches the machine.
// The rules files are pure functions from those facts to findings.
package doctor

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/doctor/ldso"
	"zetest/cmd/zetest/internal/pci"
	"zetest/cmd/zetest/internal/report"
)

type facts struct {
	scope
	distro     distro
	names      names
	kernel     string // its release; empty if unknown
	container  bool
	logRead    bool     // whether the kernel's log could be read
	moduleRule []string // lines of the kernel command line and modprobe.d about i915 or xe
	gpus       []gpu
	busError   error
	wsl        *wsl // nil outside WSL
	libraries  libraries
	versions   report.Libraries
	env        map[string]string

	probe   *probe   // the live run; nil for a tree, and after an interrupt
	standIn *probe   // a run with no real GPU, made when the gpu target lists no device
	cure    []string // variables without which the failed live run passes
}

// scope says what is being examined.
type scope struct {
	live     bool // the running machine, not a tree of files
	hardware bool // the target is an Intel GPU on a PCI bus
	// simulated is the /dev and /sys in which to look for it, or nil for the machine's own.
	simulated    fs.FS
	hasSimulator bool
	driver       string // a driver library that replaces Intel's installed one
	selected     bool   // only some devices were asked for
}

type gpu struct {
	pci.GPU
	firmware presence
	log      []string // the kernel's complaints about it
	resets   []string // what the kernel says of its hangs and resets
	node     node
	// unlinked says that /dev/dri/by-path has entries, but none for this GPU.
	unlinked bool
}

type presence int

const (
	unread presence = iota
	absent
	present
)

type node struct {
	presence
	path        string
	err         error  // from opening it for reading and writing
	permissions string // such as "crw-rw---- 0:109"
	gid         int
	group       string // the name of gid, if it has one
	groupMayUse bool
	inGroup     bool // this process has gid
}

type wsl struct {
	dxg    node
	dxcore presence
}

// chain is a library followed by what it needs.
type chain []ldso.Library

func (c chain) found() bool { return len(c) > 0 && c[0].Path != "" }

type libraries struct {
	readable bool // there are library folders to look in
	// whole says that the system's own libraries are there too, so that a
	// missing or unreadable one is a fault and not a gap in a partial tree.
	whole bool

	loader, driver, compiler chain
	// legacy says that driver is the legacy1 one, since only old GPUs are present.
	legacy bool
	// hasLegacy says that the legacy1 driver is installed.
	hasLegacy bool
	// otherCompiler is an installed IGC of another major version than the driver's.
	otherCompiler string
	// inConda holds the libraries that would be too old in the active conda environment.
	inConda chain
}

// probe is the outcome of a live run.
type probe struct {
	target    string
	simulated fs.FS  // as in scope
	failure   string // why no device was listed
	hung      bool
	trials    []trial
}

// trial is one device's module build and kernel run.
type trial struct {
	device, address string
	queryFailure    string
	buildFailure    string
	runFailure      string
	// ailment says that runFailure is the device's own doing.
	ailment  *report.Ailment
	built    bool
	executed bool // false on a dry target
}

func (t trial) passed() bool {
	return t.queryFailure == "" && t.buildFailure == "" && t.runFailure == ""
}

func (p *probe) passed() bool {
	return p.listed() && !slices.ContainsFunc(p.trials, func(t trial) bool { return !t.passed() })
}

func (p *probe) listed() bool { return p != nil && len(p.trials) > 0 }

// built reports whether the loader, a driver and its compiler are proven to work.
func (p *probe) built() bool {
	return p.listed() && slices.ContainsFunc(p.trials, func(t trial) bool { return t.built })
}

// trialOf returns the live run's trial of a GPU, if the driver listed it.
func (f *facts) trialOf(g gpu) (trial, bool) {
	if f.probe != nil {
		for _, t := range f.probe.trials {
			if t.address == g.Address || t.address == "" && len(f.gpus) <= len(f.probe.trials) {
				return t, true
			}
		}
	}
	return trial{}, false
}

// driverBuild returns the build number in the file name of Intel's driver, or 0.
func (l libraries) driverBuild() int {
	if !l.driver.found() || !strings.HasPrefix(path.Base(l.driver[0].Name), intelDriver) {
		return 0
	}
	// A build from source may carry any small number.
	if v := fileVersion(l.driver[0].Path); len(v) >= 3 && v[2] > 10000 {
		return v[2]
	}
	return 0
}

type version []int

var dottedNumbers = regexp.MustCompile(`^\d+(\.\d+)*`)

// parseVersion reads the numbers that s starts with: 6.8.5 from "6.8.5-arch1".
func parseVersion(s string) version {
	var v version
	for part := range strings.SplitSeq(dottedNumbers.FindString(s), ".") {
		if n, err := strconv.Atoi(part); err == nil {
			v = append(v, n)
		}
	}
	return v
}

func fileVersion(file string) version {
	_, suffix, _ := strings.Cut(path.Base(file), ".so.")
	return parseVersion(suffix)
}

// before and atLeast are both false for an unknown version.
func (v version) before(limit string) bool {
	return len(v) > 1 && slices.Compare(v, parseVersion(limit)) < 0
}

func (v version) atLeast(limit string) bool { return len(v) > 1 && !v.before(limit) }
