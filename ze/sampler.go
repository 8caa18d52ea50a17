package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// AddressMode is what a sampler gives for a coordinate outside the image.
type AddressMode int

// The address modes. Intel's driver before 22.04 takes each of the first two for the other.
const (
	// AddressEdge gives the nearest pixel on the edge. Level Zero calls it CLAMP, and OpenCL CLAMP_TO_EDGE.
	AddressEdge AddressMode = iota
	// AddressBorder gives a pixel whose channels hold 0. Level Zero calls it CLAMP_TO_BORDER, and OpenCL CLAMP.
	AddressBorder
	// AddressRepeat tiles the image. It needs [SamplerOptions.Normalized].
	AddressRepeat
	// AddressMirror tiles the image, and flips every other tile. It needs [SamplerOptions.Normalized].
	AddressMirror
	// AddressNone leaves the result undefined.
	AddressNone
)

var addressModes = map[AddressMode]struct {
	name   string
	number C.ze_sampler_address_mode_t
}{
	AddressEdge:   {"edge", C.ZE_SAMPLER_ADDRESS_MODE_CLAMP},
	AddressBorder: {"border", C.ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER},
	AddressRepeat: {"repeat", C.ZE_SAMPLER_ADDRESS_MODE_REPEAT},
	AddressMirror: {"mirror", C.ZE_SAMPLER_ADDRESS_MODE_MIRROR},
	AddressNone:   {"none", C.ZE_SAMPLER_ADDRESS_MODE_NONE},
}

func (m AddressMode) String() string {
	if known, ok := addressModes[m]; ok {
		return known.name
	}
	return fmt.Sprintf("address mode %d", int(m))
}

// SamplerOptions say how a sampler reads. By default it takes coordinates in pixels, and gives the nearest pixel.
type SamplerOptions struct {
	Address AddressMode
	// Linear blends the pixels around the coordinate. It is not for channels that a kernel reads as integers.
	Linear bool
	// Normalized makes coordinates run from 0 to 1 across the image.
	Normalized bool
}

// Sampler is a way to read images. It is an [Arg] for a kernel's sampler parameter.
type Sampler struct {
	life     *object
	handle   C.ze_sampler_handle_t
	argument uint64 // the handle, as a kernel takes it
}

// NewSampler makes a sampler, which serves any image.
func (c *Context) NewSampler(options *SamplerOptions) (*Sampler, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	desc, err := orZero(options).toC()
	if err != nil {
		return nil, err
	}
	limits, err := c.device.ImageLimits()
	if err != nil {
		return nil, err
	}
	if limits.Samplers == 0 {
		return nil, unsupported("the device has no samplers")
	}

	var handle C.ze_sampler_handle_t
	if err := status("zeSamplerCreate", C.dl_zeSamplerCreate(c.handle, c.device.handle, &desc, &handle)); err != nil {
		return nil, err
	}
	life := c.life.adopt("sampler", func() error { return status("zeSamplerDestroy", C.dl_zeSamplerDestroy(handle)) })
	argument, err := argumentOf(C.ZEL_HANDLE_SAMPLER, unsafe.Pointer(handle))
	if err != nil {
		_ = life.close() // the translation is the error to report
		return nil, err
	}
	return &Sampler{life: life, handle: handle, argument: argument}, nil
}

func (o SamplerOptions) toC() (C.ze_sampler_desc_t, error) {
	mode, exists := addressModes[o.Address]
	tiles := o.Address == AddressRepeat || o.Address == AddressMirror
	switch {
	case !exists:
		return C.ze_sampler_desc_t{}, misuse(fmt.Sprintf("there is no %v", o.Address))
	case tiles && !o.Normalized:
		return C.ze_sampler_desc_t{}, misuse(fmt.Sprintf("address mode %v needs normalized coordinates", o.Address))
	}
	desc := C.ze_sampler_desc_t{
		stype:       C.ZE_STRUCTURE_TYPE_SAMPLER_DESC,
		addressMode: mode.number,
		filterMode:  C.ZE_SAMPLER_FILTER_MODE_NEAREST,
	}
	if o.Linear {
		desc.filterMode = C.ZE_SAMPLER_FILTER_MODE_LINEAR
	}
	if o.Normalized {
		desc.isNormalized = 1
	}
	return desc, nil
}

func (s *Sampler) pack(l *List) error { return l.packHandle(s.life, s.argument) }

// Close destroys the sampler.
func (s *Sampler) Close() error {
	if s == nil {
		return nil
	}
	return s.life.close()
}
