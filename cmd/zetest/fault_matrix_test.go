package main

import (
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
)

// The tables of the fault matrix. faults_test.go runs them, and docs/faults.md says what each fault does.

// flips say whose output each check compares. The first row that matches counts, so a new check must
// notice a wrong bit from its kernel unless it is listed here or in writeNothing.
var flips = []struct {
	fault  string
	checks pattern.List
}{
	{"flip-fill-output", pattern.List{"memory/fill*", "program/fill"}},
	{"flip-copy-output", pattern.List{
		"memory/copy", "memory/region*", "multi/peer-copy", "engine/*/copy-engine", "program/copy", "program/region",
		"sync/event/pageable-source",
	}},
	{"flip-image-output", pattern.List{"image/copy", "image/largest"}},
	// These compare one of their kernel's many columns, which a flip seldom hits.
	{"drop-launch", pattern.List{"math/*-zero-sign"}},
	{"flip-kernel-output", pattern.List{"*"}},
}

// writeNothing are the checks that judge only the driver's answers.
var writeNothing = pattern.List{
	"sync/timestamp/global", "subgroup/spill-reported", "subgroup/no-spill", "kernel/link/missing-symbol",
	"stream/memory/query", "stream/memory/free", "stream/event-reset",
}

// faultTable gives, for each fault, checks of which every one must catch it.
type faultTable map[string]pattern.List

// catch tells whether a result counts as catching a fault.
type catch func(report.Result) bool

var faultMatrix = []struct {
	catchers faultTable
	over     testBed
	caught   catch
}{
	{workFaults, overCPU, byItsOwnComparison},
	{narrowFaults, overCPU, byItsOwnComparison},
	{orderingFaults, overCPU, byItsOwnComparison},
	{clockFaults, overCPU, byItsOwnComparison},
	{answerFaults, overCPU, byItsOwnComparison},
	{compilerFaults, overDry, byItsOwnComparison},
	{harnessFaults, overCPU, noticed},
}

// testedElsewhere are the faults that no one check is to notice: slowness, and trouble with a whole device.
var testedElsewhere = []string{"slow", "fail-query", "vanish"}

var workFaults = faultTable{
	"drop-launch":                     {"usm/round-trip"},
	"drop-last-group":                 {"kernel/index-*"},
	"ignore-fill-offset":              {"memory/fill"},
	"truncate-copy":                   {"memory/copy/host-to-host"},
	"launch-ignores-count-y":          {"kernel/index-2d", "kernel/index-3d"},
	"with-arguments-drops-last-group": {"stream/launch-with-arguments"},
	"with-arguments-keeps-group-size": {"stream/launch-with-arguments"},
	"image-ignores-origin":            {"image/copy"},
	"image-first-slice-only":          {"image/copy/3d", "image/largest/3d"},
	"sampler-always-nearest":          {"image/sample/linear"},
	"sampler-always-linear":           {"image/sample/nearest"},
	"sampler-always-clamps":           {"image/sample"},
	"eviction-zeroes":                 {"stream/memory/resident"},
	"ignore-spec-constants":           {"kernel/specialization-constants"},
}

// narrowFaults lie in one dimension of one command, where no hand-picked size may ever go.
var narrowFaults = byCatcher(map[string][]string{
	"program/copy": {
		"copy-drops-single-byte", "copy-misaligned-source", "copy-misaligned-destination",
		"copy-short-from-pageable", "copy-short-to-pageable", "copy-short-in-shared",
		"copy-short-within-allocation", "immediate-copy-short", "copy-engine-copy-short", "offloaded-copy-short",
	},
	"program/fill": {
		"fill-drops-single-pattern", "fill-skips-zeros", "fill-skips-ones", "fill-cuts-long-pattern",
		"fill-short-if-misaligned", "fill-short-on-fast-path", "fill-short-in-host", "fill-short-in-shared",
		"immediate-fill-short", "copy-engine-fill-short",
	},
	"program/region": {
		"region-first-slice-only", "region-ignores-source-z", "region-ignores-destination-z",
		"region-stops-at-16384-columns", "region-stops-at-16384-rows", "region-narrow-if-one-row",
		"region-narrow-if-packed", "region-narrow-from-pageable", "region-narrow-to-pageable",
		"immediate-region-narrow", "copy-engine-region-narrow",
	},
	"program/launch": {
		"launch-stops-at-65535-groups", "launch-ignores-count-y", "launch-ignores-count-z", "launch-ignores-size-z",
		"immediate-drops-last-group", "arguments-stale-past-4", "arguments-stale-past-16", "arguments-drop-zero",
		"arguments-cut-at-4-bytes", "arguments-cut-at-16-bytes", "arguments-align-pointers",
	},
	"program/order": {
		"first-wait-only", "last-wait-only", "first-8-waits-only", "barrier-first-wait-only",
		"wait-first-wait-only", "copy-first-wait-only", "region-first-wait-only", "fill-first-wait-only",
		"launch-first-wait-only", "pageable-copy-drops-waits", "first-8-lists-only",
	},
	"program/large": {
		"copy-short-at-4mib", "copy-stops-at-4mib", "copy-stops-at-16mib", "copy-loses-seam",
		"copy-loses-remainder", "copy-large-misaligned", "pageable-copy-stops-at-4mib",
		"immediate-copy-stops-at-4mib", "copy-engine-copy-stops-at-4mib", "fill-stops-at-4mib",
		"fill-stops-at-16mib", "fill-loses-remainder", "copy-engine-fill-stops-at-4mib",
	},
})

