package check

import (
	"slices"

	"zetest/kernels"
	"zetest/ze"
)

// StaticLinking needs the extension that builds several modules into one.
var StaticLinking = need("static linking (Intel's driver has it from 20.49)", func(d *ze.Device) bool {
	return slices.Contains(d.Driver.Extensions, "ZE_experimental_module_program")
})

// LinkStatically builds embedded modules into one, for this check alone.
func (t *T) LinkStatically(names ...kernels.Module) *ze.Module {
	var parts []ze.ModulePart
	for _, name := range names {
		parts = append(parts, ze.ModulePart{Code: Must(name.SPIRV())})
	}
	build := func() (*ze.Module, error) { return t.Context.NewLinkedModule(parts...) }
	return Own(t, Must(announce(t.task, names[0], build)))
}

// TryLink links modules from [T.Rebuild], the first of which has the name. A driver may compile only now,
// so it counts as a build.
func (t *T) TryLink(name kernels.Module, modules ...*ze.Module) error {
	_, err := announce(t.task, name, func() (*ze.Module, error) { return nil, t.Context.Link(modules...) })
	return err
}
