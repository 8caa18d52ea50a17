package casefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/array"
	"zetest/cmd/zetest/internal/output"
)

// Recording says which of the files that cases expect are made by a run. The rest are compared as ever.
// A case file itself is never written.
type Recording int

// The ways to record.
const (
	RecordNothing Recording = iota
	RecordMissing
	RecordAll
)

// A recorder decides, as the cases of a run are read, which files it will write.
type recorder struct {
	recording Recording
	inputs    []fs.FileInfo
	// claims gives, by location, the place in a case that a file will be recorded for.
	claims map[string]string
	// firstKept is why the first file that is not recorded is left alone.
	firstKept error
}

func newRecorder(recording Recording, inputs []string) *recorder {
	rec := &recorder{recording: recording, claims: map[string]string{}}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil { // a missing one is its own case's error
			rec.inputs = append(rec.inputs, info)
		}
	}
	return rec
}

// claim gives the path at which an expectation will be recorded, or "" if it is to be compared.
func (rec *recorder) claim(r *reader, expect *value) (string, error) {
	if rec.recording == RecordNothing {
		return "", nil
	}
	name, err := expect.asPath()
	if err != nil {
		return "", err
	}
	location := r.locate(name)
	if why := rec.whyKeep(location); why != "" {
		rec.firstKept = cmp.Or(rec.firstKept, r.place(expect.errorf("%s %s", name, why)))
		return "", nil
	}
	if !strings.EqualFold(filepath.Ext(location), ".npy") {
		return "", expect.errorf("--record writes only files whose names end in .npy, and %q is not one", name)
	}
	if other, claimed := rec.claims[location]; claimed {
		return "", expect.errorf("%s would also be recorded for %s: "+
			"name another file, or record that case alone", name, other)
	}
	if info, err := os.Lstat(location); err == nil && !info.Mode().IsRegular() {
		return "", expect.errorf("cannot write %q: it is not a regular file", name)
	}
	if _, err := output.Open(context.Background(), r.pathOf(name), nil); err != nil {
		return "", expect.errorf("%w", err)
	}
	rec.claims[location] = fmt.Sprintf("%s:%d", r.path, expect.line)
	return r.pathOf(name), nil
}

// whyKeep is "" for a file that may be written.
func (rec *recorder) whyKeep(location string) string {
	existing, err := os.Stat(location)
	isSame := func(input fs.FileInfo) bool { return os.SameFile(input, existing) }
	switch {
	case slices.ContainsFunc(rec.inputs, isSame):
		return "is also an input, and so is never recorded"
	case rec.recording == RecordMissing && !errors.Is(err, fs.ErrNotExist):
		return "exists already; --record --overwrite replaces it"
	}
	return ""
}

// checkHasWork refuses to let a run pass for a recording when it would make none.
func (rec *recorder) checkHasWork() error {
	switch {
	case rec.recording == RecordNothing || len(rec.claims) > 0:
		return nil
	case rec.firstKept != nil:
		return fmt.Errorf("there is nothing to record: %w", rec.firstKept)
	}
	return errors.New(`there is nothing to record: --record never changes a case file, ` +
		`and needs a case that names a file, as expect = "want.npy" does`)
}

// Records reports whether this run is to write any of the case's expectations.
func (c *Case) Records() bool {
	return slices.ContainsFunc(c.Arguments, func(argument Argument) bool {
		return argument.Buffer != nil && argument.Buffer.RecordTo != ""
	})
}

// Rerun gives the arguments that run the case again. They never overwrite an expectation.
func (c *Case) Rerun() []string {
	isStillMissing := func(argument Argument) bool {
		if argument.Buffer == nil || argument.Buffer.RecordTo == "" {
			return false
		}
		_, err := os.Stat(argument.Buffer.RecordTo)
		return err != nil
	}
	if slices.ContainsFunc(c.Arguments, isStillMissing) {
		return []string{c.Path, "--record"}
	}
	return []string{c.Path}
}

// Record saves a run's outputs, which go by the index of their argument, and gives the paths of the files written.
func (c *Case) Record(outputs map[int][]byte) (paths []string, err error) {
	for i, argument := range c.Arguments {
		content, isOutput := outputs[i]
		if !isOutput {
			continue
		}
		buffer := argument.Buffer
		destination, err := output.Open(context.Background(), buffer.RecordTo, nil)
		if err != nil {
			return paths, err
		}
		numbers := array.Array{Type: buffer.Initial.Type, Bytes: content}
		if err := destination.Write(numbers.NPY()); err != nil {
			return paths, err
		}
		paths = append(paths, buffer.RecordTo)
	}
	return paths, nil
}
