package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/offload"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

// A source is where to find one module, or the reason that an input gave none.
type source struct {
	path  string
	err   error
	store store
	image offload.Image
	// binary is nil for a file that is one module. Otherwise index is the module's place in it.
	binary *report.Binary
	index  int
	sycl   bool
}

// load gives errors that leave the path out, since the report has it.
func (s source) load() ([]byte, error) {
	if s.err != nil {
		return nil, output.WithoutPath(s.err)
	}
	content, err := withContent(s.store, func(file *io.SectionReader) ([]byte, error) { return s.image.Load(file) })
	return content, output.WithoutPath(err)
}

// An origin is what a module's file says of it.
type origin struct {
	sycl bool
	// settings are empty for a module that came with none.
	settings offload.Settings
}

func (s source) origin() origin {
	if s.image.Settings == nil {
		return origin{sycl: s.sycl}
	}
	return origin{sycl: s.sycl, settings: *s.image.Settings}
}

// contents are the modules of one input.
type contents struct {
	images []offload.Image
	sycl   bool
	notes  []string
}

// sources gives up on an interrupt, since a pipe or a terminal may never end.
func (in input) sources(ctx context.Context) []source {
	sources, err := output.Await(ctx, in.listSources)
	if err != nil {
		return []source{{path: in.path, err: err}}
	}
	return sources
}

func (in input) listSources() ([]source, error) {
	bytes, err := in.open()
	if err != nil {
		return nil, err
	}
	found, err := withContent(bytes, contentsOf)
	if err != nil {
		return nil, err
	}
	var binary *report.Binary
	if found.sycl || len(found.images) > 1 {
		binary = &report.Binary{Path: in.path, Modules: len(found.images), Notes: found.notes}
	}
	sources := make([]source, len(found.images))
	for i, image := range found.images {
		sources[i] = source{path: in.path, store: bytes, image: image, binary: binary, index: i, sycl: found.sycl}
	}
	return sources, nil
}

func contentsOf(file *io.SectionReader) (contents, error) {
	if offload.Magic(file, 0) != offload.ELFMagic {
		images, err := offload.Split(file)
		return contents{images: images}, err
	}
	binary, err := offload.ReadBinary(file)
	if err != nil {
		return contents{}, err
	}
	found := contents{sycl: true}
	var others []offload.Image
	for _, image := range binary.Images {
		if image.Form == offload.SPIRV {
			found.images = append(found.images, image)
		} else {
			others = append(others, image)
		}
	}
	if len(found.images) == 0 {
		return contents{}, errors.New(whyNoModules(binary))
	}
	if len(others) > 0 {
		found.notes = append(found.notes, "it also holds "+describeImages(others)+", which zetest does not inspect")
	}
	if binary.Object {
		found.notes = append(found.notes, "an object file: linking may split its modules, and add code to them")
	}
	if slices.ContainsFunc(found.images, func(image offload.Image) bool { return image.Settings == nil }) {
		found.notes = append(found.notes, "build options were not found in it: give them with --build-flags")
	}
	return found, nil
}

// whyNoModules says what an ELF file holds in place of SPIR-V, and what to do.
func whyNoModules(binary offload.Binary) string {
	isNative := func(image offload.Image) bool { return image.Form == offload.Native }
	switch {
	case binary.ForGPU:
		return nativeAdvice
	case len(binary.Images) == 0:
		return "an ELF file with no SYCL device code: if it calls SYCL kernels, inspect the library that has them"
	case binary.Object && !slices.ContainsFunc(binary.Images, isNative):
		return "an object file that holds " + describeImages(binary.Images) +
			", which becomes SPIR-V only when it is linked: link it with icpx -fsycl, and inspect the result"
	}
	return "built only ahead of time: it holds " + describeImages(binary.Images) +
		", and no SPIR-V. Add spir64 to -fsycl-targets"
}

// describeImages is such as "2 native images for spir64_gen".
func describeImages(images []offload.Image) string {
	kindOf := func(image offload.Image) offload.Image { return offload.Image{Form: image.Form, Target: image.Target} }
	var parts []string
	for _, alike := range partition.By(images, kindOf) {
		part := "LLVM bitcode"
		if alike[0].Form == offload.Native {
			part = output.Count(len(alike), "native image")
		}
		if alike[0].Target != "" {
			part = fmt.Sprintf("%s for %s", part, alike[0].Target)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " and ")
}
