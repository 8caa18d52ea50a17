package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func streamStartChecks() []check.Check {
	return []check.Check{
		{
			Name:    "stream/init-drivers",
			Summary: "zeInitDrivers leads to the device, which answers SYCL's first queries and runs a kernel",
			Needs:   []check.Need{check.Feature(ze.TypedInit), check.Feature(ze.RootDevices)},
			Module:  constantModule,
			Run:     initDrivers,
		},
		{
			Name:    "stream/default-context",
			Summary: "the driver's default context is always the same one, and runs a kernel",
			Needs:   []check.Need{check.Feature(ze.DefaultContext), check.UntrackedHandles},
			Module:  constantModule,
			Run:     defaultContext,
		},
	}
}

// initDrivers comes after the worker's zeInit and zeDriverGet. The specification frowns on that,
// but SYCL does the same.
func initDrivers(t *check.T) {
	var devices []*ze.Device
	for _, driver := range check.Must(ze.InitDrivers()) {
		listed, _ := driver.Devices() // another GPU's trouble is not this one's
		devices = append(devices, listed...)
	}
	i := slices.IndexFunc(devices, func(d *ze.Device) bool { return d.UUID == t.Device.UUID })
	t.Require(i >= 0, "SYCL may not find the device: it is not among the %d that zeInitDrivers leads to", len(devices))
	if i < 0 {
		return
	}
	device := devices[i]
	expectHierarchy(t, device)

	inContext := t.In(check.Own(t, check.Must(device.NewContext())))
	constantMemory(inContext)
	name := inContext.Kernel(constantKernel).Name
	t.Require(name == constantKernel, "the kernel %q is said to be called %q", constantKernel, name)
}

// expectHierarchy asks what SYCL asks to tell a card from its tiles.
func expectHierarchy(t *check.T, device *ze.Device) {
	if root := check.Must(device.Root()); root != nil {
		isDevice := func(tile *ze.Device) bool { return tile.UUID == device.UUID }
		isTile := slices.ContainsFunc(check.Must(root.SubDevices()), isDevice)
		t.Require(isTile, "the device is not a tile of its root device, %s", root.UUID)
	}
	for index, tile := range check.Must(device.SubDevices()) {
		root := check.Must(tile.Root())
		t.Require(root != nil && root.UUID == device.UUID, "the device is not the root of its sub-device %d", index)
	}
}

func defaultContext(t *check.T) {
	first := check.Own(t, check.Must(t.Device.DefaultContext()))
	second := check.Own(t, check.Must(t.Device.DefaultContext()))
	t.Require(first.Handle() == second.Handle(), "the driver has two default contexts")
	constantMemory(t.In(first))
}
