package ze_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"zetest/ze"
)

var exporting = &ze.ModuleOptions{Export: true}

// callLibrary runs the kernel of link.user on four zeros.
func callLibrary(ctx *ze.Context, user *ze.Module) []uint32 {
	kernel := must(user.NewKernel("use_library"))
	try(kernel.SetGroupSize(ze.Dim{X: 4}))
	try(kernel.SetIndirectAccess(true)) // old drivers need it for another module's variable
	in := must(ze.AllocHost[uint32](ctx, 4, nil))
	out := must(ze.AllocHost[uint32](ctx, 4, nil))
	result := make([]uint32, 4)
	try(in.Write(0, result))
	list := must(ctx.NewList(nil))
	try(list.Launch(kernel, ze.Dim{X: 1}, in, out))
	try(must(ctx.NewQueue(nil)).Run(list))
	try(out.Read(0, result))
	return result
}

// Link a module with a library, and change one of the library's variables.
func ExampleContext_Link() {
	ctx := must(must(ze.Devices())[0].NewContext())
	defer ctx.Close()

	user := must(ctx.NewModule(spirvOf("link.user"), nil))
	if refusal, ok := errors.AsType[*ze.BuildError](ctx.Link(user)); ok {
		fmt.Println("missing:", refusal.Missing())
	}
	library := must(ctx.NewModule(spirvOf("link.library"), &ze.ModuleOptions{Export: true}))
	try(ctx.Link(user, library))
	fmt.Println(callLibrary(ctx, user))

	values := must(ze.AllocHost[uint32](ctx, 4, nil))
	try(values.Write(0, []uint32{0, 10, 20, 30}))
	list := must(ctx.NewList(nil))
	try(list.Copy(must(library.Global("offsets")), values))
	try(must(ctx.NewQueue(nil)).Run(list))
	fmt.Println(callLibrary(ctx, user))
	// Output:
	// missing: [offsets stir]
	// [2018 3011 4012 5011]
	// [0 11 22 33]
}

// Build two modules into one.
func ExampleContext_NewLinkedModule() {
	ctx := must(must(ze.Devices())[0].NewContext())
	defer ctx.Close()

	user := ze.ModulePart{Code: spirvOf("link.user")}
	library := ze.ModulePart{Code: spirvOf("link.library")}
	fmt.Println(callLibrary(ctx, must(ctx.NewLinkedModule(user, library))))
	// Output: [2018 3011 4012 5011]
}

func TestEachRefusalNamesTheMissingSymbols(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, ctx *ze.Context) {
		user := must(ctx.NewModule(spirvOf("link.user"), nil))
		stranger := must(ctx.NewModule(spirvOf("example"), exporting))
		// A driver may refuse this build, or leave the imports for a later link.
		joined, static := ctx.NewLinkedModule(
			ze.ModulePart{Code: spirvOf("link.user")}, ze.ModulePart{Code: spirvOf("example")})
		if static == nil {
			static = errOf(joined.NewKernel("use_library"))
		}
		refusals := map[string]error{
			"kernel":       errOf(user.NewKernel("use_library")),
			"dynamic link": ctx.Link(user, stranger),
			"static link":  static,
		}
		for name, err := range refusals {
			refusal, ok := errors.AsType[*ze.BuildError](err)
			if !ok || !slices.Equal(refusal.Missing(), []string{"offsets", "stir"}) || !says(err, "offsets, stir") {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if !errors.Is(refusals["kernel"], ze.ErrModuleUnlinked) ||
			!errors.Is(refusals["dynamic link"], ze.ErrModuleLinkFailure) {
			t.Errorf("got %v", refusals)
		}
	})
}

func TestModuleDescribesItsSymbols(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, ctx *ze.Context) {
		user := must(ctx.NewModule(spirvOf("link.user"), nil))
		library := must(ctx.NewModule(spirvOf("link.library"), exporting))
		if !must(user.HasImports()) || must(library.HasImports()) {
			t.Error("want imports in the user alone")
		}
		if names := must(library.KernelNames()); !slices.Equal(names, []string{"tally"}) {
			t.Errorf("got the kernels %v", names)
		}
		tallies := must(library.Global("tallies"))
		if tallies.Size() != 64*8 {
			t.Errorf("got %d bytes", tallies.Size())
		}
		if err := errOf(library.Global("absent")); !says(err, `variable "absent"`) {
			t.Errorf("an absent variable: got %v", err)
		}
		try(library.Close())
		if err := must(ctx.NewList(nil)).Fill(tallies, []byte{0}); !errors.Is(err, ze.ErrClosed) {
			t.Errorf("a variable of a closed module: got %v", err)
		}
	})
}

func TestLinkedCodeOutlivesItsLibrary(t *testing.T) {
	ctx := newRig(t).ctx
	library := must(ctx.NewModule(spirvOf("link.library"), exporting))
	first := must(ctx.NewModule(spirvOf("link.user"), nil))
	second := must(ctx.NewModule(spirvOf("link.user"), nil))
	try(ctx.Link(first, library))
	try(ctx.Link(second, library))
	try(library.Close())
	try(first.Close())
	if got := callLibrary(ctx, second); !slices.Equal(got, []uint32{2018, 3011, 4012, 5011}) {
		t.Errorf("got %v", got)
	}
	if err := ctx.Link(second, library); !errors.Is(err, ze.ErrClosed) {
		t.Errorf("linking with a closed module: got %v", err)
	}
}

func TestPartsKeepTheirConstants(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, ctx *ze.Context) {
		withConstant := func(id uint32) error {
			options := ze.ModuleOptions{Constants: map[uint32]*ze.Constant{id: ze.Value[uint32](7)}}
			return errOf(ctx.NewLinkedModule(
				ze.ModulePart{Code: spirvOf("example")}, ze.ModulePart{Code: spirvOf("build"), Options: options}))
		}
		// Only a driver that was given the constant can know that the module lacks it.
		if known, unknown := withConstant(1), withConstant(99); known != nil || unknown == nil {
			t.Errorf("got %v for a constant of the module, and %v for another", known, unknown)
		}
	})
}

func TestMisuseOfLinkingIsRefused(t *testing.T) {
	r := newRig(t)
	native := ze.ModulePart{Code: []byte{1}, Options: ze.ModuleOptions{Native: true}}
	for want, err := range map[string]error{
		"nothing to link":      r.ctx.Link(),
		"linked with itself":   r.ctx.Link(r.module, r.module),
		"one context":          r.ctx.Link(r.module, newRig(t).module),
		"zero value":           r.ctx.Link(&ze.Module{}),
		"there is nothing":     errOf(r.ctx.NewLinkedModule()),
		"part 0 is not SPIR-V": errOf(r.ctx.NewLinkedModule(native)),
		"part 1 is not SPIR-V": errOf(r.ctx.NewLinkedModule(ze.ModulePart{Code: []byte{1}}, ze.ModulePart{})),
	} {
		if !errors.Is(err, ze.ErrInvalidArgument) || !says(err, want) {
			t.Errorf("got %v, want an invalid argument with %q", err, want)
		}
	}
}
