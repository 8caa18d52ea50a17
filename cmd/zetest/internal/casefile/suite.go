package casefile

import (
	"context"
	"crypto/sha256"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/pattern"
)

// Suite is the case files of a run: found and parsed, and not yet judged.
type Suite struct{ readers []*reader }

// Open finds the case files that the paths are or hold.
func Open(paths []string) (*Suite, error) {
	files, err := find(paths)
	if err != nil {
		return nil, err
	}
	suite := &Suite{}
	for _, file := range files {
		r := &reader{found: file}
		r.document, r.syntaxErr = readTOML(file.path)
		suite.readers = append(suite.readers, r)
	}
	return suite, nil
}

// Names lists the names of the cases' checks.
func (s *Suite) Names() []string {
	var names []string
	for _, r := range s.readers {
		names = append(names, r.name)
	}
	return names
}

// Files lists the case files and all that they name, whether that exists or not.
func (s *Suite) Files() []string {
	files := s.inputs()
	for _, r := range s.readers {
		files = append(files, r.locations("expect")...)
	}
	return files
}

func (s *Suite) inputs() []string {
	var files []string
	for _, r := range s.readers {
		files = append(files, resolve(r.path))
		files = append(files, r.locations("module", "file")...)
	}
	return files
}

// Uses reports whether one of those files is at the path, or will be.
func (s *Suite) Uses(path string) bool { return slices.Contains(s.Files(), resolve(path)) }

// Strays names what would be left behind if the folder of its case were sent elsewhere.
func (s *Suite) Strays() []string {
	var strays []string
	for _, r := range s.readers {
		folder := r.locate(".") + "/"
		for _, name := range r.names("module", "file", "expect") {
			if filepath.IsAbs(name) || !strings.HasPrefix(r.locate(name), folder) {
				strays = append(strays, name+" in "+r.path)
			}
		}
	}
	return strays
}

// Options say how to read a suite.
type Options struct {
	// Skip leaves cases out, however broken they are.
	Skip      pattern.List
	Recording Recording
	Tools     Tools
}

// Read gives the cases, or else the first thing that is wrong with each.
func (s *Suite) Read(options Options) ([]*Case, error) {
	shared := &modules{tools: options.Tools, described: map[[sha256.Size]byte]*description{}}
	recorder := newRecorder(options.Recording, s.inputs())
	var cases []*Case
	var errs []error
	for _, r := range s.readers {
		if options.Skip.Matches(r.name) {
			continue
		}
		r.modules = shared
		r.recorder = recorder
		c, err := r.read()
		if errors.Is(err, context.Canceled) {
			return nil, context.Canceled
		}
		if err != nil {
			errs = append(errs, r.place(err))
			continue
		}
		cases = append(cases, c)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return cases, recorder.checkHasWork()
}
