package ldso

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"zetest/cmd/zetest/internal/doctor/rootfs"
)

// The tables read here stay under 10 MiB even in LLVM, and constants under 64 MiB.
const (
	maxTableSize     = 64 << 20
	maxConstantsSize = 256 << 20
)

// NotELF is [Library.Unusable] for a file that does not even start like a library.
const NotELF = "not an ELF file"

var errTruncated = errors.New("not a complete ELF file")

var errOtherClass = errors.New("a 32-bit library")

// object is what the dynamic linker reads from one file.
type object struct {
	soname         string
	needed         []string
	rpath, runpath []string
	provides       []string            // symbol versions
	requires       map[string][]string // symbol versions, by library
}

func withELF(tree rootfs.Tree, name string, use func(*elf.File) error) (err error) {
	file, err := tree.OpenFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	// debug/elf warns that malformed files may make it panic.
	defer func() {
		if recover() != nil {
			err = errors.New("a damaged ELF file")
		}
	}()
	magic := make([]byte, len(elf.ELFMAG))
	if _, err := file.ReadAt(magic, 0); err != nil || string(magic) != elf.ELFMAG {
		return errors.New(NotELF)
	}
	parsed, err := elf.NewFile(file)
	if err != nil || !holdsItsSegments(parsed) {
		return errTruncated
	}
	return use(parsed)
}

// holdsItsSegments finds a cut in a file that has no section headers at its end to go missing.
func holdsItsSegments(file *elf.File) bool {
	lastByte := make([]byte, 1)
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || segment.Filesz == 0 {
			continue
		}
		if _, err := segment.ReadAt(lastByte, int64(segment.Filesz-1)); err != nil {
			return false
		}
	}
	return true
}

// BuildID gives the linker's hash of a library, in hexadecimal, or "" if it has none.
func BuildID(tree rootfs.Tree, library Library) string {
	const noteHeader, longestNote = 16, 256 // the header is two sizes, a type, and "GNU"
	var note []byte
	_ = withELF(tree, library.Path, func(file *elf.File) (err error) {
		if section := file.Section(".note.gnu.build-id"); section != nil {
			note, err = io.ReadAll(io.LimitReader(section.Open(), longestNote))
		}
		return err
	})
	return hex.EncodeToString(note[min(len(note), noteHeader):])
}

func readObject(tree rootfs.Tree, name string) (object, error) {
	o := object{requires: map[string][]string{}}
	err := withELF(tree, name, func(file *elf.File) error { return o.read(file, path.Dir(name)) })
	return o, err
}

func (o *object) read(file *elf.File, dir string) error {
	if file.Class != elf.ELFCLASS64 {
		return errOtherClass
	}
	for _, section := range file.Sections {
		table := section.Type != elf.SHT_PROGBITS && section.Type != elf.SHT_NOBITS && section.Flags&elf.SHF_ALLOC != 0
		if table && section.Size > maxTableSize {
			return fmt.Errorf("its section %s is too large", section.Name)
		}
	}
	var err error
	if o.needed, err = file.ImportedLibraries(); err != nil {
		return err
	}
	text := func(tag elf.DynTag) string {
		values, _ := file.DynString(tag)
		return strings.Join(values, ":")
	}
	origin := strings.NewReplacer("$ORIGIN", dir, "${ORIGIN}", dir)
	o.soname = text(elf.DT_SONAME)
	if o.runpath = splitPath(origin.Replace(text(elf.DT_RUNPATH))); len(o.runpath) == 0 {
		o.rpath = splitPath(origin.Replace(text(elf.DT_RPATH)))
	}
	// Both calls fail for a library without versions, which is no fault.
	provided, _ := file.DynamicVersions()
	for _, version := range provided {
		o.provides = append(o.provides, version.Name)
	}
	required, _ := file.DynamicVersionNeeds()
	for _, library := range required {
		for _, version := range library.Needs {
			if version.Flags&elf.VER_FLG_WEAK == 0 {
				o.requires[library.Name] = append(o.requires[library.Name], version.Dep)
			}
		}
	}
	return nil
}

// Mentions returns the first of the names that the library holds as a string
// constant, or "". That is the only sign of what it will dlopen.
func (l *Linker) Mentions(library Library, names ...string) string {
	var constants []byte
	_ = withELF(l.tree, library.Path, func(file *elf.File) error {
		section := file.Section(".rodata")
		if section == nil || section.Size > maxConstantsSize {
			return nil
		}
		constants = make([]byte, section.Size)
		_, err := io.ReadFull(section.Open(), constants)
		return err
	})
	for _, name := range names {
		if bytes.Contains(constants, []byte(name+"\x00")) {
			return name
		}
	}
	return ""
}

func splitPath(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ':' || r == ';' })
}
