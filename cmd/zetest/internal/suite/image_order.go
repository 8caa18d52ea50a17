package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// imageStep appends one command.
type imageStep func(l check.List)

// imageOrder runs two lists, in which each command depends on the one before.
func imageOrder(t *check.T) {
	steps, verify := rewriteImage(t, "with barriers")
	t.Do(func(l check.List) {
		for _, step := range steps {
			step(l)
			l.Barrier()
		}
	})
	verify()

	steps, verify = rewriteImage(t, "with events")
	done := t.Events(len(steps), nil)
	t.Do(func(l check.List) {
		var previous []*ze.Event
		for i, step := range steps {
			step(l.After(previous...).Signal(done[i]))
			previous = done[i : i+1]
		}
	})
	verify()
}

// rewriteImage returns commands that change one image in each way, and read it in each way after each change.
// A GPU reads images through a cache that does not see writes, so the driver must empty it in between.
func rewriteImage(t *check.T, order string) (steps []imageStep, verify func()) {
	shape := flatImages
	format := ze.ImageFormat{Channels: pixelWords, Type: ze.ChannelUint32}
	access := ze.Value(uint32(asUnsigned))
	words := pixelCount(shape.size()) * pixelWords
	newImage := func() *ze.Image {
		image, ok := t.Image(format, shape.size(), writable)
		if !ok {
			t.Skip("the driver has no such images")
		}
		return image
	}
	image, other := newImage(), newImage()
	sides := check.Output[int32](t, pixelWords)

	var comparisons []func()
	// change adds the commands that put fresh values in the image, and those that read them.
	change := func(how string, commands ...func(l check.List, in *check.Buffer[uint32])) {
		values := check.Random[uint32](t, words)
		in := check.Upload(t, values)
		for _, command := range commands {
			steps = append(steps, func(l check.List) { command(l, in) })
		}
		read := check.Output[uint32](t, words).Named(fmt.Sprintf("%s, a kernel's read after %s", order, how))
		copied := check.Output[uint32](t, words).Named(fmt.Sprintf("%s, a copy to memory after %s", order, how))
		steps = append(steps,
			func(l check.List) { l.Launch(shape.kernel("read"), shape.grid, image, access, read, sides) },
			func(l check.List) { l.CopyFromImage(copied, image) })
		comparisons = append(comparisons, func() {
			check.Holds(t, read, check.From(values))
			check.Holds(t, copied, check.From(values))
		})
	}
	upload := func(l check.List, in *check.Buffer[uint32]) { l.CopyToImage(image, in) }
	change("the first copy from memory", upload)
	change("a kernel's write", func(l check.List, in *check.Buffer[uint32]) {
		l.Launch(shape.kernel("write"), shape.grid, image, access, in)
	})
	change("a copy from an image",
		func(l check.List, in *check.Buffer[uint32]) { l.CopyToImage(other, in) },
		func(l check.List, _ *check.Buffer[uint32]) { l.CopyImage(image, other) })
	change("a later copy from memory", upload)

	return steps, func() {
		for _, compare := range comparisons {
			compare()
		}
	}
}
