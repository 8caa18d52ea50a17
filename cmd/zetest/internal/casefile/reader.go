package casefile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"zetest/cmd/zetest/internal/output"
	"zetest/spirv"
	"zetest/ze"
)

var caseKeys = []string{"module", "kernel", "groups", "group_size", "build_flags", "argument"}

// A reader makes a case of one file.
type reader struct {
	found
	// document is as much as could be parsed, or nil. syntaxErr says why that is not all.
	document  *value
	syntaxErr error

	// These serve all the cases of a run.
	modules  *modules
	recorder *recorder

	bufferBytes int
}

func readTOML(path string) (*value, error) {
	content, err := readAtMost(path, mostCaseBytes)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	return parseTOML(text)
}

// place puts the file and the line before an error, as compilers do.
func (r *reader) place(err error) error {
	if inLine, ok := errors.AsType[*lineError](err); ok && inLine.line > 0 {
		return fmt.Errorf("%s:%d: %w", r.path, inLine.line, err)
	}
	return fmt.Errorf("%s: %w", r.path, err)
}

// pathOf is how the user would type a file that the case names.
func (r *reader) pathOf(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	folder, _ := filepath.Split(r.path)
	return folder + name
}

// locate gives that file's one absolute path.
func (r *reader) locate(name string) string { return resolve(r.pathOf(name)) }

// names lists the files that the case names under any of the keys, whatever else is wrong with it.
func (r *reader) names(keys ...string) []string {
	var names []string
	var visit func(v *value)
	visit = func(v *value) {
		if v.kind == unstable.String && slices.Contains(keys, v.key) {
			names = append(names, v.text)
		}
		for _, item := range v.items {
			visit(item)
		}
	}
	if r.document != nil {
		visit(r.document)
	}
	return names
}

// locations gives where those files are.
func (r *reader) locations(keys ...string) []string {
	var locations []string
	for _, name := range r.names(keys...) {
		locations = append(locations, r.locate(name))
	}
	return locations
}

// open reads the file that a value names.
func (r *reader) open(v *value) (File, []byte, error) {
	name, err := v.asPath()
	if err != nil {
		return File{}, nil, err
	}
	location := r.locate(name)
	content, err := readAtMost(location, mostFileBytes)
	if err != nil {
		return File{}, nil, v.errorf("cannot read %q: %w", name, err)
	}
	return File{Name: name, Location: []byte(location), Digest: sha256.Sum256(content)}, content, nil
}

// read gives the case, or the first thing that is wrong with it.
func (r *reader) read() (*Case, error) {
	if r.syntaxErr != nil {
		return nil, r.syntaxErr
	}
	tables, err := r.checkKeys()
	if err != nil {
		return nil, err
	}
	c := &Case{Name: r.name, Path: r.path}
	kernel, err := r.readKernel(c)
	if err != nil {
		return nil, err
	}
	if err := r.readLaunch(c, kernel); err != nil {
		return nil, err
	}
	if len(tables) != len(kernel.Args) {
		return nil, r.wrongCount(tables, kernel)
	}
	for i, table := range tables {
		argument, err := r.readArgument(table, i, kernel.Args[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label(i, kernel.Args[i]), err)
		}
		c.Arguments = append(c.Arguments, argument)
	}
	if err := checkCanFail(c, tables); err != nil {
		return nil, err
	}
	return c, nil
}

// checkCanFail refuses a case that would pass on a device that runs nothing.
func checkCanFail(c *Case, tables []*value) error {
	first := slices.IndexFunc(tables, func(table *value) bool { return table.entry("expect") != nil })
	if first < 0 {
		return errors.New(`the case expects nothing, so it could not fail: give a buffer expect = [...], ` +
			`or expect = "want.npy", a file that --record can make`)
	}
	if c.Records() { // what it will expect is known only after the launch
		return nil
	}
	for _, argument := range c.Arguments {
		if argument.Buffer == nil {
			continue
		}
		changes, err := argument.Buffer.expectsChange()
		if changes || err != nil {
			return err
		}
	}
	return tables[first].entry("expect").errorf("every expect matches what its buffer starts as, " +
		"so the case would pass where nothing runs: start an output as other numbers")
}

