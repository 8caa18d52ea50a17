package array_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/array"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func floats(t array.Type, values ...float64) array.Array {
	numbers := array.Zeros(t, len(values))
	for i, value := range values {
		numbers.Set(i, must(t.Float(value)))
	}
	return numbers
}

func integers(t array.Type, values ...int64) array.Array {
	numbers := array.Zeros(t, len(values))
	for i, value := range values {
		numbers.Set(i, must(t.Integer(big.NewInt(value))))
	}
	return numbers
}

func spell(numbers array.Array) string {
	words := make([]string, numbers.Len())
	for i := range words {
		words[i] = numbers.At(i).String()
	}
	return strings.Join(words, " ")
}

// Recorded cases depend on these bits. They were worked out apart from this code, in Python, by the rule in
// docs/cases.md. If this test fails, mend the code.
func TestRandomDataNeverChanges(t *testing.T) {
	digests := map[array.Type]string{
		array.Int8:    "a4ee02473e58d716",
		array.Int16:   "73fb464c4bc7e769",
		array.Int32:   "2fb69dd0dadb8432",
		array.Int64:   "18604d72724be12e",
		array.Uint8:   "1b98aa6c0ce1eb24",
		array.Uint16:  "4bfc99e2bfd663bf",
		array.Uint32:  "886f6f7fdb1f005e",
		array.Uint64:  "e05bada3eb26f98f",
		array.Float16: "bd22abd127b2b5c8",
		array.Float32: "91eba926b0230f6c",
		array.Float64: "c4f1f5659f532536",
	}
	for _, each := range array.Types {
		digest := sha256.Sum256(array.DefaultRandom(each, 7).Draw(10000).Bytes)
		if got := fmt.Sprintf("%x", digest[:8]); got != digests[each] {
			t.Errorf("%s: got %s, want %s", each, got, digests[each])
		}
	}
	inRange := map[string]array.Array{
		"3 0 -3 3 -3 -1 -2 2": integers(array.Int16, -3, 3),
		"18.833109 14.31528":  floats(array.Float32, 10, 20),
	}
	for want, limits := range inRange {
		random := array.Random{Least: limits.At(0), Greatest: limits.At(1)}
		if got := spell(random.Draw(len(strings.Fields(want)))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFloatsMatchWithinTheirTolerance(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	cases := []struct {
		t         array.Type
		got, want float64
		ulp       uint64
		matches   bool
	}{
		{t: array.Float32, got: 1 + 0x1p-23, want: 1},
		{t: array.Float32, got: 1 + 0x2p-23, want: 1, ulp: 2, matches: true},
		{t: array.Float32, got: 1 + 0x3p-23, want: 1, ulp: 2},
		{t: array.Float32, got: 1 - 0x2p-24, want: 1, ulp: 2, matches: true},
		{t: array.Float16, got: 1 + 0x1p-10, want: 1, ulp: 1, matches: true},
		{t: array.Float16, got: 1 + 0x2p-10, want: 1, ulp: 1},
		{t: array.Float64, got: 0x1p-1074, want: -0x1p-1074, ulp: 2, matches: true},
		{t: array.Float64, got: 0x1p-1074, want: -0x1p-1074, ulp: 1},
		{t: array.Float64, got: math.MaxFloat64, want: -math.MaxFloat64, ulp: math.MaxInt64},
		{t: array.Float32, got: 0, want: negativeZero},
		{t: array.Float32, got: 0, want: negativeZero, ulp: 1, matches: true},
		{t: array.Float32, got: math.Inf(1), want: math.MaxFloat32, ulp: 1000},
		{t: array.Float32, got: math.Inf(1), want: math.Inf(-1), ulp: math.MaxInt64},
		{t: array.Float16, got: math.Inf(-1), want: math.Inf(-1), matches: true},
		{t: array.Float64, got: math.NaN(), want: math.Float64frombits(0xfff8 << 48), matches: true},
		{t: array.Float32, got: math.NaN(), want: math.Inf(1), ulp: math.MaxInt64},
		{t: array.Float32, got: 1, want: math.NaN(), ulp: math.MaxInt64},
	}
	for _, c := range cases {
		differences := slices.Collect(array.Differences(floats(c.t, 5, c.got), floats(c.t, 5, c.want), c.ulp))
		if c.matches != (differences == nil) || !c.matches && !slices.Equal(differences, []int{1}) {
			t.Errorf("%+v: they differ at %v", c, differences)
		}
	}
}

func TestIntegersMatchOnlyThemselves(t *testing.T) {
	// As floats, the last two would both be NaNs.
	got := integers(array.Int64, 1, 2, -1)
	want := integers(array.Int64, 1, 3, -2)
	if differences := slices.Collect(array.Differences(got, want, 5)); !slices.Equal(differences, []int{1, 2}) {
		t.Errorf("they differ at %v", differences)
	}
}

func TestConversionChangesNoNumberUnasked(t *testing.T) {
	hugeUnsigned := array.Zeros(array.Uint64, 1)
	hugeUnsigned.Set(0, array.Number{Type: array.Uint64, Bits: math.MaxUint64})
	cases := []struct {
		from  array.Array
		to    array.Type
		round bool
		want  string
	}{
		{from: integers(array.Int64, -128, 127), to: array.Int8, want: "-128 127"},
		{from: integers(array.Int8, -1), to: array.Int64, want: "-1"},
		{from: integers(array.Int64, 0, 128), to: array.Int8, want: "at index 1, 128 is out of range for int8"},
		{from: integers(array.Int64, -1), to: array.Uint64, want: "at index 0, -1 is out of range"},
		{from: integers(array.Uint8, 255), to: array.Int8, want: "at index 0, 255 is out of range"},
		{from: hugeUnsigned, to: array.Int64, want: "at index 0, 18446744073709551615 is out of range"},
		{from: floats(array.Float64, 0.5, math.NaN(), math.Inf(-1)), to: array.Float16, want: "0.5 nan -inf"},
		{from: floats(array.Float64, 0.1), to: array.Float32, want: "at index 0, 0.1 would be rounded in float32"},
		{from: floats(array.Float64, 0.1), to: array.Float32, round: true, want: "0.1"},
		{from: floats(array.Float64, 65520), to: array.Float16, round: true, want: "at index 0, 65520 is too large"},
		// By way of the nearest float32, this would become a tie, and go down to 2048.
		{from: floats(array.Float64, 2049.00001), to: array.Float16, round: true, want: "2050"},
	}
	for _, c := range cases {
		converted, err := c.from.Convert(c.to, c.round)
		if err == nil && spell(converted) != c.want {
			t.Errorf("got %s, want %s", spell(converted), c.want)
		}
		if err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
