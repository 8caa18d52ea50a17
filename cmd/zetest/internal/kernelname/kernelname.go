// Package kernelname makes the mangled names of C++ kernels readable, and matches them with patterns.
package kernelname

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A mangled name may refer to its own parts, and so stand for text of exponential length.
// The library takes the limit as a power of two: this is 16 KiB.
const lengthLimitBits = 14

// Demangle gives "" for a name that is not mangled, or is too long.
func Demangle(name string) string { return demangleWith(name) }

func demangleWith(name string, options ...demangle.Option) string {
	if len(name) > 1<<lengthLimitBits { // the library can take quadratic time
		return ""
	}
	text, err := demangle.ToString(name, append(options, demangle.NoRust, demangle.MaxLength(lengthLimitBits))...)
	if err != nil {
		return ""
	}
	// SYCL names a kernel by the symbol of its type's name.
	return strings.TrimPrefix(text, "typeinfo name for ")
}

var (
	namespaces       = regexp.MustCompile(`(?:\w+::)+(\w)`)
	lambdaParameters = regexp.MustCompile(`\{lambda\([^()]*\)`)
	// clutter is the call operator of a lambda, emptied parameter lists, and the type of an enumerator.
	clutter = regexp.MustCompile(`::operator\(\)\(\)(?: const)?|\(\)(?: const)?|\(\w+\)\b`)
)

// Short is a name without its namespaces and parameters, for a table. A name that is not mangled stays as it is.
func Short(name string) string {
	text := demangleWith(name, demangle.NoParams, demangle.NoEnclosingParams)
	if text == "" {
		return name
	}
	text = namespaces.ReplaceAllString(text, "$1")
	text = clutter.ReplaceAllString(text, "")
	return lambdaParameters.ReplaceAllString(text, "{lambda")
}

// A Pattern is text to find in a kernel's name. In it, * stands for any text, and ^ and $ at its ends
// for the ends of the name. Nothing else is special, since C++ names are full of punctuation.
type Pattern struct {
	Text       string
	expression *regexp.Regexp
}

// ParsePattern refuses an empty pattern, which comes from a script's unset variable.
func ParsePattern(text string) (Pattern, error) {
	if strings.TrimSpace(text) == "" {
		return Pattern{}, errors.New("it is empty; give a part of a kernel's name")
	}
	middle, fromStart := strings.CutPrefix(text, "^")
	middle, toEnd := strings.CutSuffix(middle, "$")
	middle = strings.ReplaceAll(middle, "…", "*") // as a table cuts a long name
	source := strings.ReplaceAll(regexp.QuoteMeta(middle), `\*`, ".*")
	if fromStart {
		source = "^" + source
	}
	if toEnd {
		source += "$"
	}
	expression, err := regexp.Compile("(?s)" + source)
	return Pattern{Text: text, expression: expression}, err
}

// Forms are all the ways in which zetest shows a name, since a user may copy any of them.
func Forms(name string) []string {
	demangled := Demangle(name)
	if demangled == "" {
		return []string{name}
	}
	return []string{name, demangled, Short(name)}
}

// Matches reports whether the pattern is in any of a name's [Forms].
func (p Pattern) Matches(forms []string) bool {
	return slices.ContainsFunc(forms, p.expression.MatchString)
}
