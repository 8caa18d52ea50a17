package doctor

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/dotted"
)

// version is the numbers of a dotted version. With fewer than two of them, it counts as unknown.
type version []int

func parseVersion(s string) version { return dotted.Numbers(s) }

// fileVersion reads the version in a library's file name: 1.8.0 from "libze_loader.so.1.8.0".
func fileVersion(file string) version {
	_, suffix, _ := strings.Cut(path.Base(file), ".so.")
	return parseVersion(suffix)
}

func (v version) known() bool { return len(v) > 1 }

// olderThan, and so each comparison below, is false for an unknown version.
func (v version) olderThan(other version) bool { return v.known() && slices.Compare(v, other) < 0 }

func (v version) before(limit string) bool { return v.olderThan(parseVersion(limit)) }

func (v version) atLeast(limit string) bool { return v.known() && !v.before(limit) }

// between includes first, and leaves out limit.
func (v version) between(first, limit string) bool { return v.atLeast(first) && v.before(limit) }

func (v version) String() string {
	parts := make([]string, len(v))
	for i, number := range v {
		parts[i] = strconv.Itoa(number)
	}
	return strings.Join(parts, ".")
}

// series is the first two numbers, such as 1.32 of 1.32.0.
func (v version) series() version { return v[:min(len(v), 2)] }

// sameSeries and otherSeries are both false if either version is unknown.
func (v version) sameSeries(other version) bool {
	return v.known() && slices.Equal(v.series(), other.series())
}

func (v version) otherSeries(other version) bool {
	return v.known() && other.known() && !v.sameSeries(other)
}

// loaderVersion reads a loader's version from its file name. Built from a source archive,
// every release of 1.17 up to the 42nd is named 1.17.0, and gets the benefit of the doubt.
func loaderVersion(file string) version {
	v := fileVersion(file)
	if v.String() == "1.17.0" {
		return parseVersion("1.17.42")
	}
	return v
}
