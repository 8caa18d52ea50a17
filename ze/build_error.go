package ze

import "strings"

// BuildError is a module that the driver did not build.
type BuildError struct {
	Log string // the compiler's whole log
	Err error
}

// Error quotes the log's first error, or failing that its first line.
func (e *BuildError) Error() string {
	summary, _, _ := strings.Cut(e.Log, "\n")
	for line := range strings.Lines(e.Log) {
		if strings.Contains(strings.ToLower(line), "error") {
			summary = strings.TrimSpace(line)
			break
		}
	}
	if summary == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + ": " + summary
}

func (e *BuildError) Unwrap() error { return e.Err }
