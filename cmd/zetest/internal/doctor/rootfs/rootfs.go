// Package rootfs reads a directory tree as if it were the root of a machine.
package rootfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"zetest/cmd/zetest/internal/output"
)

const (
	maxLinks    = 40 // in one name, as in Linux
	maxFileSize = 8 << 20
	// byteOrderMark is what some editors put at the start of a text file.
	byteOrderMark = "\ufeff"
)

var (
	errSpecial  = errors.New("not a regular file")
	errTooLarge = errors.New("larger than 8 MiB")
)

// Tree is the tree below a directory. Symbolic links, absolute ones too, stay
// inside it, and only files and directories open, so that reading never blocks.
// Names may start with a slash, and errors never mention the directory.
type Tree string

// Resolve returns the absolute name, free of links, of a file in the tree.
func (t Tree) Resolve(name string) (string, error) {
	resolved := "/"
	remaining := strings.Split(name, "/")
	links := 0
	for len(remaining) > 0 {
		next := path.Join(resolved, remaining[0])
		remaining = remaining[1:]
		target, err := os.Readlink(t.Host(next))
		if errors.Is(err, syscall.EINVAL) { // it exists, and is no link
			resolved = next
			continue
		}

		links++
		if links > maxLinks {
			return "", treeError(name, syscall.ELOOP)
		}
		if err != nil {
			return "", treeError(name, err)
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		remaining = append(strings.Split(target, "/"), remaining...)
	}
	return resolved, nil
}

// Host returns this process's name for a resolved one.
func (t Tree) Host(resolved string) string { return string(t) + "/" + resolved }

// Exists reports whether the name leads to anything.
func (t Tree) Exists(name string) bool {
	_, err := t.Resolve(name)
	return err == nil
}

// OpenFile opens a regular file or a directory.
func (t Tree) OpenFile(name string) (*os.File, error) {
	return follow(t, name, openOrdinary)
}

// openOrdinary refuses devices, pipes and sockets, for which even opening may block or have an effect.
func openOrdinary(host string) (*os.File, error) {
	info, err := os.Stat(host)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, errSpecial
	}
	return os.OpenFile(host, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Open makes a Tree an [fs.FS].
func (t Tree) Open(name string) (fs.File, error) { return t.OpenFile(name) }

// Stat describes what the name leads to.
func (t Tree) Stat(name string) (fs.FileInfo, error) { return follow(t, name, os.Stat) }

// Lstat describes a link itself, where Stat would follow it.
func (t Tree) Lstat(name string) (fs.FileInfo, error) { return followParent(t, name, os.Lstat) }

// ReadLink returns a link's target as it is written.
func (t Tree) ReadLink(name string) (string, error) { return followParent(t, name, os.Readlink) }

// ReadFile returns a file's contents, unless it is too large to be one that describes a machine.
func (t Tree) ReadFile(name string) ([]byte, error) {
	file, err := t.OpenFile(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	// One byte more than is allowed shows whether there is more.
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, treeError(name, errTooLarge)
	}
	return data, treeError(name, err)
}

// Text returns a file's trimmed contents, or "" if it cannot be read.
func (t Tree) Text(name string) string {
	data, _ := t.ReadFile(name)
	text := strings.TrimPrefix(string(data), byteOrderMark)
	return strings.TrimSpace(text)
}

// Match returns the absolute names that match any of the patterns.
func (t Tree) Match(patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(t, strings.TrimLeft(pattern, "/"))
		for _, match := range matches {
			names = append(names, "/"+match)
		}
	}
	return names
}

// Literal is the pattern that matches just this name.
func Literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path.Clean(name))
}

// follow resolves the name within the tree, and calls op with this process's name for what it leads to.
func follow[T any](t Tree, name string, op func(host string) (T, error)) (T, error) {
	resolved, err := t.Resolve(name)
	if err != nil {
		var nothing T
		return nothing, treeError(name, err)
	}
	result, err := op(t.Host(resolved))
	return result, treeError(name, err)
}

// followParent is follow for an op on a link itself: it leaves the last part of the name unresolved.
func followParent[T any](t Tree, name string, op func(host string) (T, error)) (T, error) {
	name = path.Join("/", name)
	return follow(t, path.Dir(name), func(hostParent string) (T, error) {
		return op(hostParent + "/" + path.Base(name))
	})
}

// treeError gives an error the file's name in the tree, in place of its name on the host. It passes nil through.
func treeError(name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "read", Path: path.Join("/", name), Err: output.WithoutPath(err)}
}
