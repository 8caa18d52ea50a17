// Package pci finds Intel GPUs in sysfs.
package pci

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/family"
)

const (
	devicesDir   = "sys/bus/pci/devices"
	displayClass = 0x03
	memoryBAR    = 2
)

// GPU is an Intel GPU on the PCI bus.
type GPU struct {
	Address      string // such as 0000:03:00.0
	ID           uint16
	Family       family.Family
	Since        family.Release // the first driver release that knows ID
	KernelDriver string         // empty if none is bound
	RenderNode   string         // the kernel's name for it, such as /dev/dri/renderD128, or empty
	DeviceNumber string         // the render node's major:minor, or empty
	Virtual      bool           // an SR-IOV virtual function
	BAR          uint64         // bytes of the window onto its memory; 0 if unknown
}

func (g GPU) String() string {
	return fmt.Sprintf("%s [8086:%04x] at %s", g.Family.Name, g.ID, g.Address)
}

// Reserved reports whether the GPU is set aside for a virtual machine.
func (g GPU) Reserved() bool {
	return strings.Contains(g.KernelDriver, "vfio") || g.KernelDriver == "pci-stub" || g.KernelDriver == "pciback"
}

// IntelGPUs lists the Intel GPUs below root, by address. If some devices
// cannot be read, it returns the others together with the error.
func IntelGPUs(root fs.FS) ([]GPU, error) {
	entries, err := fs.ReadDir(root, devicesDir)
	errs := []error{err}
	var gpus []GPU
	for _, entry := range entries {
		dir := path.Join(devicesDir, entry.Name())
		vendor, err := readHex(root, dir+"/vendor", 16)
		if err != nil || vendor != family.IntelVendor {
			errs = append(errs, err)
			continue
		}
		class, classErr := readHex(root, dir+"/class", 24)
		id, err := readHex(root, dir+"/device", 16)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		gpu := GPU{Address: entry.Name(), ID: uint16(id)}
		gpu.Family, gpu.Since = family.ByID(gpu.ID)
		if gpu.Family.Support == family.Unknown && class>>16 != displayClass {
			errs = append(errs, classErr)
			continue
		}
		gpu.readState(root, dir)
		gpus = append(gpus, gpu)
	}
	return gpus, errors.Join(errs...)
}

// readState fills in the attributes whose absence is an answer in itself.
func (g *GPU) readState(root fs.FS, dir string) {
	if link, err := fs.ReadLink(root, dir+"/driver"); err == nil {
		g.KernelDriver = path.Base(link)
	}
	// A copy of sysfs may have lost its links.
	for line := range strings.Lines(readText(root, dir+"/uevent")) {
		if name, ok := strings.CutPrefix(line, "DRIVER="); ok && g.KernelDriver == "" {
			g.KernelDriver = strings.TrimSpace(name)
		}
	}
	nodes, _ := fs.ReadDir(root, dir+"/drm")
	for _, node := range nodes {
		if strings.HasPrefix(node.Name(), "renderD") {
			g.RenderNode = "/dev/dri/" + node.Name()
			g.DeviceNumber = readText(root, path.Join(dir, "drm", node.Name(), "dev"))
		}
	}
	_, err := fs.Lstat(root, dir+"/physfn")
	g.Virtual = err == nil
	g.BAR = barSize(readText(root, dir+"/resource"))
}

// barSize reads a sysfs resource file: one "start end flags" line per BAR.
func barSize(resource string) uint64 {
	lines := strings.Split(resource, "\n")
	if len(lines) <= memoryBAR {
		return 0
	}
	var start, end uint64
	if _, err := fmt.Sscanf(lines[memoryBAR], "0x%x 0x%x", &start, &end); err != nil || end <= start {
		return 0
	}
	return end - start + 1
}

func readText(root fs.FS, name string) string {
	data, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(data))
}

func readHex(root fs.FS, name string, bits int) (uint64, error) {
	data, err := fs.ReadFile(root, name)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(string(data)), "0x"), 16, bits)
	if err != nil {
		return 0, fmt.Errorf("%s does not hold a %d-bit hexadecimal number", name, bits)
	}
	return n, nil
}
