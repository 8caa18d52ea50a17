package doctor

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

const (
	altDrivers   = "ZE_ENABLE_ALT_DRIVERS"
	affinityMask = "ZE_AFFINITY_MASK"
	debugKeys    = "NEOReadDebugKeys"
	libraryPath  = "LD_LIBRARY_PATH"
)

// variable describes the settings that its pattern matches, as NAME=VALUE.
type variable struct {
	pattern  *regexp.Regexp
	severity report.Severity
	effect   string
}

// risky is a setting that is warned of.
func risky(pattern, effect string) variable {
	return variable{pattern: regexp.MustCompile(pattern), severity: report.SeverityWarn, effect: effect}
}

// notable is a setting that is only worth knowing in a bug report.
func notable(pattern, effect string) variable {
	return variable{pattern: regexp.MustCompile(pattern), severity: report.SeverityInfo, effect: effect}
}

// variables says what each setting does; the first match counts.
var variables = []variable{
	risky(`^ZE_ENABLE_ALT_DRIVERS=`, "replaces the loader's list of drivers"),
	risky(`^ZE_ENABLE_NULL_DRIVER=1$`, "adds a fake device that computes nothing"),
	notable(`^ZE_AFFINITY_MASK=.`, "hides every device that it does not name"),
	notable(`^ZE_FLAT_DEVICE_HIERARCHY=`, "decides whether tiles are listed as devices"),
	notable(`^(ZE_ENABLE_PCI_ID_DEVICE_ORDER|ZEL_DRIVERS_ORDER)=`, "changes the order of devices"),
	notable(`^ZEL_LIBRARY_PATH=`, "chooses the loader of statically linked programs"),
	notable(`^ZE_ENABLE_(VALIDATION|TRACING)_LAYER=1$`, "adds a layer that slows every call"),
	notable(`^ZEX_NUMBER_OF_CCS=`, "divides the GPU among its compute engines"),
	notable(`^ZET_ENABLE_\w+=[^0]`, "turns on debugging or profiling in the driver"),
	notable(`^ZE[LSTX]?_\w+=[^0]`, "is a setting of the loader or the driver"),
	notable(`^(ONEAPI_DEVICE_SELECTOR|SYCL_DEVICE_FILTER|SYCL_DEVICE_ALLOWLIST)=`,
		"hides devices from SYCL programs, though not from zetest"),
	risky(`^NEOReadDebugKeys=[^0]`, "makes the driver obey its debug variables"),
	notable(`^(NEO_FP64_EMULATION|OverrideDefaultFP64Settings|IGC_EnableDPEmulation)=`,
		"controls the emulation of double precision"),
	notable(`^NEO_CACHE_\w+=`, "controls the cache of compiled modules"),
	notable(`^NEO_\w+=`, "is a setting of the driver"),
	risky(`^IGC_\w+=`, "changes what the compiler does"),
	notable(`^LD_PRELOAD=.`, "loads libraries ahead of the stack's own"),
}

// debugKey matches the usual first words of the driver's debug variables,
// which have no common prefix. Other variables may hold secrets.
var debugKey = regexp.MustCompile(`^(Override|Enable|Disable|Force|Use|Set|Create|Print|` +
	`Filter|Limit|Product|Hardware|AUB|Direct|Experimental)[A-Z]\w*[a-z]\w*$`)

// alteringVariables returns the names of the set variables that can break the stack.
func alteringVariables(f *facts) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.env)), func(name string) bool {
		return describeVariable(f, name) == nil && name != libraryPath
	})
}

// judgeEnvironment tells of each set variable that matters, but for those that curedByUnsetting will name.
func judgeEnvironment(f *facts) findings {
	var list findings
	for _, name := range alteringVariables(f) {
		if !slices.Contains(f.cure, name) {
			list.add(describeVariable(f, name))
		}
	}
	return list
}

// variableName matches the names that are safe to put in a shell command.
var variableName = regexp.MustCompile(`^\w+$`)

// describeVariable says what a set variable does to the stack. It gives nil for one that does nothing.
func describeVariable(f *facts, name string) *finding {
	setting := name + "=" + f.env[name]
	index := slices.IndexFunc(variables, func(v variable) bool { return v.pattern.MatchString(setting) })
	if index < 0 || !variableName.MatchString(name) {
		return nil
	}
	known := variables[index]
	if f.hardware && !f.probe.listed() && hidesEverything(f, name) {
		return errorf(envBreaksStack, "%s %s, and leaves none", setting, known.effect).fix("unset " + name)
	}

	note := newFinding(known.severity, envSet, "%s %s", setting, known.effect)
	if name == debugKeys {
		for _, key := range matching(slices.Sorted(maps.Keys(f.env)), debugKey) {
			note.seen(key + "=" + f.env[key])
		}
	}
	return note.fix("# Unless it is set on purpose:", "unset "+name)
}

// hidesEverything reports whether a variable is certain, without a live run, to leave no device.
func hidesEverything(f *facts, name string) bool {
	value := f.env[name]
	switch name {
	case altDrivers:
		namesNone := strings.Trim(value, ", ") == ""
		noneExists := !f.live && f.libraries.whole && !f.libraries.hasAlternative
		return f.driver == "" && (namesNone || noneExists)
	case affinityMask:
		return !f.live && len(f.gpus) > 0 && !maskMayMatch(value, len(f.gpus))
	}
	return false
}

// maskMayMatch reports whether an affinity mask could name a device of a machine with so many GPUs.
func maskMayMatch(mask string, gpuCount int) bool {
	const mostTiles = 2 // each of which may count as a device
	if mask == "default" {
		return true
	}
	return slices.ContainsFunc(strings.Split(mask, ","), func(entry string) bool {
		device, _, _ := strings.Cut(strings.TrimSpace(entry), ".")
		index, err := strconv.Atoi(device)
		return err == nil && index >= 0 && index < mostTiles*gpuCount
	})
}

// curedByUnsetting names the variables that a second live run has convicted.
func curedByUnsetting(f *facts, failure *finding) *finding {
	convicted := strings.Join(f.cure, " ")
	cause := errorf(envBreaksStack, "the stack fails with %s set, and works without", convicted)
	for _, name := range f.cure {
		if note := describeVariable(f, name); note != nil {
			cause.seen(note.message).seen(note.evidence...)
		} else {
			cause.seen(name + "=" + f.env[name])
		}
	}
	// The GPU has been seen to work since, so no advice to reboot carries over.
	return cause.seen(failure.message).seen(failure.evidence...).fix("unset " + convicted)
}
