package ze

// #include "loader.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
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
	// DotProduct is the instruction for a sum of four products of bytes.
	DotProduct bool
	// Matrix says that the driver reports matrix engines. One that lacks [MatrixQuery] never does.
	Matrix                                bool
	FP16Atomics, FP32Atomics, FP64Atomics FloatAtomics

	Engines []Engine

	Memory        int
	MaxAllocation int
	Cache         int // the largest
	// What kernels may do with each kind of memory.
	HostAccess, DeviceAccess, SharedAccess Access
}

// IPVersion is the hardware generation as Intel packs it.
type IPVersion uint32

var (
	ipArchitecture = bitField{lowest: 22, width: 10}
	ipRelease      = bitField{lowest: 14, width: 8}
	ipRevision     = bitField{lowest: 0, width: 6}
)

// Architecture is 12 for Xe, 20 for Xe2 and 30 for Xe3.
func (v IPVersion) Architecture() int { return ipArchitecture.of(uint32(v)) }

// Release tells the families of an architecture apart: 55 to 57 is Alchemist, for one.
func (v IPVersion) Release() int { return ipRelease.of(uint32(v)) }

func (v IPVersion) String() string {
	return fmt.Sprintf("%d.%d.%d", v.Architecture(), v.Release(), ipRevision.of(uint32(v)))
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

// FloatAtomics is what a device may do atomically to floating-point values of one size.
type FloatAtomics struct{ Global, Local FloatOperations }

// FloatOperations are the atomic operations on floating-point values in one kind of memory.
type FloatOperations struct {
	LoadStore   bool // and exchange
	Add, MinMax bool
}

// Dim is a size or a count in up to three dimensions. A zero Y or Z stands for 1.
type Dim struct{ X, Y, Z int }

func dimOf(x, y, z C.uint32_t) Dim { return Dim{X: int(x), Y: int(y), Z: int(z)} }

// valid reports whether X is not zero and each part fits a uint32_t. A negative part has its high bits set.
func (d Dim) valid() bool { return d.X != 0 && uint64(d.X|d.Y|d.Z) <= math.MaxUint32 }

// toC gives the parts as the driver takes them, with 1 for a zero Y or Z.
func (d Dim) toC() (x, y, z C.uint32_t, err error) {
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

// readCore reads what zeDeviceGetProperties tells.
func (d *Device) readCore() error {
	ip := &C.goze_word_desc_t{stype: C.GOZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT}
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(ip)
	// With the 1.2 type, timerResolution is ticks per second and not a truncated period.
	raw := C.ze_device_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, pNext: unsafe.Pointer(ip)}
	if err := status("zeDeviceGetProperties", C.dl_zeDeviceGetProperties(d.handle, &raw)); err != nil {
		return err
	}
	d.Name = text(raw.name[:])
	d.uuid = raw.uuid.id
	d.UUID = formatUUID(asBytes(raw.uuid.id[:]))
	d.VendorID = uint32(raw.vendorId)
	d.DeviceID = uint32(raw.deviceId)
	d.IPVersion = IPVersion(ip.value)
	d.GPU = raw._type == C.ZE_DEVICE_TYPE_GPU
	d.Integrated = raw.flags&C.ZE_DEVICE_PROPERTY_FLAG_INTEGRATED != 0
	d.ClockMHz = int(raw.coreClockRate)
	d.EUs = int(raw.numSlices) * int(raw.numSubslicesPerSlice) * int(raw.numEUsPerSubslice)
	d.ThreadsPerEU = int(raw.numThreadsPerEU)
	d.EUWidth = int(raw.physicalEUSimdWidth)
	d.Timer = Timer{
		Hz:         uint64(raw.timerResolution),
		GlobalBits: int(raw.timestampValidBits),
		KernelBits: int(raw.kernelTimestampValidBits),
	}
	d.MaxAllocation = saturate(raw.maxMemAllocSize)

	// The product above overcounts a part with units fused off. The true count needs a second query,
	// because old drivers loop on a chain of more than one extension.
	euCount := &C.ze_eu_count_ext_t{stype: C.ZE_STRUCTURE_TYPE_EU_COUNT_EXT}
	pins.Pin(euCount)
	raw.pNext = unsafe.Pointer(euCount)
	result := C.dl_zeDeviceGetProperties(d.handle, &raw)
	if result == C.ZE_RESULT_SUCCESS && euCount.numTotalEUs > 0 {
		d.EUs = int(euCount.numTotalEUs)
	}
	return nil
}

// formatUUID spells 16 bytes in the usual five groups.
func formatUUID(id []byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// readPCIAddress cannot fail: the query is an extension, which a sound driver may lack.
func (d *Device) readPCIAddress() {
	raw := C.ze_pci_ext_properties_t{stype: C.ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES}
	if C.dl_zeDevicePciGetPropertiesExt(d.handle, &raw) != C.ZE_RESULT_SUCCESS {
		return
	}
	address := raw.address
	d.PCIAddress = fmt.Sprintf("%04x:%02x:%02x.%x", address.domain, address.bus, address.device, address.function)
}

// readCompute reads the limits of a launch.
func (d *Device) readCompute() error {
	raw := C.ze_device_compute_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES}
	err := status("zeDeviceGetComputeProperties", C.dl_zeDeviceGetComputeProperties(d.handle, &raw))
	d.MaxGroupItems = int(raw.maxTotalGroupSize)
	d.LocalMemory = int(raw.maxSharedLocalMemory)
	d.MaxGroupSize = dimOf(raw.maxGroupSizeX, raw.maxGroupSizeY, raw.maxGroupSizeZ)
	d.MaxGroupCount = dimOf(raw.maxGroupCountX, raw.maxGroupCountY, raw.maxGroupCountZ)
	sizeCount := min(int(raw.numSubGroupSizes), len(raw.subGroupSizes))
	for _, size := range raw.subGroupSizes[:sizeCount] {
		d.SubgroupSizes = append(d.SubgroupSizes, int(size))
	}
	return err
}

// readModule reads what a module may use on the device.
func (d *Device) readModule() error {
	raw := C.ze_device_module_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES}
	err := status("zeDeviceGetModuleProperties", C.dl_zeDeviceGetModuleProperties(d.handle, &raw))
	d.SPIRV = unpackVersion(uint32(raw.spirvVersionSupported))
	d.FP16 = raw.flags&C.ZE_DEVICE_MODULE_FLAG_FP16 != 0
	d.FP64 = raw.flags&C.ZE_DEVICE_MODULE_FLAG_FP64 != 0
	d.Int64Atomics = raw.flags&C.ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS != 0
	d.DotProduct = raw.flags&C.ZE_DEVICE_MODULE_FLAG_DP4A != 0

	dotProducts := &C.goze_word_desc_t{stype: C.GOZE_INTEL_STRUCTURE_TYPE_DOT_PRODUCTS}
	d.readModuleExtension(C.GOZE_INTEL_DOT_PRODUCTS_NAME, unsafe.Pointer(dotProducts))
	d.Matrix = dotProducts.value&C.GOZE_INTEL_DOT_PRODUCTS_FLAG_DPAS != 0

	atomics := &C.ze_float_atomic_ext_properties_t{stype: C.ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES}
	d.readModuleExtension(C.ZE_FLOAT_ATOMICS_EXT_NAME, unsafe.Pointer(atomics))
	d.FP16Atomics = floatAtomicsOf(atomics.fp16Flags)
	d.FP32Atomics = floatAtomicsOf(atomics.fp32Flags)
	d.FP64Atomics = floatAtomicsOf(atomics.fp64Flags)
	return err
}

