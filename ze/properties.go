package ze

/*
#include "loader.h"

// ze_device_ip_version_ext_t, which headers 1.8 lack.
typedef struct {
	uint32_t stype;
	const void *pNext;
	uint32_t version;
} goze_ip_version;
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe"
)

// Properties describes a device. It is plain data, and sizes are in bytes.
type Properties struct {
	Name       string
	UUID       string
	PCIAddress string // such as "0000:03:00.0"; empty if the driver gives none
	VendorID   uint32
	DeviceID   uint32
	IPVersion  IPVersion // zero before Intel's driver 23.09
	GPU        bool
	Integrated bool

	ClockMHz     int
	EUs          int // execution units, which newer parts call vector engines
	ThreadsPerEU int
	EUWidth      int // 32-bit lanes
	Timer        Timer

	SubgroupSizes []int
	MaxGroupItems int
	MaxGroupSize  Dim
	MaxGroupCount Dim
	LocalMemory   int // per group

	SPIRV                    Version // the newest accepted
	FP16, FP64, Int64Atomics bool

	Engines []Engine

	Memory        int
	MaxAllocation int
	Cache         int // the largest
	// What kernels may do with each kind of memory.
	HostAccess, DeviceAccess, SharedAccess Access
}

// IPVersion is the hardware generation as Intel packs it.
type IPVersion uint32

// Architecture is 12 for Xe, 20 for Xe2 and 30 for Xe3.
func (v IPVersion) Architecture() int { return int(v >> 22) }

// Release tells the families of an architecture apart: 55 to 57 is Alchemist, for one.
func (v IPVersion) Release() int { return int(v >> 14 & 0xff) }

func (v IPVersion) String() string {
	return fmt.Sprintf("%d.%d.%d", v.Architecture(), v.Release(), uint32(v&0x3f))
}

// Engine is a command queue group.
type Engine struct {
	Ordinal        int
	Compute, Copy  bool
	Queues         int
	MaxFillPattern int
}

// Access is what a device may do with a kind of memory.
type Access struct {
	ReadWrite, Atomic bool
	// The same while the host uses the allocation.
	Concurrent, ConcurrentAtomic bool
}

// Dim is a size or a count in up to three dimensions. A zero Y or Z stands for 1.
type Dim struct{ X, Y, Z int }

func (d Dim) valid() bool { return d.X != 0 && uint64(d.X|d.Y|d.Z) <= math.MaxUint32 }

func (d Dim) check() (x, y, z C.uint32_t, err error) {
	if !d.valid() {
		return 0, 0, 0, misuse(fmt.Sprintf("dimensions %d×%d×%d are out of range", d.X, d.Y, d.Z))
	}
	return C.uint32_t(d.X), C.uint32_t(max(d.Y, 1)), C.uint32_t(max(d.Z, 1)), nil
}

// saturate converts a size, where SIZE_MAX means no limit.
func saturate[T ~uint64](size T) int { return int(min(size, math.MaxInt)) }

// readProperties tries every query, even after one fails, so that a report can still name a broken device.
func (d *Device) readProperties() error {
	d.readPCIAddress()
	return errors.Join(
		d.readCore(),
		d.readCompute(),
		d.readModule(),
		d.readEngines(),
		d.readMemory(),
		d.readCaches(),
		d.readAccess(),
	)
}

func (d *Device) readCore() error {
	ip := &C.goze_ip_version{stype: 0x1000f}
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(ip)
	// With the 1.2 type, timerResolution is ticks per second and not a truncated period.
	p := C.ze_device_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, pNext: unsafe.Pointer(ip)}
	if err := status("zeDeviceGetProperties", C.dl_zeDeviceGetProperties(d.handle, &p)); err != nil {
		return err
	}
	id := asBytes(p.uuid.id[:])
	d.Name = text(p.name[:])
	d.UUID = fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	d.VendorID, d.DeviceID, d.IPVersion = uint32(p.vendorId), uint32(p.deviceId), IPVersion(ip.version)
	d.GPU = p._type == C.ZE_DEVICE_TYPE_GPU
	d.Integrated = p.flags&C.ZE_DEVICE_PROPERTY_FLAG_INTEGRATED != 0
	d.ClockMHz = int(p.coreClockRate)
	d.EUs = int(p.numSlices) * int(p.numSubslicesPerSlice) * int(p.numEUsPerSubslice)
	d.ThreadsPerEU, d.EUWidth = int(p.numThreadsPerEU), int(p.physicalEUSimdWidth)
	d.Timer = Timer{Hz: uint64(p.timerResolution), GlobalBits: int(p.timestampValidBits), KernelBits: int(p.kernelTimestampValidBits)}
	d.MaxAllocation = saturate(p.maxMemAllocSize)

	// The product above overcounts a part with units fused off. One extension a query: old drivers loop on more.
	eus := &C.ze_eu_count_ext_t{stype: C.ZE_STRUCTURE_TYPE_EU_COUNT_EXT}
	pins.Pin(eus)
	p.pNext = unsafe.Pointer(eus)
	if C.dl_zeDeviceGetProperties(d.handle, &p) == C.ZE_RESULT_SUCCESS && eus.numTotalEUs > 0 {
		d.EUs = int(eus.numTotalEUs)
	}
	return nil
}

// readPCIAddress cannot fail: the query is an extension, which a sound driver may lack.
func (d *Device) readPCIAddress() {
	pci := C.ze_pci_ext_properties_t{stype: C.ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES}
	if C.dl_zeDevicePciGetPropertiesExt(d.handle, &pci) == C.ZE_RESULT_SUCCESS {
		a := pci.address
		d.PCIAddress = fmt.Sprintf("%04x:%02x:%02x.%x", a.domain, a.bus, a.device, a.function)
	}
}

func (d *Device) readCompute() error {
	p := C.ze_device_compute_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES}
	err := status("zeDeviceGetComputeProperties", C.dl_zeDeviceGetComputeProperties(d.handle, &p))
	d.MaxGroupItems, d.LocalMemory = int(p.maxTotalGroupSize), int(p.maxSharedLocalMemory)
	d.MaxGroupSize = Dim{int(p.maxGroupSizeX), int(p.maxGroupSizeY), int(p.maxGroupSizeZ)}
	d.MaxGroupCount = Dim{int(p.maxGroupCountX), int(p.maxGroupCountY), int(p.maxGroupCountZ)}
	for _, size := range p.subGroupSizes[:min(int(p.numSubGroupSizes), len(p.subGroupSizes))] {
		d.SubgroupSizes = append(d.SubgroupSizes, int(size))
	}
	return err
}

func (d *Device) readModule() error {
	p := C.ze_device_module_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES}
	err := status("zeDeviceGetModuleProperties", C.dl_zeDeviceGetModuleProperties(d.handle, &p))
	d.SPIRV = unpackVersion(uint32(p.spirvVersionSupported))
	d.FP16 = p.flags&C.ZE_DEVICE_MODULE_FLAG_FP16 != 0
	d.FP64 = p.flags&C.ZE_DEVICE_MODULE_FLAG_FP64 != 0
	d.Int64Atomics = p.flags&C.ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS != 0
	return err
}

func (d *Device) readEngines() error {
	groups, err := enumerate("zeDeviceGetCommandQueueGroupProperties",
		C.ze_command_queue_group_properties_t{stype: C.ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
		func(n *C.uint32_t, out *C.ze_command_queue_group_properties_t) C.ze_result_t {
			return C.dl_zeDeviceGetCommandQueueGroupProperties(d.handle, n, out)
		})
	for i, g := range groups {
		d.Engines = append(d.Engines, Engine{
			Ordinal:        i,
			Compute:        g.flags&C.ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE != 0,
			Copy:           g.flags&C.ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY != 0,
			Queues:         int(g.numQueues),
			MaxFillPattern: saturate(g.maxMemoryFillPatternSize),
		})
	}
	return err
}

func (d *Device) readMemory() error {
	memories, err := enumerate("zeDeviceGetMemoryProperties",
		C.ze_device_memory_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
		func(n *C.uint32_t, out *C.ze_device_memory_properties_t) C.ze_result_t {
			return C.dl_zeDeviceGetMemoryProperties(d.handle, n, out)
		})
	for _, m := range memories {
		d.Memory += saturate(m.totalSize)
	}
	return err
}

func (d *Device) readCaches() error {
	caches, err := enumerate("zeDeviceGetCacheProperties",
		C.ze_device_cache_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES},
		func(n *C.uint32_t, out *C.ze_device_cache_properties_t) C.ze_result_t {
			return C.dl_zeDeviceGetCacheProperties(d.handle, n, out)
		})
	for _, c := range caches {
		d.Cache = max(d.Cache, saturate(c.cacheSize))
	}
	return err
}

func (d *Device) readAccess() error {
	p := C.ze_device_memory_access_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES}
	err := status("zeDeviceGetMemoryAccessProperties", C.dl_zeDeviceGetMemoryAccessProperties(d.handle, &p))
	d.HostAccess = access(p.hostAllocCapabilities)
	d.DeviceAccess = access(p.deviceAllocCapabilities)
	d.SharedAccess = access(p.sharedSingleDeviceAllocCapabilities)
	return err
}

func access(flags C.ze_memory_access_cap_flags_t) Access {
	return Access{
		ReadWrite:        flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0,
		Atomic:           flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC != 0,
		Concurrent:       flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT != 0,
		ConcurrentAtomic: flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC != 0,
	}
}
