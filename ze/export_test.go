package ze

// Load lets a test open another library in place of the loader.
var Load = load

// LoaderHas reports whether the open loader has a call.
var LoaderHas = loaderHas

// StagingBytes is the size of the pieces that a transfer goes in.
const StagingBytes = stagingBytes

// SurveyWithBrokenDrivers surveys a sound driver three times. Between the surveys come a driver that cannot
// be described and one that cannot list its devices. Both have a null handle, for the validation layer to refuse.
func SurveyWithBrokenDrivers(sound *Driver) ([]*Device, []*SurveyError) {
	var found survey
	found.addDriver(sound.handle)
	found.addDriver(nil)
	found.addDriver(sound.handle)
	found.addDevicesOf(&Driver{Version: "0.1"})
	found.addDriver(sound.handle)
	return found.devices, found.failures
}
