package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// Where a check has only one or two steps to tell apart, any addends will do.
const (
	someAddend  = 7
	otherAddend = 9
)

// advance appends one step of the kernel whose result tells the order of its steps.
func advance(l check.List, data *check.Buffer[uint32], addend uint32) {
	l.Launch("advance", check.Items(data.Len()), data, ze.Value(addend))
}

// advanced is the host's answer for steps with these addends.
func advanced(in []uint32, addends ...uint32) []uint32 {
	return check.Generate(len(in), func(i int) uint32 {
		x := in[i]
		for _, addend := range addends {
			x = x*3 + addend
		}
		return x
	})
}

// tracked is a buffer under the advance kernel, and the answer that the host expects of the steps so far.
type tracked struct {
	data *check.Buffer[uint32]
	want []uint32
}

// newTracked starts from n random values in device memory.
func newTracked(t *check.T, n int) *tracked {
	in := check.Random[uint32](t, n)
	return &tracked{data: check.Upload(t, in), want: in}
}

// advance appends a step to the list, and takes the same step on the host.
func (b *tracked) advance(l check.List, addend uint32) {
	advance(l, b.data, addend)
	b.want = advanced(b.want, addend)
}

func (b *tracked) verify(t *check.T) {
	check.Equal(t, b.data, check.At(b.want))
}
