package offload

import (
	"slices"
	"strings"
)

// Settings are what the SYCL runtime goes by when it builds an image.
type Settings struct {
	// Options are those for compiling and for linking, as the file has them.
	Options string
	Needs   Needs
	// Linked says that the runtime first links the image with others, such as its own device libraries.
	Linked bool

	// The rest are properties that the runtime turns into flags.
	esimd        bool
	registers    registerFile
	optimization string
}

// Needs are the optional features of a GPU without which the runtime does not build an image.
type Needs struct{ FP16, FP64, Int64Atomics, Matrix bool }

// add takes the number of a sycl::aspect.
func (n *Needs) add(aspect uint32) {
	const fp16, fp64, atomic64, matrix = 5, 6, 28, 58
	switch aspect {
	case fp16:
		n.FP16 = true
	case fp64:
		n.FP64 = true
	case atomic64:
		n.Int64Atomics = true
	case matrix:
		n.Matrix = true
	}
}

// registerFile is how many registers a thread is to have.
type registerFile int

const (
	usualRegisters registerFile = iota
	largeRegisters
	automaticRegisters
)

var (
	registersByCount = map[uint32]registerFile{0: automaticRegisters, 256: largeRegisters}
	registersByMode  = map[uint32]registerFile{0: automaticRegisters, 2: largeRegisters}
	flagByLevel      = map[uint32]string{0: "-ze-opt-disable", 1: optimize, 2: optimize, 3: optimize}
)

const optimize = "-ze-opt-level=2"

func (s *Settings) setNumber(property string, number uint32) {
	switch property {
	case "isEsimdImage":
		s.esimd = number != 0
	case "sycl-grf-size":
		s.registers = registersByCount[number]
	case "sycl-register-alloc-mode":
		s.registers = registersByMode[number]
	case "optLevel":
		s.optimization = flagByLevel[number]
	case "DeviceLibReqMask":
		s.Linked = s.Linked || number != 0
	}
}

// driverFlags are the options that the runtime gives the driver under other names.
var driverFlags = map[string]string{
	"-ftarget-compile-fast":    "-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'",
	"-foffload-fp32-prec-div":  "-ze-fp32-correctly-rounded-divide-sqrt",
	"-foffload-fp32-prec-sqrt": "-ze-fp32-correctly-rounded-divide-sqrt",
}

// Flags are what the runtime would give Level Zero for the Intel GPU with this PCI device ID.
func (s Settings) Flags(deviceID uint32) string {
	var flags []string
	for option := range strings.FieldsSeq(s.Options) {
		flags = append(flags, translate(option, deviceID))
	}
	if s.esimd {
		flags = append(flags, "-vc-codegen", "-disable-finalizer-msg")
	}
	switch {
	case s.registers == automaticRegisters:
		flags = append(flags, "-ze-intel-enable-auto-large-GRF-mode")
	case s.registers == largeRegisters && s.esimd:
		flags = append(flags, "-doubleGRF")
	case s.registers == largeRegisters:
		flags = append(flags, "-ze-opt-large-register-file")
	}
	if !s.esimd {
		flags = append(flags, s.optimization)
	}
	flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "" })
	return strings.Join(flags, " ")
}

// translate gives "" for an option that is meant for another GPU.
func translate(option string, deviceID uint32) string {
	const seriesBits, pvcSeries = 0xff00, 0x0b00
	if flag, renamed := driverFlags[option]; renamed {
		return flag
	}
	conditional, isConditional := strings.CutPrefix(option, "-ftarget-register-alloc-mode=")
	if !isConditional {
		return option
	}
	gpu, flag, _ := strings.Cut(conditional, ":")
	if gpu == "pvc" && deviceID&seriesBits == pvcSeries { // the runtime knows no other name
		return flag
	}
	return ""
}
