package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/ze"
)

// shuffleRounds is few, since after many random shuffles all lanes hold the same value.
const shuffleRounds = 3

// addressedLanes is how many lanes one instruction of Intel's can read by index.
const addressedLanes = 16

func shuffleChecks() []check.Check {
	return atEachSize(check.Check{
		Name:    "subgroup/shuffle-in-place",
		Summary: "a shuffle by lanes that the data picks replaces its own operand, at 16, 32 and 64 bits",
		Module:  subgroup,
	}, func(t *check.T, size int) {
		const exactInFloat = 1 << 24
		shuffleInPlace(t, size, "ushort", check.Random[uint16](t, subgroupItems))
		shuffleInPlace(t, size, "uint", check.Random[uint32](t, subgroupItems))
		shuffleInPlace(t, size, "ulong", check.Random[uint64](t, subgroupItems))
		shuffleInPlace(t, size, "float", check.RandomBelow[float32](t, subgroupItems, exactInFloat))
	})
}

// shuffleInPlace meets a defect that shuffles half a subgroup at a time, so that the second half reads new values.
func shuffleInPlace[E ze.Element](t *check.T, size int, typeName string, in []E) {
	sources := check.RandomBelow[uint32](t, len(in), size)
	values := check.Upload(t, in).Named(typeName)
	grid := check.Groups(subgroupGroups, subgroupGroupSize)
	t.Launch("shuffle_in_place_"+typeName, grid, values, check.Upload(t, sources), ze.Value[uint32](shuffleRounds))

	want := shuffled(in, sources, size, size)
	wrong := shuffled(in, sources, size, min(size, addressedLanes))
	check.EqualOrKnown(t, values, want, defect.ShuffleInPlace, wrong)
}

// shuffled is the values after all rounds, if so many lanes of a subgroup at a time read and then write.
func shuffled[E ze.Element](in []E, sources []uint32, size, atOnce int) []E {
	values := slices.Clone(in)
	read := make([]E, atOnce)
	for range shuffleRounds {
		for first := 0; first < len(values); first += atOnce {
			lanes := values[first-first%size:]
			for i := range read {
				read[i] = lanes[sources[first+i]]
			}
			copy(values[first:], read)
		}
	}
	return values
}
