package casefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/output"
)

// File is a module or a .npy file, as it was when its case was read.
type File struct {
	// Name is what the case calls it.
	Name string
	// Location is its absolute path. As a string, it would lose what is not UTF-8 on its way to a worker.
	Location []byte
	Digest   [sha256.Size]byte
}

// Read gives the contents, unless they have changed. A driver must not be blamed for what was never checked.
func (f File) Read() ([]byte, error) {
	content, err := readAtMost(string(f.Location), mostFileBytes)
	if err != nil {
		return nil, fmt.Errorf("%s can no longer be read: %w", f.Name, err)
	}
	if sha256.Sum256(content) != f.Digest {
		return nil, fmt.Errorf("%s has changed since the run began", f.Name)
	}
	return content, nil
}

// readAtMost reads a regular file. Its errors leave out the path.
func readAtMost(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, output.WithoutPath(err)
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular(): // it might never end, and could not be read twice
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than the limit of %s", humanize.IBytes(uint64(limit)))
	}
	content, err := os.ReadFile(path)
	return content, output.WithoutPath(err)
}

// resolve gives one absolute path for all the ways to reach a file, which need not exist.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd() // without it, nothing relative can be read either
		path = here + "/" + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	// Split does not clean the path, which would take ".." past a link the wrong way.
	folder, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return filepath.Join(resolved, name)
	}
	return path
}