// checkKeys comes first, since a misspelt key explains whatever else seems wrong. It gives the arguments' tables.
func (r *reader) checkKeys() ([]*value, error) {
	if len(r.document.items) == 0 {
		return nil, errors.New("it is empty")
	}
	if err := r.document.allowOnly(caseKeys); err != nil {
		return nil, err
	}
	var tables []*value
	if arguments := r.document.entry("argument"); arguments != nil {
		var err error
		tables, err = arguments.asTables()
		if err != nil {
			return nil, err
		}
	}
	for _, table := range tables {
		for _, key := range caseKeys {
			if entry := table.entry(key); entry != nil {
				return nil, entry.errorf("%s must come before the first [[argument]]", key)
			}
		}
		if err := table.allowOnly(argumentKeys); err != nil {
			return nil, err
		}
	}
	for _, key := range []string{"module", "kernel", "groups"} {
		if r.document.entry(key) == nil {
			return nil, fmt.Errorf("the key %s is missing", key)
		}
	}
	return tables, nil
}

// readKernel fills in what the case has from its module, and gives the kernel's signature.
func (r *reader) readKernel(c *Case) (spirv.Kernel, error) {
	moduleEntry := r.document.entry("module")
	file, code, err := r.open(moduleEntry)
	if err != nil {
		return spirv.Kernel{}, err
	}
	module, err := r.modules.describe(file, code)
	if err != nil {
		return spirv.Kernel{}, moduleEntry.errorf("%s: %w", file.Name, err)
	}
	c.Module = file
	c.Capabilities = module.Capabilities
	c.Invalid = module.invalid
	var names []string
	for _, kernel := range module.Kernels {
		names = append(names, kernel.Name)
		if size := kernel.RequiredSubgroupSize; size != 0 && !slices.Contains(c.SubgroupSizes, size) {
			c.SubgroupSizes = append(c.SubgroupSizes, size)
		}
	}

	kernelEntry := r.document.entry("kernel")
	c.Kernel, err = kernelEntry.asText()
	if err != nil {
		return spirv.Kernel{}, err
	}
	i := slices.Index(names, c.Kernel)
	if i < 0 {
		advice := suggestKernel(c.Kernel, names)
		return spirv.Kernel{}, kernelEntry.errorf("%s has no kernel %q; %s", file.Name, c.Kernel, advice)
	}
	return module.Kernels[i], nil
}

func (r *reader) readLaunch(c *Case, kernel spirv.Kernel) (err error) {
	if flags := r.document.entry("build_flags"); flags != nil {
		c.BuildFlags, err = flags.asText()
		if err != nil {
			return err
		}
	}
	c.Groups, err = r.document.entry("groups").asDim()
	if err != nil {
		return err
	}
	c.GroupSize, err = readGroupSize(r.document.entry("group_size"), kernel)
	return err
}

// readGroupSize takes nil for a missing key.
func readGroupSize(entry *value, kernel spirv.Kernel) (ze.Dim, error) {
	required := dimOf(kernel.RequiredGroupSize)
	isRequired := required != ze.Dim{}
	if entry == nil && isRequired {
		return required, nil
	}
	if entry == nil {
		return ze.Dim{}, errors.New("the key group_size is missing, and the kernel does not require a size of its own")
	}
	size, err := entry.asDim()
	if err == nil && isRequired && size != required {
		err = entry.errorf("the kernel requires group_size = [%d, %d, %d]", required.X, required.Y, required.Z)
	}
	return size, err
}

func (r *reader) wrongCount(tables []*value, kernel spirv.Kernel) error {
	at := r.document.entry("kernel")
	if len(tables) > len(kernel.Args) {
		at = tables[len(kernel.Args)]
	}
	return at.errorf("the case has %s, and the kernel takes %d: %s",
		output.Count(len(tables), "argument"), len(kernel.Args), kernel)
}
