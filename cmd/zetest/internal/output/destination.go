// Package output is where results go, and how text from elsewhere stays text on the way.
package output

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Destination is where one command's results go: a stream, or a file that appears whole.
type Destination struct {
	// name is what the user called it.
	name string
	// Exactly one of stream and file is set.
	stream *Stream
	file   *file
	stdout *Stream
}

// Open refuses a path that could not be written, or that is one of the command's inputs, so that
// no run is wasted on it. An empty path or "-" is standard output. ctx ends the wait for a FIFO's reader.
func Open(ctx context.Context, path string, inputs []string) (*Destination, error) {
	d := &Destination{name: path, stdout: NewStream(ctx, os.Stdout)}
	if path == "" || path == "-" {
		d.name = "standard output"
		d.stream = d.stdout
		return d, nil
	}
	err := refuseInputs(path, inputs)
	if err == nil {
		err = d.open(ctx, path)
	}
	if err != nil {
		return nil, d.cannotWrite(err)
	}
	return d, nil
}

func refuseInputs(path string, inputs []string) error {
	output, err := os.Stat(path)
	if err != nil || !output.Mode().IsRegular() {
		return nil
	}
	for _, name := range inputs {
		if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
			return fmt.Errorf("it is this command's own input, %s; name another file", name)
		}
	}
	return nil
}

func (d *Destination) open(ctx context.Context, path string) error {
	end, err := followLinks(path)
	if err != nil {
		return err
	}
	stream, err := openStream(ctx, end)
	if err != nil {
		return err
	}
	if stream != nil {
		d.stream = NewStream(ctx, stream)
		return nil
	}
	d.file = &file{path: end}
	return d.file.checkWritable()
}

func (d *Destination) cannotWrite(err error) error {
	return fmt.Errorf("cannot write %s: %w", d.name, WithoutPath(err)) // the path in it may be a temporary one
}

// Colourful reports whether the results go to a terminal that wants colour.
func (d *Destination) Colourful() bool { return d.stream != nil && Colourful(d.stream.file) }

// Rewritable reports whether Write may be called more than once, each time in place of the last.
func (d *Destination) Rewritable() bool { return d.file != nil }

// Write puts the results there.
func (d *Destination) Write(results []byte) error {
	var err error
	if d.file != nil {
		err = d.file.write(results)
	} else {
		_, err = d.stream.Write(results)
	}
	if err != nil {
		return d.cannotWrite(err)
	}
	return nil
}

// Deliver is Write for the final results. If they cannot be written, they go to standard output, lest they be lost.
func (d *Destination) Deliver(results []byte) error {
	err := d.Write(results)
	if err == nil {
		return nil
	}
	if d.stream != nil && sameFile(d.stream.file, os.Stdout) {
		if errors.Is(err, syscall.EPIPE) {
			return ErrReaderLeft
		}
		return err
	}
	if _, stdoutErr := d.stdout.Write(results); stdoutErr != nil {
		return err
	}
	return fmt.Errorf("%w; the results went to standard output", err)
}

// ErrReaderLeft means that standard output was closed by its reader, as "head" does once it has enough.
var ErrReaderLeft = errors.New("nothing reads standard output any more")

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