// byCatcher makes a table from the faults that each check must catch.
func byCatcher(faults map[string][]string) faultTable {
	table := faultTable{}
	for catcher, names := range faults {
		for _, fault := range names {
			table[fault] = append(table[fault], catcher)
		}
	}
	return table
}

// Each check in claimOrder must be in orderingFaults or in claimNoOrder.
var (
	claimOrder   = pattern.List{"sync", "*/*order", "stream/wait", "stream/events", "stream/transfers"}
	claimNoOrder = pattern.List{"sync/timestamp", "sync/list/reset", "sync/list/captured-arguments", "sync/threads"}
)

var orderingFaults = faultTable{
	"drop-barriers": {
		"sync/barrier", "sync/chain", "sync/fence", "sync/queue-wait", "sync/list/reuse",
		"sync/immediate/asynchronous", "sync/event/host-to-device", "sync/event/device-to-host",
		"sync/event/across-queues", "engine/every-queue/compute-engine", "stream/memory/recycle", "image/order",
		"program/order",
	},
	"drop-waits": {
		"sync/event/in-list", "sync/event/host-to-device", "sync/event/across-*", "sync/event/reset",
		"sync/event/pageable-source", "sync/immediate/asynchronous", "stream/events", "image/order", "program/order",
	},
	"signal-early": {
		"sync/fence", "sync/event/device-to-host", "sync/immediate/asynchronous", "stream/events",
	},
	"event-signals-early": {"sync/event/device-to-host", "sync/immediate/asynchronous", "stream/events"},
	"queue-wait-early":    {"sync/queue-wait"},
	"list-wait-early":     {"stream/wait", "stream/in-order/immediate", "stream/transfers"},
	"ignore-in-order": {
		"stream/in-order", "stream/wait", "stream/events/ordinary", "stream/transfers", "program/order",
	},
	"reused-event-stays-signalled": {"stream/events/counter-*"},
	"ignore-synchronous":           {"sync/immediate/synchronous"},
	"host-ignores-event-reset": {
		"sync/event/reset", "stream/events/ordinary", "stream/event-reset", "program/order",
	},
	"list-ignores-event-reset":   {"sync/event/reset", "program/order"},
	"immediate-drops-waits":      {"sync/immediate/asynchronous", "stream/events", "program/order"},
	"copy-engine-drops-waits":    {"sync/event/across-engines", "program/order"},
	"first-list-only":            {"sync/list/several", "program/order"},
	"list-stops-at-256-commands": {"sync/chain", "program/order"},
}

var clockFaults = faultTable{
	"wrong-timer":                 {"sync/timestamp"},
	"global-clock-fast":           {"sync/timestamp/global"},
	"global-clock-slow":           {"sync/timestamp/global"},
	"global-clock-stopped":        {"sync/timestamp/global"},
	"kernel-clock-fast":           {"sync/timestamp/rate"},
	"kernel-clock-slow":           {"sync/timestamp/rate"},
	"kernel-clock-stopped":        {"sync/timestamp/rate", "sync/timestamp/kernel"},
	"timestamps-repeat":           {"sync/timestamp/rate", "sync/timestamp/kernel"},
	"timestamps-equal":            {"sync/timestamp/kernel"},
	"timestamps-one-tick":         {"sync/timestamp/kernel"},
	"timestamps-short":            {"sync/timestamp/kernel"},
	"timestamps-reversed":         {"sync/timestamp/kernel"},
	"timestamps-overlap":          {"sync/timestamp/kernel"},
	"context-timestamps-equal":    {"sync/timestamp/kernel"},
	"context-timestamps-reversed": {"sync/timestamp/kernel"},
}

// answerFaults are false answers to queries.
var answerFaults = faultTable{
	"link-does-nothing":      {"kernel/link/missing-symbol"},
	"wrong-allocation-kind":  {"stream/memory/query"},
	"wrong-allocation-range": {"stream/memory/query"},
	"wrong-free-memory":      {"stream/memory/free"},
	"wrong-root-device":      {"stream/init-drivers"},
	"wrong-kernel-name":      {"stream/init-drivers"},
	"fresh-default-contexts": {"stream/default-context"},
	"hide-imports":           {"kernel/link/dynamic"},
	"wrong-variable-size":    {"kernel/global-variables"},
}

// compilerFaults are false answers about what only Intel's compiler reports.
var compilerFaults = faultTable{
	"phantom-spill":       {"subgroup/no-spill"},
	"hide-spill":          {"subgroup/spill-reported"},
	"wrong-subgroup-size": {"subgroup/required-size"},
}

// harnessFaults are found by the harness or the runner, for whichever check meets them.
var harnessFaults = faultTable{
	"wrong-group-limit":       {"kernel/largest-group"},
	"ignore-residency":        {"stream/memory/resident"},
	"init-drivers-finds-none": {"stream/init-drivers"},
	"flip-bit":                {"call/kernel"},
	"overrun":                 {"call/kernel"},
	"drop-read-back":          {"call/kernel"},
	"error":                   {"call/kernel"},
	"lose-device":             {"call/kernel"},
	"hang":                    {"call/kernel"},
	"abort":                   {"call/kernel"},
	"segfault":                {"call/kernel"},
	"flood":                   {"call/kernel"},
}
