package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// descriptorLink matches where /dev/stderr and /dev/fd/N lead: a process, and one of its descriptors.
var descriptorLink = regexp.MustCompile(`^(/proc/\d+)(?:/task/\d+)?/fd/(\d+)$`)

// followLinks gives the name at the end of a chain of links, which need not exist yet.
// It stops at a descriptor, since that stands for an open stream and not for the name behind it.
func followLinks(path string) (string, error) {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		// Split does not clean the path, which would take ".." past a link the wrong way.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		next, err := os.Readlink(path)
		if err != nil || descriptorLink.MatchString(path) {
			return path, nil
		}
		if !strings.HasPrefix(next, "/") {
			next = folder + "/" + next
		}
		path = next
	}
	return "", syscall.ELOOP
}

// openStream opens what must be added to and never replaced: a descriptor, a device, a
// FIFO, or the log that is this process's own output. For any other file it gives nil.
func openStream(ctx context.Context, path string) (*os.File, error) {
	match := descriptorLink.FindStringSubmatch(path)
	if self, _ := filepath.EvalSymlinks("/proc/self"); match != nil && match[1] == self {
		return inherited(match[2])
	}
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) && match == nil {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, own := range []*os.File{os.Stdout, os.Stderr} {
		if ownInfo, err := own.Stat(); err == nil && os.SameFile(info, ownInfo) {
			return own, nil
		}
	}
	if info.Mode().IsRegular() && match == nil {
		return nil, nil
	}
	return Await(ctx, func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) })
}

// inherited shares a descriptor that the caller opened, and with it the place in a log.
func inherited(number string) (*os.File, error) {
	descriptor, _ := strconv.Atoi(number) // one too large is not open either
	// Those that close on exec are the Go runtime's own.
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil, errors.New("that descriptor is not open")
	}
	mode, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFL, 0)
	if err != nil || mode&unix.O_ACCMODE == unix.O_RDONLY {
		return nil, errors.New("that descriptor is not open for writing")
	}
	copied, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "descriptor "+number), nil
}

// WithoutPath takes the operation and the path off a file's error, for a message that names the file in its own way.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
