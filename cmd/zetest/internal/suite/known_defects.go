package suite

// The narrow check of each known defect. Each works out the very values that its defect
// gives, so that nothing else can pass for it. The general checks keep clear of these cases.

import (
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/ze"
)

// mathDefectChecks leaves out those of fills, region copies and events, which run beside the others of their kind.
func mathDefectChecks() []check.Check {
	return []check.Check{
		{
			Name:    "math/integer/both-signs",
			Summary: "a signed and an unsigned division of the same operands each give their own result",
			Module:  integerModule,
			Run:     divideBothWays,
		},
		{
			Name:    "math/integer/zero-product",
			Summary: "a saturating 64-bit multiply-add of a negative number and zero gives its addend",
			Module:  integerModule,
			Run:     zeroProduct,
		},
		{
			Name:    "math/floor-zero-sign/" + fp64.name,
			Summary: "the floor of -0 is -0",
			Needs:   fp64.needs,
			Module:  fp64.module(),
			Run:     func(t *check.T) { zeroSign(t, "floor", math.Floor, defect.FloorZero) },
		},
		{
			Name:    "math/ceil-zero-sign/" + fp64.name,
			Summary: "the ceil of a number between -1 and -0 is -0",
			Needs:   fp64.needs,
			Module:  fp64.module(),
			Run:     func(t *check.T) { zeroSign(t, "ceil", math.Ceil, defect.CeilZero) },
		},
	}
}

// divideBothWays meets a defect that gives the unsigned result in place of the signed one.
func divideBothWays(t *check.T) {
	dividends := make([]uint32, integerItems)
	divisors := make([]uint32, integerItems)
	for i := range integerItems {
		x, y := safeDivisors(t, i)
		dividends[i] = uint32(x)
		divisors[i] = uint32(y)
	}

	ops := []struct {
		kernel string
		apply  func(a, b int64) int64
	}{
		{"divide_both_ways", func(a, b int64) int64 { return a / b }},
		{"remainder_both_ways", func(a, b int64) int64 { return a % b }},
	}
	for _, op := range ops {
		unsigned := make([]uint32, integerItems)
		signed := make([]uint32, integerItems)
		for i, dividend := range dividends {
			divisor := divisors[i]
			unsigned[i] = uint32(op.apply(int64(dividend), int64(divisor)))
			signed[i] = uint32(op.apply(signExtend(dividend), signExtend(divisor)))
		}
		want := slices.Concat(unsigned, signed)
		wrong := slices.Concat(unsigned, unsigned)

		out := check.Output[uint32](t, len(want)).Named(op.kernel)
		t.Launch(op.kernel, check.Items(integerItems), check.Upload(t, dividends), check.Upload(t, divisors), out)
		check.EqualOrKnown(t, out, want, defect.SignedDivide, wrong)
	}
}

// zeroProduct meets a defect that saturates the sum downwards if zero is multiplied by a negative number.
func zeroProduct(t *check.T) {
	xs := []int64{-1, 0, math.MinInt64, 0, 1, math.MaxInt64, 0, 0}
	ys := []int64{0, -1, 0, -1 << 40, 0, 0, 1, 0}
	items := len(xs)
	addends := check.Random[int64](t, items)
	wrong := slices.Clone(addends)
	for i := range wrong {
		if xs[i] < 0 || ys[i] < 0 {
			wrong[i] = math.MinInt64
		}
	}

	out := check.Output[int64](t, items)
	t.Launch("multiply_add_saturated", check.Items(items),
		check.Upload(t, xs), check.Upload(t, ys), check.Upload(t, addends), out)
	check.EqualOrKnown(t, out, addends, defect.SaturatedZeroProduct, wrong)
}

// zeroSign checks one column of the kernel "special" on numbers around zero, where the defect gives 0 for -0.
func zeroSign(t *check.T, opName string, round func(float64) float64, known *defect.Defect) {
	xs := []float64{negativeZero, -fp64.leastNormal, -0.25, -0.5, math.Nextafter(-1, 0), -1, 0, 0.5}
	want := check.Generate(len(xs), func(i int) float64 { return round(xs[i]) })
	wrong := slices.Clone(want)
	for i := range wrong {
		if wrong[i] == 0 {
			wrong[i] = math.Abs(wrong[i])
		}
	}

	columns := fp64.launch(t, "special", len(specialOps), xs, xs, xs)
	index := slices.IndexFunc(specialOps, func(op specialOp) bool { return op.name == opName })
	check.EqualOrKnown(t, columns[index].Named(opName), want, known, wrong)
}

