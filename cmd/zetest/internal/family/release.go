package family

import (
	"regexp"
	"strconv"
)

// Release is a release series of Intel's compute runtime. An installed
// Level Zero driver shows only the build number, which grows with each series.
type Release struct {
	Name  string
	Build int
}

// LegacySplit is the first release whose regular packages lack the Legacy families.
var LegacySplit = Release{Name: "24.35", Build: 30872}

// Every release has a build of five digits. One from source may report any small number, and is of unknown age.
var releasedVersion = regexp.MustCompile(`^1\.\d+\.([1-9]\d{4})\b`)

// BuildOf finds the build number in the version that Intel's driver reports, such as "1.3.24595".
func BuildOf(driverVersion string) (build int, known bool) {
	match := releasedVersion.FindStringSubmatch(driverVersion)
	if match == nil {
		return 0, false
	}
	build, err := strconv.Atoi(match[1])
	return build, err == nil
}
