package report

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// Header starts every document about a target.
type Header struct {
	Schema      int            `json:"schema"`
	Target      target.Target  `json:"target"`
	Simulated   bool           `json:"simulated,omitempty"`
	Version     string         `json:"zetest"`
	Started     time.Time      `json:"started"`
	Seconds     float64        `json:"seconds"`
	Host        Host           `json:"host"`
	Loader      string         `json:"loader"`
	Driver      string         `json:"driver_override,omitempty"`
	Devices     []stack.Device `json:"devices"`
	Interrupted bool           `json:"interrupted,omitempty"`
	// Error is why there is no device.
	Error string `json:"error,omitempty"`
}

// NewHeader describes this machine. Open adds what the target turned out to have.
func NewHeader(version string, options stack.Options) Header {
	return Header{
		Schema: output.Schema, Target: options.Target, Simulated: options.Target.Sim(), Version: version, Started: time.Now(),
		Host: thisHost(), Driver: options.Driver, Devices: []stack.Device{},
	}
}

// Open records an open stack.
func (h *Header) Open(s *stack.Stack) {
	h.Loader = s.Loader
	h.Devices = append(append(h.Devices, s.Devices...), s.Unlisted...)
}

// Finish records how the run ended.
func (h *Header) Finish(interrupted bool) {
	h.Seconds, h.Interrupted = time.Since(h.Started).Seconds(), interrupted
}

// Host is the machine that a report came from.
type Host struct {
	Kernel       string `json:"kernel"`
	Architecture string `json:"architecture"`
	CPUs         int    `json:"cpus"`
	// Environment holds the variables that filter, renumber or reorder devices, or that change simulated ones.
	Environment map[string]string `json:"environment"`
}

var recordedVariables = []string{
	"ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY", "ZE_ENABLE_PCI_ID_DEVICE_ORDER", "ZETEST_SIM_GPUS", "ZETEST_SIM_FAULT",
}

func thisHost() Host {
	var name unix.Utsname
	_ = unix.Uname(&name) // it fails only for a bad pointer
	h := Host{unix.ByteSliceToString(name.Release[:]), runtime.GOARCH, runtime.NumCPU(), map[string]string{}}
	for _, variable := range recordedVariables {
		if value, set := unix.Getenv(variable); set {
			h.Environment[variable] = value
		}
	}
	return h
}

// WriteText writes the first lines of a text report.
func (h Header) WriteText(w io.Writer) {
	fmt.Fprintf(w, "Target %s: %s\n", h.Target, h.Target.Meaning())
	facts := []string{"zetest " + h.Version, "Linux " + h.Host.Kernel}
	if h.Loader != "" {
		facts = append(facts, h.Loader)
	}
	if h.Driver != "" {
		facts = append(facts, "driver replaced by "+h.Driver)
	}
	fmt.Fprintln(w, output.Line(strings.Join(facts, ", ")))
	if h.Error != "" {
		fmt.Fprint(w, "\n", output.Block("", h.Error))
	}
}

// device finds a device by its index. If there is none, the result's index is NoDevice.
func (h Header) device(index int) stack.Device {
	if i := slices.IndexFunc(h.Devices, func(d stack.Device) bool { return d.Index == index }); i >= 0 {
		return h.Devices[i]
	}
	return stack.Device{Index: NoDevice}
}

const wholeStack = "The whole stack"

// DeviceTitle is the line above a device's results.
func (h Header) DeviceTitle(index int) string {
	d := h.device(index)
	switch {
	case d.Index == NoDevice:
		return wholeStack
	case !d.Listed():
		return output.Line(fmt.Sprintf("Device %d: %s at %s", index, d.Name, d.PCIAddress))
	}
	return output.Line(fmt.Sprintf("Device %d: %s, driver %s", index, d.Name, d.DriverVersion))
}

// WriteVerdict writes the last line of a text report.
func (h Header) WriteVerdict(w io.Writer, statuses []check.Status) {
	colour := output.Red
	if h.Judge(statuses) == Passed {
		colour = output.Green
	}
	fmt.Fprintf(w, "\n%s\n", output.Paint(w, colour, h.Summary(statuses)))
}

// WriteDevices is the text of "zetest devices".
func (h Header) WriteDevices(w io.Writer) {
	h.WriteText(w)
	size := func(bytes int) string { return humanize.IBytes(uint64(bytes)) }
	for _, d := range h.Devices {
		fmt.Fprintf(w, "\n%s\n", h.DeviceTitle(d.Index))
		if !d.Listed() {
			fmt.Fprintln(w, "  "+stack.NotListed)
			continue
		}
		rows := [][]string{
			{"ID", strings.TrimSpace(fmt.Sprintf("%04x:%04x %s", d.VendorID, d.DeviceID, d.PCIAddress))},
			{"UUID", d.UUID},
			{"Versions", fmt.Sprintf("API %s, SPIR-V %s", d.APIVersion, d.SPIRVVersion)},
			{"Compute", fmt.Sprintf("%s at %d MHz, groups of up to %d", output.Count(d.EUs, "EU"), d.ClockMHz, d.MaxGroupItems)},
			{"Subgroup sizes", orNone(strings.Trim(fmt.Sprint(d.SubgroupSizes), "[]"))},
			{"Features", orNone(strings.Join(d.Features, " "))},
			{"Memory", fmt.Sprintf("%s, up to %s in one allocation, %s local", size(d.Memory), size(d.MaxAllocation), size(d.LocalMemory))},
		}
		if d.IPVersion != "" {
			rows[2][1] += ", hardware " + d.IPVersion
		}
		for i, e := range d.Engines {
			kind := "copy only"
			if e.Compute {
				kind = "compute"
			}
			rows = append(rows, []string{fmt.Sprintf("Engine %d", i), kind + ", " + output.Count(e.Queues, "queue")})
		}
		output.Table(w, "  ", rows)
	}
}

func orNone(list string) string {
	if list == "" {
		return "none"
	}
	return list
}