// readModuleExtension has the driver fill in the structure of an extension that it lists. A refusal leaves it blank.
func (d *Device) readModuleExtension(name string, extension unsafe.Pointer) {
	if !slices.Contains(d.Driver.Extensions, name) {
		return
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(extension)
	raw := C.ze_device_module_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, pNext: extension}
	C.dl_zeDeviceGetModuleProperties(d.handle, &raw)
}

func floatAtomicsOf(flags C.ze_device_fp_atomic_ext_flags_t) FloatAtomics {
	return FloatAtomics{
		Global: FloatOperations{
			LoadStore: flags&C.ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE != 0,
			Add:       flags&C.ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD != 0,
			MinMax:    flags&C.ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX != 0,
		},
		Local: FloatOperations{
			LoadStore: flags&C.ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE != 0,
			Add:       flags&C.ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD != 0,
			MinMax:    flags&C.ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX != 0,
		},
	}
}

func (d *Device) readEngines() error {
	groups, err := enumerate("zeDeviceGetCommandQueueGroupProperties",
		C.ze_command_queue_group_properties_t{stype: C.ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
		func(n *C.uint32_t, out *C.ze_command_queue_group_properties_t) C.ze_result_t {
			return C.dl_zeDeviceGetCommandQueueGroupProperties(d.handle, n, out)
		})
	for i, group := range groups {
		d.Engines = append(d.Engines, Engine{
			Ordinal:        i,
			Compute:        group.flags&C.ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE != 0,
			Copy:           group.flags&C.ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY != 0,
			Queues:         int(group.numQueues),
			MaxFillPattern: saturate(group.maxMemoryFillPatternSize),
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
	for _, memory := range memories {
		d.Memory += saturate(memory.totalSize)
	}
	return err
}

func (d *Device) readCaches() error {
	caches, err := enumerate("zeDeviceGetCacheProperties",
		C.ze_device_cache_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES},
		func(n *C.uint32_t, out *C.ze_device_cache_properties_t) C.ze_result_t {
			return C.dl_zeDeviceGetCacheProperties(d.handle, n, out)
		})
	for _, cache := range caches {
		d.Cache = max(d.Cache, saturate(cache.cacheSize))
	}
	return err
}

func (d *Device) readAccess() error {
	raw := C.ze_device_memory_access_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES}
	err := status("zeDeviceGetMemoryAccessProperties", C.dl_zeDeviceGetMemoryAccessProperties(d.handle, &raw))
	d.HostAccess = accessOf(raw.hostAllocCapabilities)
	d.DeviceAccess = accessOf(raw.deviceAllocCapabilities)
	d.SharedAccess = accessOf(raw.sharedSingleDeviceAllocCapabilities)
	return err
}

func accessOf(flags C.ze_memory_access_cap_flags_t) Access {
	return Access{
		ReadWrite:        flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_RW != 0,
		Atomic:           flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC != 0,
		Concurrent:       flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT != 0,
		ConcurrentAtomic: flags&C.ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC != 0,
	}
}
