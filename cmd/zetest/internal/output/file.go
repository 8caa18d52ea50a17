package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// file is a regular file, which need not exist yet. Its path holds no link.
type file struct{ path string }

// errMustStay means that a new file could not stand in for the old one.
var errMustStay = errors.New("the file cannot be replaced")

func (f *file) checkWritable() error {
	existing, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err == nil {
		return existing.Close()
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	pending, err := f.pending()
	if err != nil {
		return err
	}
	return pending.Cleanup()
}

// pending is a temporary file beside this one, with its permissions if it exists.
func (f *file) pending() (*renameio.PendingFile, error) {
	const beforeUmask = 0o666
	return renameio.NewPendingFile(f.path,
		renameio.WithTempDir(filepath.Dir(f.path)),
		renameio.WithPermissions(beforeUmask),
		renameio.WithExistingPermissions(),
	)
}

// write replaces the file in one step where it can, so that no reader and no power cut finds half a report.
func (f *file) write(content []byte) error {
	err := f.replace(content)
	if errors.Is(err, errMustStay) {
		return f.overwrite(content)
	}
	return err
}

func (f *file) replace(content []byte) error {
	var old unix.Stat_t
	exists := unix.Stat(f.path, &old) == nil
	if exists && (old.Nlink > 1 || f.hasACL()) {
		return errMustStay
	}
	pending, err := f.pending()
	if err != nil && exists { // its folder may be read-only
		return errMustStay
	}
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }() // a leftover is no reason to fail
	if exists && pending.Chown(int(old.Uid), int(old.Gid)) != nil {
		return errMustStay
	}
	if _, err := pending.Write(content); err != nil {
		return err
	}
	err = pending.CloseAtomicallyReplace()
	if errors.Is(err, syscall.EBUSY) { // it is a mount point, as a container's -v makes it
		return errMustStay
	}
	return err
}

func (f *file) hasACL() bool {
	_, err := unix.Getxattr(f.path, "system.posix_acl_access", nil)
	return err == nil
}

// overwrite shortens the file last, so that it is never empty.
func (f *file) overwrite(content []byte) error {
	existing, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer existing.Close()
	if _, err := existing.Write(content); err != nil {
		return err
	}
	if err := existing.Truncate(int64(len(content))); err != nil {
		return err
	}
	return existing.Sync()
}
