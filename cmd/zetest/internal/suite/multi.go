package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
)

func multiDeviceChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "multi/peer-copy",
		Summary: "this GPU copies to and from the memory of each GPU that it says it can reach",
		Level:   check.Full,
		Run: func(t *check.T) {
			const n = 1<<20 + 3
			peers := 0
			for _, peer := range check.Must(t.Device.Driver.Devices()) {
				if peer.UUID == t.Device.UUID || !check.Must(t.Device.CanAccess(peer)) {
					continue
				}
				peers++
				other := t.On(peer)
				ours, theirs := check.Random[uint32](t, n), check.Random[uint32](t, n)
				src, pushed := check.Upload(t, ours), check.Output[uint32](other, n)
				remote, pulled := check.Upload(other, theirs), check.Output[uint32](t, n)
				t.Do(func(l check.List) {
					l.Copy(pushed, src)
					l.Copy(pulled, remote)
				})
				check.Equal(t, pushed.Named("to "+peer.UUID), check.At(ours))
				check.Equal(t, pulled.Named("from "+peer.UUID), check.At(theirs))
			}
			if peers == 0 {
				t.Skip("the device does not advertise access to another")
			}
		},
	}, check.Check{
		Name:    "multi/sub-devices",
		Summary: "each sub-device runs a kernel on its own memory and on its parent's",
		Level:   check.Full,
		Module:  core,
		Run: func(t *check.T) {
			tiles := check.Must(t.Device.SubDevices())
			if len(tiles) == 0 {
				t.Skip("the device does not advertise sub-devices; ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE shows any that it has")
			}
			for i, tile := range tiles {
				sub := t.On(tile)
				in, out := check.Random[uint32](t, 1<<16), check.Output[uint32](sub, 1<<16)
				sub.Launch("add_index", check.Items(len(in)), check.Upload(t, in), out)
				check.Equal(t, out.Named(fmt.Sprintf("sub-device %d", i)), func(i int) uint32 { return in[i] + uint32(i) })
			}
		},
	}}
}