// resetStreamEvent meets a defect in events that the driver has silently made counter-based.
func resetStreamEvent(t *check.T) {
	event := newEvent(t)
	stream := newStream(t)
	stream.Signal(event).Fill(check.Output[byte](t, kibibyte), []byte{0})
	// Intel's driver may end a wait for the stream just before it signals the event.
	check.Try(event.Wait(ze.Forever))
	stream.Wait()
	check.Try(event.Reset())
	t.ExpectOrKnown(!check.Must(event.Signaled()), defect.EventReset, "the event is still signalled after its reset")
}

// latePageableSource meets a defect that has the copy take what its source held when it was appended.
func latePageableSource(t *check.T) {
	const (
		items = 256
		// blocked is when the append is taken to be waiting for the event, as a driver may.
		blocked = 250 * time.Millisecond
		// A list that ignores the wait has this long to give itself away.
		patience = 20 * time.Millisecond
	)
	early := check.Random[uint32](t, items)
	late := check.Random[uint32](t, items)
	source := check.Own(t, check.Must(ze.AllocPageable[uint32](t.Context, items)))
	check.Try(source.Write(0, early))
	out := check.Blank[uint32](t, check.Host, items)
	events := t.Events(2, nil)
	written, copied := events[0], events[1]
	list := t.Immediate(nil)

	release := sync.OnceValue(func() error { return errors.Join(source.Write(0, late), written.Signal()) })
	defer time.AfterFunc(blocked, func() { _ = release() }).Stop() // the later call gets its error
	check.Try(list.Raw.WaitEvents(written))
	list.Signal(copied).Copy(out, source)
	check.Pending(copied.Wait(patience))
	check.Try(release())
	check.Try(copied.Wait(ze.Forever))
	check.EqualOrKnown(t, out, late, defect.PageableReadEarly, early)
}

const halfWord = wordBytes / 2

// fillHalfWord fills with a 2-byte pattern from the middle of a word.
func fillHalfWord(t *check.T, engine *ze.Engine) {
	forms := []fillForm{{width: halfWord, align: halfWord}}
	runFills(t, engine, forms, func(dst *check.Buffer[byte], done []fill) {
		var wrong [][]byte
		if engine.Compute {
			wrong = afterMisplacedFills(dst.Len(), done)
		}
		check.EqualOrKnown(t, dst, afterFills(dst.Len(), done), defect.FillHalfWord, wrong...)
	})
}

// afterMisplacedFills returns both of the things that the defect may leave in a poisoned buffer.
//
// The driver writes such a fill as dwords, at an address that is not aligned for them, and then its last two
// bytes by themselves, two bytes early. Whether the dwords land two bytes early too is up to the hardware.
func afterMisplacedFills(size int, done []fill) [][]byte {
	var allEarly, tailEarly []fill
	for _, f := range done {
		allEarly = append(allEarly, fill{at: f.at - halfWord, bytes: f.bytes})

		tailStart := len(f.bytes) - halfWord
		dwords := fill{at: f.at, bytes: f.bytes[:tailStart]}
		tail := fill{at: f.at + tailStart - halfWord, bytes: f.bytes[tailStart:]}
		tailEarly = append(tailEarly, dwords, tail)
	}
	return [][]byte{afterFills(size, allEarly), afterFills(size, tailEarly)}
}

// regionOneSlice meets a defect of compute engines: the driver takes a box of one slice for a rectangle.
func regionOneSlice(t *check.T, engine *ze.Engine) {
	slice := box
	slice.size.Z = 1
	slice.run(t, engine, placeByAllocation, func(dst *check.Buffer[byte], in []byte) {
		var wrong [][]byte
		if engine.Compute {
			first := slice
			first.to.Z, first.from.Z = 0, 0
			wrong = [][]byte{first.result(in)}
		}
		check.EqualOrKnown(t, dst, slice.result(in), defect.RegionOneSlice, wrong...)
	})
}

// regionInterior meets a defect of copy engines: the driver counts each region from the start of its allocation,
// and so leaves out where the buffer begins in it.
func regionInterior(t *check.T, engine *ze.Engine) {
	rectangle.run(t, engine, placeByPointer, func(dst *check.Buffer[byte], in []byte) {
		var wrong [][]byte
		if !engine.Compute {
			_, start := dst.Allocation() // the same for the source
			early := rectangle
			early.to.X -= start
			early.from.X -= start
			wrong = [][]byte{early.result(in)}
		}
		check.EqualOrKnown(t, dst, rectangle.result(in), defect.RegionInterior, wrong...)
	})
}
