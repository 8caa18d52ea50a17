package ze

// #cgo LDFLAGS: -ldl
// #include "loader.h"
import "C"

import (
	"bytes"
	"fmt"
	"sync"
	"unsafe"
)

// load opens a loader library, and points every C.dl_ function at its call.
func load(library string) error {
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	if reason := C.goze_load(name); reason != nil {
		defer C.free(unsafe.Pointer(reason))
		return fmt.Errorf("%w: %s", ErrNoLoader, C.GoString(reason))
	}
	return nil
}

var loadOnce = sync.OnceValue(func() error { return load("libze_loader.so.1") })

// zeInit with zeDriverGet is deprecated, but is the one route that every loader and driver offers.
var initOnce = sync.OnceValue(func() error {
	if err := loadOnce(); err != nil {
		return err
	}
	defer C.goze_repair_signals()
	return status("zeInit", C.dl_zeInit(C.ZE_INIT_FLAG_GPU_ONLY))
})

// LoaderPath returns the file that the loader came from. It starts no driver.
func LoaderPath() (string, error) {
	if err := loadOnce(); err != nil {
		return "", err
	}
	return C.GoString(C.goze_loader_path()), nil
}

// Version is a major and minor version, of the API or of SPIR-V.
type Version struct{ Major, Minor int }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

func (v Version) atLeast(other Version) bool {
	return v.Major > other.Major || v.Major == other.Major && v.Minor >= other.Minor
}

// bitField is a run of bits in a packed version number.
type bitField struct{ lowest, width int }

func (f bitField) of(word uint32) int { return int(word >> f.lowest & (1<<f.width - 1)) }

// unpackVersion undoes ZE_MAKE_VERSION.
func unpackVersion(packed uint32) Version {
	major := bitField{lowest: 16, width: 16}
	minor := bitField{lowest: 0, width: 16}
	return Version{Major: major.of(packed), Minor: minor.of(packed)}
}

// intelVersion spells a driver's version number. The specification leaves its layout open, and this is Intel's.
func intelVersion(packed uint32) string {
	major := bitField{lowest: 24, width: 8}
	minor := bitField{lowest: 16, width: 8}
	build := bitField{lowest: 0, width: 16}
	return fmt.Sprintf("%d.%d.%d", major.of(packed), minor.of(packed), build.of(packed))
}

// Driver is one driver handle. Intel's driver may give each GPU family its own.
type Driver struct {
	API Version
	// Version is the driver's own text where it offers one, and otherwise its
	// version number as Intel packs it, such as "1.3.24595".
	Version    string
	Extensions []string

	handle C.ze_driver_handle_t
	build  int // in the text of Version, if that is of Intel's form
	lacks  [featureCount]error
}

// Drivers starts Level Zero and returns its GPU drivers. It leaves out a driver that cannot be queried,
// and makes that an error only if no driver is left; [Survey] tells what was left out.
//
// The first attempt of a process is final: after a failure, changing the environment has no effect.
func Drivers() ([]*Driver, error) {
	handles, err := driverHandles()
	if err != nil {
		return nil, err
	}
	return describeDrivers(handles)
}

// InitDrivers is [Drivers] by zeInitDrivers, the newer call that SYCL prefers. It leaves out a driver
// that lacks [TypedInit], and a loader that lacks it gives an [ErrUnsupportedFeature].
func InitDrivers() ([]*Driver, error) {
	if err := loadOnce(); err != nil {
		return nil, err
	}
	if err := loaderLacks()[TypedInit]; err != nil {
		return nil, err
	}
	defer C.goze_repair_signals()
	desc := C.goze_word_desc_t{
		stype: C.GOZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
		value: C.GOZE_INIT_DRIVER_TYPE_FLAG_GPU,
	}
	typed := (*C.struct__ze_init_driver_type_desc_t)(unsafe.Pointer(&desc))
	handles, err := enumerate("zeInitDrivers", nil, func(n *C.uint32_t, out *C.ze_driver_handle_t) C.ze_result_t {
		return C.dl_zeInitDrivers(n, out, typed)
	})
	if err != nil {
		return nil, err
	}
	return describeDrivers(handles)
}

