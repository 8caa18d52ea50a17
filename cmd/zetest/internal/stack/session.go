package stack

import (
	"cmp"
	"fmt"
	"time"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// DefaultTimeout is the deadline of a job, unless the user gives another.
const DefaultTimeout = time.Minute

// leastStartup is the time that a driver gets to start, however short the jobs' deadline.
const leastStartup = 30 * time.Second

// Session is one device, its worker, and what a run has learnt of its health. It serves one goroutine at a time.
type Session struct {
	Device report.Device
	// Properties are what the driver says of the device.
	Properties ze.Properties

	ref     ref
	client  *worker.Client
	timeout time.Duration
	outages Outages
}

func newSession(device candidate, client *worker.Client, timeout time.Duration) *Session {
	return &Session{
		Device:     device.Device,
		Properties: device.properties,
		ref:        device.ref,
		client:     client,
		timeout:    timeout,
		outages:    Outages{},
	}
}

// Apart is the same session with a worker of its own, for a job that is likely to kill it. Shut it down after use.
func (s *Session) Apart() *Session {
	apart := *s
	apart.client = s.client.Another()
	return &apart
}

// Twin is another session on the same device, which may serve another goroutine. Shut it down after use.
func (s *Session) Twin() *Session {
	twin := s.Apart()
	twin.outages = Outages{}
	return twin
}

func (s *Session) watch(work Work) worker.Watch {
	timeout := cmp.Or(work.Timeout, s.timeout)
	allowance := func(stage worker.Stage) time.Duration {
		if stage == Starting {
			return max(s.timeout, leastStartup)
		}
		return timeout
	}
	return worker.Watch{Allowance: allowance, Listen: work.Listen}
}

// GivenUp returns an [*Outage] once no more work is sent to the device.
func (s *Session) GivenUp() error { return s.outages.Spare(report.WholeDevice) }

// Shutdown ends the worker in good order, and tells if it did not go quietly. A later job starts another.
func (s *Session) Shutdown() error { return s.client.Shutdown() }

// Outages are the parts of a device that have stopped working, each with the name of the work that found that out.
type Outages map[report.Part]string

// Spare returns an [*Outage] if the part must be left alone.
func (o Outages) Spare(part report.Part) error {
	if foundBy, down := o[part]; down {
		return &Outage{Part: part, FoundBy: foundBy}
	}
	return nil
}

// Outage is work that was not tried, as it needs a part that has stopped working.
// It only points to the result that gives the cause.
type Outage struct {
	Part    report.Part
	FoundBy string
}

func (o *Outage) Error() string { return fmt.Sprintf("%s was lost in %s", o.Part.Noun(), o.FoundBy) }
