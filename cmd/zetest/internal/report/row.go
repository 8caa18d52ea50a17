package report

import "strings"

// NoDevice is the device of a result about the whole stack.
const NoDevice = -1

// The results that appear only when something is wrong beyond any one check.
const (
	DeviceCount    = "stack/device-count"
	DeviceHealth   = "stack/device-health"
	DeviceListed   = "stack/device-listed"
	DeviceQuery    = "stack/device-query"
	ParallelBuilds = "stack/parallel-builds"
	Shutdown       = "stack/shutdown"
)

// The names under which a JUnit report and a fleet's findings tell of a whole run: one that had
// no device, and one that was cut short or in which nothing passed.
const (
	StackUsable  = "stack/usable"
	StackVerdict = "stack/verdict"
)

// AboutStack reports whether a name is one of those, whose absence is good news.
func AboutStack(name string) bool { return Group(name) == "stack" }

// Group is the first part of a check's or a benchmark's name.
func Group(name string) string {
	group, _, _ := strings.Cut(name, "/")
	return group
}

// Row is what the results of checks and of benchmarks have in common.
type Row struct {
	Name   string `json:"name"`
	Device int    `json:"device"` // a device's index, or NoDevice
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// InBuild says that it failed in the compiler, before any work reached the device.
	InBuild bool `json:"in_build,omitempty"`
	// Ailment is set on the one result that found the device unwell.
	Ailment *Ailment `json:"ailment,omitempty"`
}

// Key tells a result from every other in its report, and finds it again in another report.
type Key struct {
	Name   string
	Device int
	// SweptBytes is the size that --sweep asked for. It is 0 where a benchmark picks its own size
	// from what the driver reports, which a new driver can change, and a failure can leave unset.
	SweptBytes int
}

// Run is a document of results on a target: [*Checks], [*Benchmarks] or [*Burn].
type Run interface {
	Document
	Head() *Header
	// Rows lists all that the verdict rests on.
	Rows() []Row
	Verdict() Verdict
}
