package suite

import (
	"bytes"
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func copyChecks() []check.Check {
	var checks []check.Check
	for _, route := range copyRoutes() {
		c := check.Check{
			Name:    fmt.Sprintf("memory/copy/%s-to-%s", route.from, route.to),
			Summary: fmt.Sprintf("copies from %s to %s memory, of odd sizes at odd offsets", route.from, route.to),
		}
		if route.from == check.Shared || route.to == check.Shared {
			c.Needs = []check.Need{check.SharedMemory}
		}
		checks = append(checks, onEachEngine(c, route.run)...)
	}
	return checks
}

// copyRoute is the kinds of memory at the two ends of a copy.
type copyRoute struct{ from, to check.Kind }

// copyRoutes pairs pageable memory with the device's, and each kind of Level Zero memory with each.
func copyRoutes() []copyRoute {
	routes := []copyRoute{
		{from: check.Pageable, to: check.Device},
		{from: check.Device, to: check.Pageable},
	}
	kinds := []check.Kind{check.Host, check.Device, check.Shared}
	for _, from := range kinds {
		for _, to := range kinds {
			routes = append(routes, copyRoute{from: from, to: to})
		}
	}
	return routes
}

func (r copyRoute) run(t *check.T, engine *ze.Engine) {
	pieces, size := copyPieces()
	in := check.Random[byte](t, size)
	src := check.Place(t, r.from, in)
	dst := check.Blank[byte](t, r.to, size)
	queueOn(t, engine).Do(func(l check.List) {
		for _, p := range pieces {
			l.Copy(dst.Part("", p.dst, p.dst+p.size), src.Part("", p.src, p.src+p.size))
		}
	})

	want := poisoned(size)
	for _, p := range pieces {
		copy(want[p.dst:], in[p.src:p.src+p.size])
	}
	name := fmt.Sprintf("engine %d", engine.Ordinal)
	check.Holds(t, dst.Named(name), check.From(want))
}

// copyPiece is one copy command: its offsets in the two buffers, and its size, all in bytes.
type copyPiece struct{ src, dst, size int }

// copyPieces covers the sizes and alignments at which drivers switch between ways of copying.
// It also returns the size of a buffer that holds them all.
func copyPieces() (pieces []copyPiece, bufferSize int) {
	const (
		alignment  = 64
		mostOffset = 4
	)
	sizes := []int{1, 2, 3, 7, 16, 63, 64, 65, 4095, 4096, 65537, 256 * kibibyte}
	offsets := []struct{ src, dst int }{{0, 0}, {1, 0}, {mostOffset, 3}}
	for _, size := range sizes {
		for _, offset := range offsets {
			start := nextMultiple(bufferSize, alignment) // leaves a gap, which must stay poisoned
			pieces = append(pieces, copyPiece{src: start + offset.src, dst: start + offset.dst, size: size})
			bufferSize = start + size + mostOffset
		}
	}
	return pieces, bufferSize
}

// nextMultiple is the least multiple of step that is greater than n.
func nextMultiple(n, step int) int {
	return (n/step + 1) * step
}

// poisoned is what a blank buffer of this size holds before anything writes it.
func poisoned(size int) []byte {
	return bytes.Repeat([]byte{check.Poison[byte]()}, size)
}
