package suite

import (
	"fmt"
	"math"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const memoryOrderModule kernels.Module = "atomic_order"

const (
	senderGroups = 64 // more than most GPUs have first-level caches
	senderItems  = senderGroups * atomicGroupSize
	// nobody stands for a sender or a message where there is none, as in kernels/atomic_order.cl.
	nobody = math.MaxUint32
)

// orderForms are the ways in which a kernel orders its accesses, each with the end of that kernel's name.
var orderForms = []struct{ name, kernel, means string }{
	{"acquire-release", "atomic", "atomics that release and acquire"},
	{"fence", "fence", "fences around relaxed atomics"},
}

func memoryOrderChecks() []check.Check {
	protocols := []struct {
		name, summary string
		run           func(t *check.T, form string)
	}{
		{"last-group", "the last group to arrive reads what all others wrote", lastGroupReadsAll},
		{"chain", "each item reads what the one before it wrote in another group", chainOfSenders},
		{"flag", "an item that sees another group's flag also sees what it wrote", flagsAnnounceMessages},
	}
	var checks []check.Check
	for _, form := range orderForms {
		for _, protocol := range protocols {
			checks = append(checks, check.Check{
				Name:    "atomic/" + form.name + "/" + protocol.name,
				Summary: protocol.summary + ", by " + form.means,
				Needs:   atomicNeeds(32),
				Module:  memoryOrderModule,
				Run:     func(t *check.T) { protocol.run(t, form.kernel) },
			})
		}
	}
	return checks
}

// sendMessages launches a kernel, whose first argument gives each item a draft and, beside it, room for its
// message. It checks those, and returns the messages.
func sendMessages(t *check.T, kernel string, more ...ze.Arg) []uint32 {
	drafts := check.Random[uint32](t, senderItems)
	var sumByPlace [atomicGroupSize]uint32
	for item, draft := range drafts {
		sumByPlace[item%atomicGroupSize] += draft
	}
	var messages, before, after []uint32
	for item, draft := range drafts {
		message := draft + sumByPlace[item%atomicGroupSize]
		messages = append(messages, message)
		before = append(before, draft, check.Poison[uint32]())
		after = append(after, draft, message)
	}

	boxes := check.Upload(t, before).Named("mailboxes")
	t.Launch(kernel, check.Groups(senderGroups, atomicGroupSize), append([]ze.Arg{boxes}, more...)...)
	check.Equal(t, boxes, check.At(after))
	return messages
}

func lastGroupReadsAll(t *check.T, form string) {
	arrived := check.Upload(t, []uint32{0}).Named("groups that arrived")
	received := check.Output[uint32](t, senderItems).Named("messages")
	messages := sendMessages(t, "last_group_"+form, arrived, received)
	check.Equal(t, arrived, func(int) uint32 { return senderGroups })
	check.Equal(t, received, check.At(messages))
}

func chainOfSenders(t *check.T, form string) {
	emptyChains := slices.Repeat([]uint32{nobody}, atomicGroupSize)
	ends := check.Upload(t, emptyChains).Named("ends of the chains")
	senders := check.Output[uint32](t, senderItems).Named("senders")
	received := check.Output[uint32](t, senderItems).Named("messages")
	messages := sendMessages(t, "chain_"+form, ends, senders, received)

	items := check.Generate(senderItems, func(item int) uint32 { return uint32(item) })
	eachOnce(t, append(items, emptyChains...), senders, ends)
	senderOf := senders.Get()
	check.Equal(t, received, func(item int) uint32 {
		if senderOf[item] >= senderItems {
			return nobody
		}
		return messages[senderOf[item]]
	})
}

func flagsAnnounceMessages(t *check.T, form string) {
	// Each place in a group looks at a different distance, so some partners are ahead and some behind.
	partners := check.Generate(senderItems, func(item int) uint32 {
		groupsAway := 1 + item%atomicGroupSize%(senderGroups-1)
		return uint32(item+groupsAway*atomicGroupSize) % senderItems
	})
	flags := check.Upload(t, make([]uint32, senderItems)).Named("flags")
	seen := check.Output[uint32](t, senderItems).Named("flags as seen")
	received := check.Output[uint32](t, senderItems).Named("messages")
	messages := sendMessages(t, "flag_"+form, flags, check.Upload(t, partners), seen, received)

	check.Equal(t, flags, func(int) uint32 { return 1 })
	check.Each(t, seen, func(_ int, got uint32) string {
		if got > 1 {
			return fmt.Sprintf("expected 0 or 1, got %d", got)
		}
		return ""
	})
	wasRaised := seen.Get()
	check.Equal(t, received, func(item int) uint32 {
		if wasRaised[item] == 0 {
			return nobody
		}
		return messages[partners[item]]
	})
}
