package family

import "slices"

// Xe-LPG is left out, since only some of its GPUs have the engine.
var matrixGenerations = []Generation{XeHPG, XeHPC, Xe2, Xe3}

// vectorOnlyMax is the device ID of the one Data Center GPU Max for which Intel's driver reports no matrix engine.
const vectorOnlyMax = 0x0bd4

// KnownMatrixEngine reports whether the Intel GPU is certain to have matrix engines, for a driver that cannot say.
func KnownMatrixEngine(ip IPVersion, deviceID uint32) bool {
	return slices.Contains(matrixGenerations, Of(ip, deviceID).Generation) && deviceID != vectorOnlyMax
}
