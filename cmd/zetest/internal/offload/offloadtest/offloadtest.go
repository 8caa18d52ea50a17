// Package offloadtest links binaries that are laid out as DPC++'s are, with the system's own C compiler and linker.
package offloadtest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/klauspost/compress/zstd"
)

// Image is one piece of device code, with what its descriptor says.
type Image struct {
	Content    []byte
	Compressed bool
	// Target is "spir64" unless it is given.
	Target                      string
	CompileOptions, LinkOptions string
	Aspects                     []int
	// Numbers are the properties of the set "SYCL/misc properties".
	Numbers map[string]int
	// Imports is the name of a function that another image defines, or "".
	Imports string
}

// Binary says what to link.
type Binary struct {
	Images []Image
	// NewDriver puts the images among the other constants, and not in sections of their own.
	NewDriver bool
	// NoManifest gives the descriptors the layout of version 3.
	NoManifest bool
	// NoTable and NoDescriptors leave those parts out.
	NoTable, NoDescriptors bool
	// Flags go to the compiler, such as -shared or -c.
	Flags []string
}

//go:embed binary.c.tmpl
var sourceTemplate string

// Compress makes one zstd frame.
func Compress(t testing.TB, content []byte) []byte {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return encoder.EncodeAll(content, nil)
}

// Link gives the path of the binary, in a folder that lasts as long as the test.
func (b Binary) Link(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	for i, image := range b.Images {
		stored := image.Content
		if image.Compressed {
			stored = Compress(t, stored)
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint("image", i)), stored, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var source strings.Builder
	if err := template.Must(template.New("").Parse(sourceTemplate)).Execute(&source, b); err != nil {
		t.Fatal(err)
	}
	compiler := exec.Command("cc", append([]string{"-x", "c", "-", "-o", "app"}, b.Flags...)...)
	compiler.Dir = folder
	compiler.Stdin = strings.NewReader(source.String())
	if said, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, said)
	}
	return filepath.Join(folder, "app")
}
