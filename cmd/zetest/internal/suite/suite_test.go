package suite

import (
	"regexp"
	"strings"
	"testing"
)

func TestChecksAreWellFormed(t *testing.T) {
	validName := regexp.MustCompile(`^[a-z]+(/[a-z0-9-]+)+$`)
	seen := map[string]bool{}
	for _, c := range All() {
		if seen[c.Name] || !validName.MatchString(c.Name) || c.Summary == "" {
			t.Errorf("%q needs a name of its own, as group/name, and a summary", c.Name)
		}
		seen[c.Name] = true

		if c.Module == "" {
			continue
		}
		if _, err := c.Module.SPIRV(); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func TestGroupsRunTogether(t *testing.T) {
	started := map[string]bool{}
	previous := ""
	for _, c := range All() {
		group, _, _ := strings.Cut(c.Name, "/")
		if group != previous && started[group] {
			t.Errorf("%s runs after the group %s, apart from the rest of its own", c.Name, previous)
		}
		started[group] = true
		previous = group
	}
}
