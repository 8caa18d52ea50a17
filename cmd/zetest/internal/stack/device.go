package stack

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/pci"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// IsIntelGPU tells the devices that Intel's compiler builds for.
func IsIntelGPU(p ze.Properties) bool { return p.GPU && p.VendorID == family.IntelVendor }

// candidate is a device that --device may pick.
type candidate struct {
	report.Device
	ref        ref
	properties ze.Properties
}

// bus is the machine whose every GPU the driver should list, or nil if it is not expected to.
func (s *Stack) bus() fs.FS {
	someLeftOut := len(s.Options.Devices) > 0 || os.Getenv("ZE_AFFINITY_MASK") != ""
	switch {
	case !s.Target.OnPCI() || s.Driver != "" || someLeftOut:
		return nil
	case s.Simulated != nil:
		return s.Simulated
	}
	return os.DirFS("/")
}

// number gives each device its index, and adds the GPUs on the bus that the driver left out. bus may be nil.
func number(found []foundDevice, bus fs.FS) []candidate {
	var candidates []candidate
	var addresses []string
	for _, f := range found {
		// What cannot even say what it is may be an NPU. If it is a GPU, the bus will show one missing.
		if bus != nil && !f.identified() {
			continue
		}
		device := describe(len(candidates), f)
		candidates = append(candidates, candidate{Device: device, ref: f.Ref, properties: f.Properties})
		addresses = append(addresses, f.Properties.PCIAddress)
	}
	if bus == nil || slices.Contains(addresses, "") { // a device with no address could be any of them
		return candidates
	}
	for _, gpu := range pci.Unlisted(bus, addresses) {
		missing := foundDevice{Properties: ze.Properties{
			Name:       "Intel " + gpu.Family.Name,
			PCIAddress: gpu.Address,
			VendorID:   family.IntelVendor,
			DeviceID:   uint32(gpu.ID),
		}}
		candidates = append(candidates, candidate{Device: describe(len(candidates), missing)})
	}
	return candidates
}

func describe(index int, f foundDevice) report.Device {
	p := f.Properties
	device := report.Device{
		Index:         index,
		Name:          p.Name,
		UUID:          p.UUID,
		PCIAddress:    p.PCIAddress,
		VendorID:      p.VendorID,
		DeviceID:      p.DeviceID,
		DriverVersion: f.DriverVersion,
		APIVersion:    f.API.String(),
		SPIRVVersion:  p.SPIRV.String(),
		Integrated:    p.Integrated,
		EUs:           p.EUs,
		ClockMHz:      p.ClockMHz,
		Memory:        p.Memory,
		MaxAllocation: p.MaxAllocation,
		LocalMemory:   p.LocalMemory,
		MaxGroupItems: p.MaxGroupItems,
		SubgroupSizes: append([]int{}, p.SubgroupSizes...), // JSON gets a list even if there are none
		Features:      features(p),
		Engines:       []report.Engine{},
		QueryError:    f.QueryError,
	}
	if device.Name == "" {
		device.Name = "an unnamed device"
	}
	if p.IPVersion != 0 {
		device.IPVersion = p.IPVersion.String()
	}
	for _, e := range p.Engines {
		device.Engines = append(device.Engines, report.Engine{Compute: e.Compute, Copy: e.Copy, Queues: e.Queues})
	}
	return device
}

func features(p ze.Properties) []string {
	offered := map[string]bool{
		"fp16":          p.FP16,
		"fp64":          p.FP64,
		"int64-atomics": p.Int64Atomics,
		"shared-memory": p.SharedAccess.ReadWrite,
	}
	names := []string{}
	for name, has := range offered {
		if has {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// matches takes an index, a UUID, or a PCI address with or without its domain, as lspci prints it.
func (c candidate) matches(selector string) bool {
	selector = strings.ToLower(strings.TrimSpace(selector))
	digits := func(uuid string) string { return strings.ReplaceAll(uuid, "-", "") }
	byIndex := selector == strconv.Itoa(c.Index)
	byUUID := c.UUID != "" && digits(selector) == digits(c.UUID)
	byAddress := c.PCIAddress != "" && (selector == c.PCIAddress || "0000:"+selector == c.PCIAddress)
	return byIndex || byUUID || byAddress
}

// pick applies --device. With no selector, it takes all.
func pick(candidates []candidate, selectors []string) ([]candidate, error) {
	if len(selectors) == 0 {
		return candidates, nil
	}
	for _, selector := range selectors {
		if !slices.ContainsFunc(candidates, func(c candidate) bool { return c.matches(selector) }) {
			return nil, noSuchDevice(selector, candidates)
		}
	}
	unwanted := func(c candidate) bool { return !slices.ContainsFunc(selectors, c.matches) }
	return slices.DeleteFunc(slices.Clone(candidates), unwanted), nil
}

func noSuchDevice(selector string, candidates []candidate) error {
	var known []string
	for _, c := range candidates {
		known = append(known, fmt.Sprintf("%d (%s)", c.Index, c.Name))
	}
	return fmt.Errorf("--device %q is not the index, UUID or PCI address of a device; there are: %s",
		selector, strings.Join(known, ", "))
}
