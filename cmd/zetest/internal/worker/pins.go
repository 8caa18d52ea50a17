package worker

import (
	"fmt"
	"os"
	"path/filepath"
)

// Pins are files that the main process holds open, so that every worker of a run
// gets the same ones even if zetest's package is upgraded or removed meanwhile.
type Pins []*os.File

// Add opens a file, and returns the path by which a worker reaches it.
func (p *Pins) Add(path string) (string, error) {
	// With "self" in the path, a debugger that attaches to a worker would read its own descriptor.
	process, err := filepath.EvalSymlinks("/proc/self")
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	*p = append(*p, file)
	return fmt.Sprintf("%s/fd/%d", process, file.Fd()), nil
}

// Close lets go of the files, once no more workers will start.
func (p Pins) Close() {
	for _, file := range p {
		file.Close()
	}
}
