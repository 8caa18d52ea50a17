package suite

import (
	"bytes"
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// widestPattern is the size of the widest OpenCL type. Compute engines advertise patterns of any size.
const widestPattern = 128

func fillChecks() []check.Check {
	return slices.Concat(
		onEachEngine(check.Check{
			Name:    "memory/fill",
			Summary: "fills of every pattern size, at offsets, in each kind of memory",
		}, fillEveryWidth),
		onEachEngine(check.Check{
			Name:    "memory/fill-half-word",
			Summary: "a fill with a 2-byte pattern starts in the middle of a word",
		}, fillHalfWord),
	)
}

func fillEveryWidth(t *check.T, engine *ze.Engine) {
	forms := []fillForm{
		{width: 1, align: 1},
		{width: 2, align: 4}, // in the middle of a word it meets a known defect, and has a check of its own
		{width: 4, align: 4},
		{width: 8, align: 8},
		{width: 16, align: 16},
		{width: 32, align: 32},
		{width: 64, align: 64},
		{width: widestPattern, align: widestPattern},
	}
	runFills(t, engine, forms, func(dst *check.Buffer[byte], done []fill) {
		want := afterFills(dst.Len(), done)
		check.Holds(t, dst, check.From(want))
	})
}

// fillForm is the size of a pattern, and the largest power of two that divides its fill's address.
type fillForm struct{ width, align int }

// fill is the bytes that one fill command writes, and where.
type fill struct {
	at    int
	bytes []byte
}

// runFills tries each form that the engine allows, in each kind of memory. It leaves each buffer to verify.
func runFills(t *check.T, engine *ze.Engine, forms []fillForm, verify func(dst *check.Buffer[byte], done []fill)) {
	forms = slices.DeleteFunc(forms, func(form fillForm) bool { return form.width > engine.MaxFillPattern })
	if len(forms) == 0 {
		t.Skip("the engine does not advertise fill patterns of this size")
	}
	for _, kind := range memoryKinds(t) {
		dst := check.Blank[byte](t, kind, mebibyte)
		var done []fill
		queueOn(t, engine).Do(func(l check.List) { done = appendFills(t, l, dst, forms) })

		name := fmt.Sprintf("%s memory, engine %d", kind, engine.Ordinal)
		verify(dst.Named(name), done)
	}
}

// appendFills appends fills of several lengths in each form, one after another along dst with gaps between them.
func appendFills(t *check.T, l check.List, dst *check.Buffer[byte], forms []fillForm) []fill {
	repeats := []int{1, 3, 67, 1025}
	// A form's alignment is that of the address, so the low bits of the buffer's own address count.
	base := int(dst.Span().Address() % (2 * widestPattern))
	var done []fill
	end := 0
	for _, form := range forms {
		for _, count := range repeats {
			// An odd multiple of the alignment has that alignment, and no greater one.
			address := nextMultiple(base+end, 2*form.align) + form.align
			start := address - base
			end = start + count*form.width

			pattern := check.Random[byte](t, form.width)
			l.Fill(dst.Part("", start, end), pattern)
			done = append(done, fill{at: start, bytes: bytes.Repeat(pattern, count)})
		}
	}
	return done
}

// afterFills is what a poisoned buffer holds after the fills.
func afterFills(size int, done []fill) []byte {
	want := poisoned(size)
	for _, f := range done {
		copy(want[f.at:], f.bytes)
	}
	return want
}
