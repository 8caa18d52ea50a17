// Package baseline is the C loop that the binding's launches are measured against.
package baseline

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <level_zero/ze_api.h>

static ze_result_t launches(void *list, void *kernel, uint64_t buffer, float value, int count) {
	static __typeof__(&zeKernelSetArgumentValue) set;
	static __typeof__(&zeCommandListAppendLaunchKernel) append;
	if (!set) {
		// The binding has opened the loader already.
		void *loader = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_NOLOAD);
		set = dlsym(loader, "zeKernelSetArgumentValue");
		append = dlsym(loader, "zeCommandListAppendLaunchKernel");
	}
	ze_group_count_t groups = {.groupCountX = 1, .groupCountY = 1, .groupCountZ = 1};
	ze_result_t result = ZE_RESULT_SUCCESS;
	for (int i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
		result = set(kernel, 0, sizeof buffer, &buffer);
		if (result == ZE_RESULT_SUCCESS) result = set(kernel, 1, sizeof value, &value);
		if (result == ZE_RESULT_SUCCESS) result = append(list, kernel, &groups, NULL, 0, NULL);
	}
	return result;
}
*/
import "C"

import "unsafe"

// Launches sets two arguments and appends a launch, count times, and returns the ze_result_t.
func Launches(list, kernel unsafe.Pointer, buffer uint64, value float32, count int) uint32 {
	return uint32(C.launches(list, kernel, C.uint64_t(buffer), C.float(value), C.int(count)))
}
