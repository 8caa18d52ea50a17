package suite

import (
	"errors"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
	"zetest/ze"
)

// The modules of kernels/link.cl. The checks build them afresh, since links and variables last as long as a module.
const (
	libraryModule kernels.Module = "link.library"
	userModule    kernels.Module = "link.user"
)

// These are as in kernels/link.cl.
var initialOffsets = []uint32{1009, 2003, 3001, 4001}

const tallyCount = 64

var exporting = &ze.ModuleOptions{Export: true}

func linkChecks() []check.Check {
	return []check.Check{
		{
			Name:    "kernel/global-variables",
			Summary: "a module's variables start as declared, persist, are its own, and can be copied by the host",
			Run:     globalVariables,
		},
		{
			Name:    "kernel/link/static",
			Summary: "a kernel uses a function and a variable of another module that is built with it",
			Needs:   []check.Need{check.StaticLinking},
			Run:     staticLink,
		},
		{
			Name:    "kernel/link/dynamic",
			Summary: "a kernel uses a function and a variable of another module that is linked after the build",
			Run:     dynamicLink,
		},
		{
			Name:    "kernel/link/missing-symbol",
			Summary: "a module that uses what nothing defines does not link, and gives no kernel",
			Run:     missingSymbol,
		},
	}
}

// libraryInstance is a build of the library, and what its variables should hold.
type libraryInstance struct {
	t       *check.T
	module  *ze.Module
	offsets []uint32
	tallies []uint64
}

func newLibraryInstance(t *check.T) *libraryInstance {
	t.Uses(report.CopyEngine) // old drivers of Intel's upload a module's variables with it
	return &libraryInstance{
		t:       t,
		module:  t.Rebuild(libraryModule, exporting),
		offsets: slices.Clone(initialOffsets),
		tallies: make([]uint64, tallyCount),
	}
}

// variable finds one of the library's variables, which must have the size of the buffer.
func (l *libraryInstance) variable(name string, like ze.Memory) ze.Span {
	variable := check.Must(l.module.Global(name))
	if size := like.Span().Size(); variable.Size() != size {
		l.t.Fatalf("the variable %s has %d bytes, but the driver says %d", name, size, variable.Size())
	}
	return variable
}

// setOffsets has the host give the offsets new values.
func (l *libraryInstance) setOffsets() {
	l.offsets = check.Random[uint32](l.t, len(l.offsets))
	values := check.Place(l.t, check.Host, l.offsets)
	variable := l.variable("offsets", values)
	l.t.Do(func(list check.List) { list.Copy(variable, values) })
}

// tally runs the kernel that adds to the tallies, and compares what it saw.
func (l *libraryInstance) tally(when string) {
	in := check.Random[uint32](l.t, tallyCount)
	out := check.Output[uint64](l.t, tallyCount)
	l.t.Use(l.module, "tally")
	l.t.Launch("tally", check.Items(tallyCount), check.Upload(l.t, in), out)
	for i := range l.tallies {
		l.tallies[i] += uint64(in[i]) + uint64(l.offsets[i%len(l.offsets)])
	}
	check.Equal(l.t, out.Named(when), check.At(l.tallies))
}

// read has the host copy both variables, and compares them.
func (l *libraryInstance) read(when string) {
	offsets := check.Blank[uint32](l.t, check.Host, len(l.offsets))
	tallies := check.Blank[uint64](l.t, check.Host, len(l.tallies))
	l.t.Do(func(list check.List) {
		list.Copy(offsets, l.variable("offsets", offsets))
		list.Copy(tallies, l.variable("tallies", tallies))
	})
	check.Equal(l.t, offsets.Named("offsets "+when), check.At(l.offsets))
	check.Equal(l.t, tallies.Named("tallies "+when), check.At(l.tallies))
}

func globalVariables(t *check.T) {
	first := newLibraryInstance(t)
	second := newLibraryInstance(t)
	first.read("before any launch")
	first.tally("first launch")
	first.setOffsets()
	first.tally("launch after the host's write")
	second.tally("launch in a second instance")
	first.read("after the launches")
	second.read("of the second instance")
}

func staticLink(t *check.T) {
	t.Use(t.LinkStatically(userModule, libraryModule), "use_library")
	useLibrary(t, initialOffsets, "")
}

// linkedVariablesResident is the release of Intel's driver from which a launch makes the variables of linked
// modules resident. Before it the GPU can fault, which a default run must not provoke.
var linkedVariablesResident = family.Release{Name: "26.01", Build: 36711}

func dynamicLink(t *check.T) {
	library := newLibraryInstance(t)
	user := t.Rebuild(userModule, nil)
	t.Require(check.Must(user.HasImports()), "the driver reports no imports for a module that has two")
	t.Require(!check.Must(library.module.HasImports()), "the driver reports imports for a module that has none")
	check.Try(t.TryLink(userModule, user, library.module))

	kernel := t.Use(user, "use_library")
	if t.IntelBefore(linkedVariablesResident) {
		check.Try(kernel.SetIndirectAccess(true))
		t.Notef("with indirect access, since Intel's driver before %s can fault on a linked module's variables",
			linkedVariablesResident.Name)
	}
	useLibrary(t, library.offsets, "with the initial values")
	// A link that gave the user a copy of the variable would be right until now.
	library.setOffsets()
	useLibrary(t, library.offsets, "after the library's variable has changed")
}

// useLibrary checks the kernel "use_library". A mismatch is reported under the name.
func useLibrary(t *check.T, offsets []uint32, name string) {
	const items = 1024
	in := check.Random[uint32](t, items)
	out := check.Output[uint32](t, items)
	t.Launch("use_library", check.Items(items), check.Upload(t, in), out)
	offset := func(i uint32) uint32 { return offsets[int(i)%len(offsets)] }
	check.Equal(t, out.Named(name), func(i int) uint32 {
		stirred := in[i]*31 + (uint32(i) ^ offset(in[i]))
		return stirred + offset(uint32(i))
	})
}

// missingSymbol launches nothing, since a kernel that got past these refusals would jump to nowhere.
func missingSymbol(t *check.T) {
	user := t.Rebuild(userModule, nil)
	expectNoKernel := func(when string) {
		kernel, err := user.NewKernel("use_library")
		check.Own(t, kernel)
		t.Require(err != nil, "%s, the driver gave a kernel that calls an undefined function", when)
	}
	expectNoKernel("before the link")
	err := t.TryLink(userModule, user)
	t.Require(err != nil, "the driver linked a module whose imports nothing defines")
	if !errors.Is(err, ze.ErrModuleLinkFailure) {
		check.Try(err)
	}
	expectNoKernel("after the link")
}
