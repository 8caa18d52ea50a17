package offload

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// A descriptor is what a program hands to the SYCL runtime for one image: its sycl_device_binary_struct.
// The fields are addresses.
type descriptor struct {
	target, compileOptions, linkOptions uint64
	image                               uint64
	propertySets, propertySetsEnd       uint64
}

// A descriptor's first word has its version, its kind and its image's format, and then padding.
const (
	versionBits     = 0x0000_0000_0000_ffff
	kindAndPadding  = 0xffff_ffff_00ff_0000
	kindSYCL        = 0x0000_0000_0004_0000
	newestVersion   = 3
	descriptorWords = 10
	// manifestWords follow the options, in versions before the third.
	manifestWords = 2
)

func startsDescriptor(word uint64) bool {
	version := word & versionBits
	return word&kindAndPadding == kindSYCL && 1 <= version && version <= newestVersion
}

func readDescriptor(loaded *memory, address, firstWord uint64) (descriptor, error) {
	const afterOptions = 4
	var manifest uint64
	if firstWord&versionBits < newestVersion {
		manifest = manifestWords
	}
	words, err := loaded.words(address, descriptorWords+manifest)
	if err != nil {
		return descriptor{}, err
	}
	words = slices.Delete(words, afterOptions, afterOptions+int(manifest))
	return descriptor{
		target:         words[1],
		compileOptions: words[2],
		linkOptions:    words[3],
		image:          words[4],
		// The image's end and the list of its kernels lie between.
		propertySets:    words[8],
		propertySetsEnd: words[9],
	}, nil
}

// addDescriptors gives images their targets and settings. Only code points at descriptors, and a stripped
// file has no symbols for them. So they are known by their first word, and by pointing at an image.
func addDescriptors(loaded *memory, images []Image) error {
	undescribed := map[int64]*Image{}
	for i := range images {
		undescribed[images[i].Offset] = &images[i]
	}
	candidates, err := findDescriptors(loaded)
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		_, rest, err := loaded.from(candidate.image)
		if err != nil {
			continue
		}
		_, offset, _ := rest.Outer()
		image, found := undescribed[offset]
		if !found {
			continue
		}
		delete(undescribed, offset)
		if err := candidate.describe(loaded, image); err != nil {
			return fmt.Errorf("the descriptor of the image at byte %d: %w", offset, err)
		}
	}
	return nil
}

// findDescriptors lists all that looks like one.
func findDescriptors(loaded *memory) ([]descriptor, error) {
	var found []descriptor
	for _, section := range loaded.sections {
		isData := section.Type == elf.SHT_PROGBITS && section.Flags&elf.SHF_EXECINSTR == 0
		if !isData || bundleTarget(section) != "" {
			continue
		}
		content, err := contentOf(loaded.file, section)
		if err != nil {
			return nil, err
		}
		err = scan(content, 1, func(offset uint64, words []uint64) {
			if !startsDescriptor(words[0]) {
				return
			}
			// What ends too soon only looked like one.
			if candidate, err := readDescriptor(loaded, section.Addr+offset, words[0]); err == nil {
				found = append(found, candidate)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (d descriptor) describe(loaded *memory, image *Image) error {
	var texts [3]string
	for i, address := range []uint64{d.target, d.compileOptions, d.linkOptions} {
		text, err := loaded.text(address)
		if err != nil {
			return err
		}
		texts[i] = text
	}
	target, compileOptions, linkOptions := texts[0], texts[1], texts[2]
	image.Target, _, _ = strings.Cut(target, "-")
	image.Settings = &Settings{Options: strings.TrimSpace(compileOptions + " " + linkOptions)}

	const setWords = 3
	sets, err := loaded.records(d.propertySets, d.propertySetsEnd, setWords)
	if err != nil {
		return err
	}
	for _, set := range sets {
		name, err := loaded.text(set[0])
		if err != nil {
			return err
		}
		if err := image.Settings.readSet(loaded, name, set[1], set[2]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// readSet takes the properties between two addresses, if they bear on a build.
func (s *Settings) readSet(loaded *memory, name string, start, end uint64) error {
	switch name {
	case "SYCL/imported symbols":
		s.Linked = s.Linked || start != end
		return nil
	case "SYCL/misc properties", "SYCL/device requirements", "SYCL/devicelib req mask":
	default:
		return nil
	}
	const propertyWords = 4
	properties, err := loaded.records(start, end, propertyWords)
	if err != nil {
		return err
	}
	for _, property := range properties {
		name, err := loaded.text(property[0])
		if err != nil {
			return err
		}
		// A number is kept in the place of the size.
		address, sizeOrNumber := property[1], property[3]
		if name != "aspects" {
			s.setNumber(name, uint32(sizeOrNumber))
		} else if err := s.readAspects(loaded, address, sizeOrNumber); err != nil {
			return err
		}
	}
	return nil
}

// readAspects takes an array of 32-bit numbers, which follows its own length in bits.
func (s *Settings) readAspects(loaded *memory, address, size uint64) error {
	const lengthSize, aspectSize, mostSize = 8, 4, 4096
	if size <= lengthSize {
		return nil
	}
	raw, err := loaded.bytes(address, min(size, mostSize))
	if err != nil {
		return err
	}
	for rest := raw[lengthSize:]; len(rest) >= aspectSize; rest = rest[aspectSize:] {
		s.Needs.add(binary.LittleEndian.Uint32(rest))
	}
	return nil
}
