package pci

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"zetest/cmd/zetest/internal/family"
)

// Unlisted returns the Intel GPUs that the driver should have listed and did
// not. listed holds the PCI addresses that it did list, so an old iGPU is a spare beside those.
func Unlisted(root fs.FS, listed []string) []GPU {
	gpus, _ := IntelGPUs(root) // what cannot be read cannot be blamed
	return slices.DeleteFunc(gpus, func(g GPU) bool {
		return g.Family.Support != family.Current || slices.Contains(listed, g.Address) || g.Reserved() || g.Virtual || withheld(root, g)
	})
}

// withheld reports whether a container or a job scheduler keeps the GPU from us.
func withheld(root fs.FS, g GPU) bool {
	if g.RenderNode == "" {
		return InContainer(root)
	}
	node := g.Node(root)
	if node == "" {
		return true
	}
	file, err := root.Open(node[1:])
	if err == nil {
		file.Close()
	}
	// A device cgroup answers EPERM, where wrong permissions give EACCES.
	return errors.Is(err, syscall.EPERM)
}

// Node returns the path of the GPU's render node below root, or "" if it has
// none there. A container may give the node another GPU's name, so the device
// number decides where both sides have one.
func (g GPU) Node(root fs.FS) string {
	names, _ := fs.Glob(root, "dev/dri/renderD*")
	for _, name := range names {
		info, err := fs.Stat(root, name)
		if err != nil {
			continue
		}
		match := "/"+name == g.RenderNode
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && info.Mode()&fs.ModeCharDevice != 0 && g.DeviceNumber != "" {
			match = g.DeviceNumber == fmt.Sprintf("%d:%d", unix.Major(stat.Rdev), unix.Minor(stat.Rdev))
		}
		if match {
			return "/" + name
		}
	}
	return ""
}

// InContainer looks for the marks that container runtimes leave.
func InContainer(root fs.FS) bool {
	marks := []string{".dockerenv", "run/.containerenv", "run/systemd/container", "run/secrets/kubernetes.io", ".singularity.d", ".flatpak-info"}
	return slices.ContainsFunc(marks, func(name string) bool {
		_, err := fs.Lstat(root, name)
		return err == nil
	})
}
