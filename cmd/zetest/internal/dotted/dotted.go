// Package dotted reads versions such as those of Linux and of libraries.
package dotted

import (
	"regexp"
	"strconv"
	"strings"
)

var leadingNumbers = regexp.MustCompile(`^\d+(\.\d+)*`)

// Numbers reads those that a version starts with: 6, 8 and 5 from "6.8.5-arch1".
// Compare them with [slices.Compare], since as text 6.12 would come before 6.9.
func Numbers(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(leadingNumbers.FindString(version), ".") {
		if n, err := strconv.Atoi(part); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
