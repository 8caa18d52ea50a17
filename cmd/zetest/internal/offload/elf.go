package offload

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The sections that DPC++ adds to a file.
const (
	// tableSection has an address and a size for each image of a linked file.
	tableSection = ".tgtimg"
	// A section whose name is bundlePrefix and a target has the old offload driver's images for that target.
	bundlePrefix = "__CLANG_OFFLOAD_BUNDLE__sycl-"
	// packageSection has the new offload driver's bitcode in an object file.
	packageSection = ".llvm.offloading"
)

// intelGPU is the ELF machine of the code that Intel's compiler makes.
const intelGPU elf.Machine = 205

var errDebugOnly = errors.New("only the debug information of a SYCL binary: inspect the binary itself")

// Binary is the device code of an ELF file.
type Binary struct {
	// Object says that the file has yet to be linked.
	Object bool
	// ForGPU says that the file is itself code for a GPU, and not for the host.
	ForGPU bool
	Images []Image
}

// ReadBinary lists the images of a program, a library or an object file.
func ReadBinary(file *io.SectionReader) (Binary, error) {
	binary, err := readBinary(file)
	switch {
	case errors.Is(err, errTooMany) || errors.Is(err, errDebugOnly):
		return Binary{}, err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return Binary{}, errors.New("a truncated ELF file, to be built or copied again")
	case err != nil:
		return Binary{}, fmt.Errorf("a damaged ELF file, to be built or copied again: %w", err)
	}
	return binary, nil
}

func readBinary(file *io.SectionReader) (Binary, error) {
	parsed, err := elf.NewFile(file)
	if err != nil {
		return Binary{}, err
	}
	binary := Binary{
		Object: parsed.Type == elf.ET_REL,
		ForGPU: parsed.Machine == intelGPU || parsed.Machine == elf.EM_NONE, // old compilers name no machine
	}
	if binary.ForGPU || parsed.Class != elf.ELFCLASS64 || parsed.Data != elf.ELFDATA2LSB {
		return binary, nil
	}
	if binary.Object { // it has no addresses yet, and so neither a table nor settings that can be followed
		binary.Images, err = bundledImages(file, parsed)
	} else {
		binary.Images, err = linkedImages(file, parsed)
	}
	for i, image := range binary.Images {
		if image.Form == SPIRV {
			binary.Images[i].Form = formOf(Magic(file, image.Offset), image.Target)
		}
	}
	return binary, err
}

func linkedImages(file *io.SectionReader, parsed *elf.File) ([]Image, error) {
	table := parsed.Section(tableSection)
	isBundle := func(s *elf.Section) bool { return bundleTarget(s) != "" }
	if table == nil && !slices.ContainsFunc(parsed.Sections, isBundle) {
		return nil, nil
	}
	loaded, err := newMemory(file, parsed)
	if err != nil {
		return nil, err
	}
	var images []Image
	if table != nil {
		images, err = tabledImages(loaded, table)
	} else {
		images, err = bundledImages(file, parsed)
	}
	if err != nil {
		return nil, err
	}
	return images, addDescriptors(loaded, images)
}

// bundleTarget is such as "spir64" for a section of images, and "" for any other.
func bundleTarget(section *elf.Section) string {
	triple, isBundle := strings.CutPrefix(section.Name, bundlePrefix)
	if !isBundle {
		return ""
	}
	target, _, _ := strings.Cut(triple, "-")
	return target
}

// contentOf is a section as it lies in the file.
func contentOf(file *io.SectionReader, section *elf.Section) (*io.SectionReader, error) {
	if section.Type == elf.SHT_NOBITS {
		return nil, errDebugOnly
	}
	size := uint64(file.Size())
	if section.Offset > size || section.FileSize > size-section.Offset {
		return nil, io.ErrUnexpectedEOF
	}
	return io.NewSectionReader(file, int64(section.Offset), int64(section.FileSize)), nil
}

// bundledImages finds images by their sections alone.
func bundledImages(file *io.SectionReader, parsed *elf.File) ([]Image, error) {
	var images []Image
	for _, section := range parsed.Sections {
		if section.Name == packageSection {
			images = append(images, Image{Form: Bitcode})
		}
		target := bundleTarget(section)
		if target == "" {
			continue
		}
		content, err := contentOf(file, section)
		if err != nil {
			return nil, err
		}
		pieces, err := Split(content)
		if err != nil {
			return nil, err
		}
		for _, piece := range pieces {
			piece.Offset += int64(section.Offset)
			piece.Target = target
			images = append(images, piece)
		}
		if len(images) > maxImages {
			return nil, errTooMany
		}
	}
	return images, nil
}

// tabledImages follows the table, which both offload drivers write.
func tabledImages(loaded *memory, table *elf.Section) ([]Image, error) {
	const entrySize = 2 * pointerSize
	if table.Type == elf.SHT_NOBITS {
		return nil, errDebugOnly
	}
	entries := table.Size / entrySize
	if entries > maxImages {
		return nil, errTooMany
	}
	var images []Image
	for i := range entries {
		entry, err := loaded.words(table.Addr+i*entrySize, 2)
		if err != nil {
			return nil, fmt.Errorf("section %s: %w", tableSection, err)
		}
		address, size := entry[0], entry[1]
		if size == 0 { // padding between the tables of two objects
			continue
		}
		image, err := imageAt(loaded, address, size)
		if err != nil {
			return nil, fmt.Errorf("entry %d of section %s: %w", i, tableSection, err)
		}
		images = append(images, image)
	}
	return images, nil
}

func imageAt(loaded *memory, address, size uint64) (Image, error) {
	section, rest, err := loaded.from(address)
	if err != nil {
		return Image{}, err
	}
	_, offset, _ := rest.Outer()
	image := Image{Offset: offset, Size: int64(size), Target: bundleTarget(section)}
	if Magic(rest, 0) == zstdMagic { // the table has its size from before compression
		frame := newCursor(rest)
		frame.skipFrame() // if it is damaged, loading it will say so
		image.Size = frame.offset
	} else if size > uint64(rest.Size()) {
		return Image{}, fmt.Errorf("its %d bytes run past the end of section %s", size, section.Name)
	}
	return image, nil
}
