// Package pattern matches the names of checks and benchmarks.
package pattern

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// List is patterns: each a name, a group of names such as "call" or
// "atomic/add", or a glob in which * also matches slashes.
type List []string

// Check refuses a pattern that matches none of the names, since a typing error must not pass for a green run.
// The error calls what is named by the noun, such as "benchmark".
func (l List) Check(names []string, noun string) error {
	for _, pattern := range l {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
		used := slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) })
		if !used {
			return fmt.Errorf("%q matches no %s; zetest list shows them all", pattern, noun)
		}
	}
	return nil
}

// Matches reports whether any pattern matches the name, or a group that holds it.
func (l List) Matches(name string) bool {
	return slices.ContainsFunc(l, func(pattern string) bool { return matches(pattern, name) })
}

func matches(pattern, name string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	return pattern == name || glob(pattern, name) || glob(pattern+"/*", name)
}

// glob is path.Match with a * that passes slashes. A malformed pattern matches nothing.
func glob(pattern, name string) bool {
	const separator = "\x00" // not even the name of a file has one
	pattern = strings.ReplaceAll(pattern, "/", separator)
	name = strings.ReplaceAll(name, "/", separator)
	matched, _ := path.Match(pattern, name)
	return matched
}
