// Package casecheck runs a case file's launch as a check, in a worker.
package casecheck

import (
	"zetest/cmd/zetest/internal/array"
	"zetest/cmd/zetest/internal/casefile"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// alignment suits any vector. It is also the number of guard bytes on each side of a
// buffer, and so is enough for a whole group of 1,024 items that write past its end.
const alignment = 4096

// Result is how one run of a case ended.
type Result struct {
	check.Outcome
	// Outputs are those to record, by the index of their argument. There are none unless the case passed.
	Outputs map[int][]byte
}

// Execute is [check.Harness.Execute] for a case.
func Execute(harness *check.Harness, task *stack.Task, c *casefile.Case, settings check.Settings) (Result, error) {
	l, err := load(c)
	if err != nil { // it says nothing of the stack
		return Result{Outcome: check.Outcome{Status: report.NotRun, Detail: err.Error()}}, nil
	}
	outcome, err := harness.Execute(task, check.Check{Name: c.Name, Needs: needsOf(c), Run: l.run}, settings)
	if outcome.Status != report.Pass {
		return Result{Outcome: outcome}, err
	}
	return Result{Outcome: outcome, Outputs: l.outputs}, err
}

// A launch is a case with its data.
type launch struct {
	*casefile.Case
	code []byte
	// All of these go by the index of an argument.
	initial, expected map[int]array.Array
	outputs           map[int][]byte
}

func load(c *casefile.Case) (*launch, error) {
	code, err := c.Module.Read()
	if err != nil {
		return nil, err
	}
	l := &launch{
		Case:     c,
		code:     code,
		initial:  map[int]array.Array{},
		expected: map[int]array.Array{},
		outputs:  map[int][]byte{},
	}
	for i, argument := range c.Arguments {
		buffer := argument.Buffer
		if buffer == nil {
			continue
		}
		l.initial[i], err = buffer.Initial.Load()
		if err == nil && buffer.Expected != nil {
			l.expected[i], err = buffer.Expected.Load()
		}
		if err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *launch) run(t *check.T) {
	t.Uses(report.Kernels)
	kernel := t.Use(t.Foreign(l.Module.Name, l.code, l.BuildFlags), l.Kernel)
	if lack := kernelLacks(t, kernel, l.Case); lack != "" {
		t.Skip(lack)
	}

	args := make([]ze.Arg, len(l.Arguments))
	buffers := map[int]*check.Buffer[byte]{}
	for i, argument := range l.Arguments {
		switch {
		case argument.Buffer != nil:
			buffers[i] = check.UploadNamed(t, argument.Label, alignment, l.initial[i].Bytes)
			args[i] = buffers[i]
		case argument.Value != nil:
			args[i] = ze.Value(argument.Value...)
		default:
			args[i] = ze.Local[byte](argument.LocalBytes)
		}
	}
	t.Launch(l.Kernel, check.Grid{Groups: l.Groups, Size: l.GroupSize}, args...)
	l.judge(t, buffers)
}

// judge compares the buffers that have an expectation, and keeps those that are to be recorded.
func (l *launch) judge(t *check.T, buffers map[int]*check.Buffer[byte]) {
	changed := false
	for i, argument := range l.Arguments {
		buffer := argument.Buffer
		if buffer == nil || buffer.RecordTo == "" && buffer.Expected == nil {
			continue
		}
		got := array.Array{Type: buffer.Initial.Type, Bytes: buffers[i].Get()}
		want := got
		if buffer.RecordTo != "" {
			l.outputs[i] = got.Bytes
		} else {
			want = l.expected[i]
			differences := describeDifferences(got, want, l.initial[i], buffer.ULP)
			t.Expect(differences == "", "%s: %s", argument.Label, differences)
		}
		changed = changed || array.Differ(l.initial[i], want, buffer.ULP)
	}
	if l.Records() {
		t.Expect(changed, "the launch changed no buffer that is to be recorded by more than its ulp, "+
			"and a recording of that would pass where nothing runs")
	}
}
