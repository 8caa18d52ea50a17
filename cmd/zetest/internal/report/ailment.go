package report

import "slices"

// Ailment is trouble with a device itself, as against with one check.
type Ailment struct {
	Symptom Symptom `json:"symptom"`
	// Parts are where trivial work then failed too, in a new process. There are none if all of that worked.
	Parts []Part `json:"parts,omitempty"`
}

// Symptom is how an ailment shows.
type Symptom string

// The symptoms.
const (
	Hang    Symptom = "hang"    // work never finishes
	Reset   Symptom = "reset"   // the driver says that the device is lost
	Refusal Symptom = "refusal" // the driver turns work down
	Crash   Symptom = "crash"   // the driver ends the process
	Gone    Symptom = "gone"    // a new process does not find the device
)

// Part is something of a device that can stop working while the rest goes on.
type Part string

// The parts. Nothing can be checked without WholeDevice.
const (
	WholeDevice  Part = "device"
	Kernels      Part = "kernels"
	CopyEngine   Part = "copy-engine"
	SharedMemory Part = "shared-memory"
)

// Noun is the part in a sentence.
func (p Part) Noun() string {
	switch p {
	case Kernels:
		return "the launching of kernels"
	case CopyEngine:
		return "the copy engine"
	case SharedMemory:
		return "the migration of shared memory"
	}
	return "the device"
}

// Persists reports whether the trouble outlived the process that met it.
func (a Ailment) Persists() bool { return len(a.Parts) > 0 }

// Serious reports whether the ailment keeps other checks from running. It is safe on nil.
// After a reset none runs even if the device is back, since more resets can bring a desktop down.
func (a *Ailment) Serious() bool { return a != nil && (a.Persists() || a.Symptom == Reset) }

// Wedged reports whether the device takes no work at all.
func (a Ailment) Wedged() bool { return a.Symptom == Refusal && slices.Contains(a.Parts, WholeDevice) }

// Advice says whether to reboot.
func (a Ailment) Advice() string {
	switch {
	case !a.Persists():
		return "The GPU recovered, so there is no need to reboot."
	case a.Wedged():
		return "Reboot: a wedged GPU takes no work until then."
	case a.Symptom == Gone:
		return "Reboot, and check the card's seat and power."
	case a.Symptom == Reset:
		return "Reboot, as the resets do not mend the GPU."
	case a.Symptom == Hang:
		return "Stop other programs that use the GPU, and if it still hangs, reboot."
	}
	return "Upgrade or reinstall the driver; reboot first if it worked earlier."
}
