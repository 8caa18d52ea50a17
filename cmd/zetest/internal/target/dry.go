package target

import "zetest/cmd/zetest/internal/family"

// imitate asks for the no-hardware mode. These are Intel's debug variables, not a stable interface.
func (env environment) imitate(model family.Model) {
	debugKeys := map[string]string{
		"SetCommandStreamReceiver":         "1",
		"AUBDumpCaptureFileName":           "/dev/null",
		"UseAubStream":                     "0",
		"UseExternalAllocatorForSshAndDsh": "0",
		"ProductFamilyOverride":            model.Product,
		"HardwareInfoOverride":             model.Configuration,
	}
	for name, value := range debugKeys {
		env[name] = value
		delete(env, "NEO_"+name) // the prefixed forms would win
		delete(env, "NEO_L0_"+name)
	}
	env["NEOReadDebugKeys"] = "1"
	env.disableCache()
}

// disableCache makes Intel's driver compile for real, and leave no file behind.
func (env environment) disableCache() { env["NEO_CACHE_PERSISTENT"] = "0" }
