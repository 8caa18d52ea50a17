package inspect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"zetest/cmd/zetest/internal/output"

	"github.com/dustin/go-humanize"
)

const (
	maxSize       = 256 << 20
	standardInput = "-"
)

var errTooLarge = fmt.Errorf("larger than the limit of %s: split the module, with -fsycl-device-code-split if it is SYCL", humanize.IBytes(maxSize))

// An input is a file to read, or the reason that an argument gave none.
type input struct {
	path string
	err  error
}

// expand replaces each folder with the .spv files below it.
func expand(paths []string) (inputs []input) {
	for _, path := range paths {
		if info, err := os.Stat(path); path == standardInput || err != nil || !info.IsDir() {
			inputs = append(inputs, input{path: path})
			continue
		}
		before := len(inputs)
		// The separator makes the walk enter a link to a folder. It keeps its errors, and returns none.
		_ = filepath.WalkDir(path+string(filepath.Separator), func(found string, entry fs.DirEntry, err error) error {
			if err != nil || strings.EqualFold(filepath.Ext(found), ".spv") && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink) {
				inputs = append(inputs, input{filepath.Clean(found), err})
			}
			return nil
		})
		if len(inputs) == before {
			inputs = append(inputs, input{path, errors.New("a folder with no .spv file in it or below it: name the modules themselves")})
		}
	}
	return inputs
}

// Files names all that inspecting these paths would read.
func Files(paths []string) []string {
	var files []string
	for _, in := range expand(paths) {
		if in.path == standardInput {
			in.path = "/dev/stdin"
		}
		files = append(files, in.path)
	}
	return files
}

func (in input) read(ctx context.Context) ([]byte, error) {
	var content []byte
	err := in.err
	if err == nil {
		content, err = output.Await(ctx, func() ([]byte, error) { return readLimited(in.path) })
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err // the report gives the path
	}
	return content, err
}

func readLimited(path string) (content []byte, err error) {
	file := os.Stdin
	if path != standardInput {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	if info, err := file.Stat(); err == nil && info.Size() > maxSize {
		return nil, errTooLarge
	}
	var buffer bytes.Buffer
	if _, err := buffer.ReadFrom(io.LimitReader(file, maxSize+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > maxSize {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}
