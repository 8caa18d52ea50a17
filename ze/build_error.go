package ze

import (
	"regexp"
	"slices"
	"strings"
)

// BuildError is a module that the driver did not build or link.
type BuildError struct {
	Log string // the compiler's or the linker's whole log
	Err error
}

// Error names the missing symbols, if there are any, and otherwise quotes the log's most telling line.
func (e *BuildError) Error() string {
	summary := summarize(e.Log)
	if missing := e.Missing(); len(missing) > 0 {
		summary = "no definition of " + listBriefly(missing)
	}
	if summary == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + ": " + summary
}

func (e *BuildError) Unwrap() error { return e.Err }

// missingSymbolForms are the ways in which a line of a log reports a symbol with no definition.
var missingSymbolForms = []*regexp.Regexp{
	// Intel's driver, at a build. It says "symbol #" again where the reference is in data.
	regexp.MustCompile(`unresolved external symbol +(?:symbol #)?(\S+)`),
	// Intel's driver, at a link. It lists the symbols that it did find too, with more words after them.
	regexp.MustCompile(`Unresolved Symbol <(\S+)>$`),
	// Intel's compiler.
	regexp.MustCompile("undefined reference to `(.+?)(?:\\(\\))?'"),
	// PoCL.
	regexp.MustCompile(`Cannot find symbol (\S+)`),
	regexp.MustCompile(`Undefined reference for program scope variable: (\S+)`),
}

// Missing lists the functions and variables that the log reports as undefined, sorted and each once.
// Names from C++ are mangled.
func (e *BuildError) Missing() []string {
	var names []string
	for _, line := range linesOf(e.Log) {
		for _, form := range missingSymbolForms {
			if match := form.FindStringSubmatch(line); match != nil {
				names = append(names, match[1])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func listBriefly(names []string) string {
	const mostNames = 8
	if len(names) > mostNames {
		return strings.Join(names[:mostNames], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

var (
	warningLine = regexp.MustCompile(`(?i)^(\S+: )?(warning|note|remark) ?:`)
	errorLine   = regexp.MustCompile(`(?i)error`)
	// verdictLine says that the build failed, and not why.
	verdictLine = regexp.MustCompile(`(?i)compiler failed build|failed to build the program|build failed with`)
)

// summarize picks the first line that says what is wrong. One that only leads in comes with the next.
func summarize(log string) string {
	lines := linesOf(log)
	if len(lines) == 0 {
		return ""
	}
	isCause := func(line string) bool { return !warningLine.MatchString(line) && !verdictLine.MatchString(line) }
	isError := func(line string) bool { return isCause(line) && errorLine.MatchString(line) }
	at := 0
	for _, suits := range []func(string) bool{isError, isCause, verdictLine.MatchString} {
		if found := slices.IndexFunc(lines, suits); found >= 0 {
			at = found
			break
		}
	}
	if strings.HasSuffix(lines[at], ":") && at+1 < len(lines) {
		return lines[at] + " " + lines[at+1]
	}
	return lines[at]
}

// linesOf returns the lines that are not blank, trimmed.
func linesOf(log string) []string {
	var lines []string
	for line := range strings.Lines(log) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines
}