func describeDrivers(handles []C.ze_driver_handle_t) ([]*Driver, error) {
	var drivers []*Driver
	var failures []*SurveyError
	for _, handle := range handles {
		driver, err := newDriver(handle)
		if err != nil {
			failures = append(failures, &SurveyError{Err: err})
			continue
		}
		drivers = append(drivers, driver)
	}
	if len(drivers) == 0 {
		return nil, joinFailures(failures)
	}
	return drivers, nil
}

// driverHandles starts Level Zero, if this is its first use, and asks the loader for its drivers.
func driverHandles() ([]C.ze_driver_handle_t, error) {
	if err := initOnce(); err != nil {
		return nil, err
	}
	defer C.goze_repair_signals() // newer loaders start a driver only when it is listed
	return enumerate("zeDriverGet", nil, func(n *C.uint32_t, out *C.ze_driver_handle_t) C.ze_result_t {
		return C.dl_zeDriverGet(n, out)
	})
}

func newDriver(handle C.ze_driver_handle_t) (*Driver, error) {
	defer C.goze_repair_signals() // a driver may put off part of its start until its first query
	driver := &Driver{handle: handle}
	if err := driver.describe(); err != nil {
		return nil, err
	}
	driver.probe()
	return driver, nil
}

// describe fills in the exported fields.
func (d *Driver) describe() error {
	var api C.ze_api_version_t
	if err := status("zeDriverGetApiVersion", C.dl_zeDriverGetApiVersion(d.handle, &api)); err != nil {
		return err
	}
	d.API = unpackVersion(uint32(api))

	properties := C.ze_driver_properties_t{stype: C.ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES}
	if err := status("zeDriverGetProperties", C.dl_zeDriverGetProperties(d.handle, &properties)); err != nil {
		return err
	}
	d.Version = d.versionText()
	if d.Version == "" {
		d.Version = intelVersion(uint32(properties.driverVersion))
	}
	_, _ = fmt.Sscanf(d.Version, "1.%d.%d", new(int), &d.build) // another form leaves it 0

	extensions, err := enumerate("zeDriverGetExtensionProperties", C.ze_driver_extension_properties_t{},
		func(n *C.uint32_t, out *C.ze_driver_extension_properties_t) C.ze_result_t {
			return C.dl_zeDriverGetExtensionProperties(d.handle, n, out)
		})
	for _, extension := range extensions {
		d.Extensions = append(d.Extensions, text(extension.name[:]))
	}
	return err
}

// extensionFunction returns a function that the loader does not know, or nil if the driver lacks it.
func (d *Driver) extensionFunction(name string) unsafe.Pointer {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	var function unsafe.Pointer
	if C.dl_zeDriverGetExtensionFunctionAddress(d.handle, cName, &function) != C.ZE_RESULT_SUCCESS {
		return nil
	}
	return function
}

// versionText is the driver's own spelling of its version, or empty if it offers none.
func (d *Driver) versionText() string {
	function := d.extensionFunction("zeIntelGetDriverVersionString")
	if function == nil {
		return ""
	}
	var size C.size_t
	if C.goze_version_string(function, d.handle, nil, &size) != C.ZE_RESULT_SUCCESS {
		return ""
	}
	buffer := make([]C.char, size+1)
	if C.goze_version_string(function, d.handle, &buffer[0], &size) != C.ZE_RESULT_SUCCESS {
		return ""
	}
	return text(buffer)
}

// text reads a C string that may lack its terminator.
func text(chars []C.char) string {
	before, _, _ := bytes.Cut(asBytes(chars), []byte{0})
	return string(before)
}

// Exit ends the process as C's exit does. The loader's leak checker and the
// sanitizers report only then; [os.Exit] and returning from main bypass them.
func Exit(code int) { C.exit(C.int(code)) }
