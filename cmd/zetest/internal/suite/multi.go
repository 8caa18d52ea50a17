package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func multiDeviceChecks() []check.Check {
	return []check.Check{
		{
			Name:    "multi/peer-copy",
			Summary: "this GPU copies to and from the memory of each GPU that it says it can reach",
			Level:   report.Full,
			Run:     peerCopy,
		},
		{
			Name:    "multi/sub-devices",
			Summary: "each sub-device runs a kernel on its own memory and on its parent's",
			Level:   report.Full,
			Module:  core,
			Run:     subDevices,
		},
	}
}

func peerCopy(t *check.T) {
	foundPeer := false
	for _, device := range check.Must(t.Device.Driver.Devices()) {
		if device.UUID == t.Device.UUID {
			continue
		}
		reachable := check.Must(t.Device.CanAccess(device))
		if reachable {
			foundPeer = true
			exchangeWith(t, device)
		}
	}
	if !foundPeer {
		t.Skip("the device does not advertise access to another")
	}
}

// exchangeWith has the device under test push one buffer to the peer, and pull another from it.
func exchangeWith(t *check.T, peer *ze.Device) {
	const words = 1<<20 + 3
	onPeer := t.On(peer)
	ours := check.Random[uint32](t, words)
	theirs := check.Random[uint32](t, words)
	local := check.Upload(t, ours)
	pushed := check.Output[uint32](onPeer, words)
	remote := check.Upload(onPeer, theirs)
	pulled := check.Output[uint32](t, words)
	t.Do(func(l check.List) {
		l.Copy(pushed, local)
		l.Copy(pulled, remote)
	})
	check.Equal(t, pushed.Named("to "+peer.UUID), check.At(ours))
	check.Equal(t, pulled.Named("from "+peer.UUID), check.At(theirs))
}

func subDevices(t *check.T) {
	const items = 1 << 16
	tiles := check.Must(t.Device.SubDevices())
	if len(tiles) == 0 {
		t.Skip("the device does not advertise sub-devices; ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE shows any that it has")
	}
	for index, tile := range tiles {
		onTile := t.On(tile)
		in := check.Random[uint32](t, items)
		out := check.Output[uint32](onTile, items)
		inParent := check.Upload(t, in)
		onTile.Launch("add_index", check.Items(items), inParent, out)

		name := fmt.Sprintf("sub-device %d", index)
		check.Equal(t, out.Named(name), func(i int) uint32 { return in[i] + uint32(i) })
	}
}
