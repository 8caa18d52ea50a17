package report

// Device is a device as reports show it.
type Device struct {
	Index         int      `json:"index"`
	Name          string   `json:"name"`
	UUID          string   `json:"uuid"`
	PCIAddress    string   `json:"pci_address,omitempty"`
	VendorID      uint32   `json:"vendor_id"`
	DeviceID      uint32   `json:"device_id"`
	IPVersion     string   `json:"ip_version,omitempty"`
	DriverVersion string   `json:"driver_version"`
	APIVersion    string   `json:"api_version"`
	SPIRVVersion  string   `json:"spirv_version"`
	Integrated    bool     `json:"integrated"`
	EUs           int      `json:"eus"`
	ClockMHz      int      `json:"clock_mhz"`
	Memory        int      `json:"memory_bytes"`
	MaxAllocation int      `json:"max_allocation_bytes"`
	LocalMemory   int      `json:"local_memory_bytes"`
	MaxGroupItems int      `json:"max_group_items"`
	SubgroupSizes []int    `json:"subgroup_sizes"`
	Features      []string `json:"features"`
	Engines       []Engine `json:"engines"`
	// QueryError is why the driver could not describe the device. The other fields may then be incomplete.
	QueryError string `json:"query_error,omitempty"`
}

// Engine is a command queue group.
type Engine struct {
	Compute bool `json:"compute"`
	Copy    bool `json:"copy"`
	Queues  int  `json:"queues"`
}

// Usable is false for a device that a report names although no work can be sent to it.
func (d Device) Usable() bool { return d.DriverVersion != "" && d.QueryError == "" }

// Failure is the one result of a device that is not usable.
func (d Device) Failure() Row {
	if d.QueryError != "" {
		detail := "the driver lists this device, but cannot describe it: " + d.QueryError
		return Row{Name: DeviceQuery, Device: d.Index, Status: Fail, Detail: detail}
	}
	const detail = "this GPU is on the PCI bus, but the driver does not list it; zetest doctor says why"
	return Row{Name: DeviceListed, Device: d.Index, Status: Fail, Detail: detail}
}
