package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/program"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// machine is the device as a [program.Machine].
type machine struct {
	t      *check.T
	detour *detour
	spans  map[program.Kind]ze.Span
	// plain has the kinds that Go may touch.
	plain  map[program.Kind]*ze.HostBuffer[byte]
	shared *ze.SharedBuffer[byte]
	// staging passes on the other kinds, in pieces too small to meet what the programs look for in large copies.
	staging *ze.HostBuffer[byte]
}

func newMachine(t *check.T, sizes map[program.Kind]int, detour *detour) *machine {
	m := &machine{
		t:       t,
		detour:  detour,
		spans:   map[program.Kind]ze.Span{},
		plain:   map[program.Kind]*ze.HostBuffer[byte]{},
		staging: check.Own(t, check.Must(ze.AllocHost[byte](t.Context, mebibyte, nil))),
	}
	for _, kind := range []program.Kind{program.Host, program.Device, program.Shared, program.Pageable} {
		if sizes[kind] > 0 {
			m.spans[kind] = m.allocate(kind, sizes[kind]).Span()
		}
	}
	return m
}

func (m *machine) allocate(kind program.Kind, size int) ze.Memory {
	t := m.t
	options := &ze.AllocOptions{Align: program.Alignment}
	switch kind {
	case program.Device:
		if size > min(t.Spare(), t.Device.MaxAllocation) {
			t.Skip("the device has too little memory to spare")
		}
		return check.Own(t, check.Must(ze.AllocDevice[byte](t.Context, size, options)))
	case program.Shared:
		t.Uses(report.SharedMemory)
		m.shared = check.Own(t, check.Must(ze.AllocShared[byte](t.Context, size, options)))
		return m.shared
	case program.Pageable:
		m.plain[kind] = check.Own(t, check.Must(ze.AllocPageable[byte](t.Context, size)))
	default:
		m.plain[kind] = check.Own(t, check.Must(ze.AllocHost[byte](t.Context, size, options)))
	}
	return m.plain[kind]
}

func (m *machine) span(r program.Range) ze.Span { return m.spans[r.Kind].Slice(r.Offset, r.End()) }

// stage calls move for each piece of a range, with as much of the staging buffer.
func (m *machine) stage(r program.Range, move func(piece program.Range, staged []byte)) {
	check.Try(m.staging.View(func(staged []byte) {
		for at := r.Offset; at < r.End(); at += len(staged) {
			size := min(len(staged), r.End()-at)
			move(program.Range{Kind: r.Kind, Offset: at, Size: size}, staged[:size])
		}
	}))
}

func (m *machine) Write(r program.Range, data []byte) {
	switch r.Kind {
	case program.Shared:
		check.Try(m.shared.Write(r.Offset, data))
	case program.Device:
		m.stage(r, func(piece program.Range, staged []byte) {
			copy(staged, data[piece.Offset-r.Offset:])
			m.t.Do(func(l check.List) { l.Copy(m.span(piece), m.staging.Slice(0, piece.Size)) })
		})
	default:
		check.Try(m.plain[r.Kind].Write(r.Offset, data))
	}
}

func (m *machine) Read(r program.Range, see func(piece []byte)) {
	if buffer := m.plain[r.Kind]; buffer != nil {
		check.Try(buffer.View(func(all []byte) { see(all[r.Offset:r.End()]) }))
		return
	}
	m.stage(r, func(piece program.Range, staged []byte) {
		if r.Kind == program.Shared {
			check.Try(m.shared.Read(piece.Offset, staged))
		} else {
			clear(staged) // or a dropped copy could leave the right answer behind
			m.t.Do(func(l check.List) { l.Copy(m.staging.Slice(0, piece.Size), m.span(piece)) })
		}
		see(staged)
	})
}

// Run ends the check if the driver refuses a call. Work may then be in flight, so the program is not shrunk.
func (m *machine) Run(p program.Program) map[program.Event]bool {
	signalled, err := newExecution(m, p).run()
	if err != nil {
		check.Try(fmt.Errorf("%w\nin this program:\n%v", err, p))
	}
	return signalled
}
