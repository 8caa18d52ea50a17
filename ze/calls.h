// The Level Zero calls that the binding makes: CALL(name, parameters, arguments).
// All of them exist in loader 1.8. Included once per definition of CALL.
// clang-format off
CALL(zeInit, (ze_init_flags_t a), (a))
CALL(zelLoaderTranslateHandle, (zel_handle_type_t a, void *b, void **c), (a, b, c))
CALL(zeDriverGet, (uint32_t *a, ze_driver_handle_t *b), (a, b))
CALL(zeDriverGetApiVersion, (ze_driver_handle_t a, ze_api_version_t *b), (a, b))
CALL(zeDriverGetProperties, (ze_driver_handle_t a, ze_driver_properties_t *b), (a, b))
CALL(zeDriverGetExtensionProperties,
     (ze_driver_handle_t a, uint32_t *b, ze_driver_extension_properties_t *c),
     (a, b, c))
CALL(zeDriverGetExtensionFunctionAddress, (ze_driver_handle_t a, const char *b, void **c), (a, b, c))
CALL(zeDeviceGet, (ze_driver_handle_t a, uint32_t *b, ze_device_handle_t *c), (a, b, c))
CALL(zeDeviceGetSubDevices, (ze_device_handle_t a, uint32_t *b, ze_device_handle_t *c), (a, b, c))
CALL(zeDeviceGetProperties, (ze_device_handle_t a, ze_device_properties_t *b), (a, b))
CALL(zeDeviceGetComputeProperties,
     (ze_device_handle_t a, ze_device_compute_properties_t *b),
     (a, b))
CALL(zeDeviceGetModuleProperties,
     (ze_device_handle_t a, ze_device_module_properties_t *b),
     (a, b))
CALL(zeDeviceGetCommandQueueGroupProperties,
     (ze_device_handle_t a, uint32_t *b, ze_command_queue_group_properties_t *c),
     (a, b, c))
CALL(zeDeviceGetMemoryProperties,
     (ze_device_handle_t a, uint32_t *b, ze_device_memory_properties_t *c),
     (a, b, c))
CALL(zeDeviceGetMemoryAccessProperties,
     (ze_device_handle_t a, ze_device_memory_access_properties_t *b),
     (a, b))
CALL(zeDeviceGetCacheProperties,
     (ze_device_handle_t a, uint32_t *b, ze_device_cache_properties_t *c),
     (a, b, c))
CALL(zeDevicePciGetPropertiesExt, (ze_device_handle_t a, ze_pci_ext_properties_t *b), (a, b))
CALL(zeDeviceCanAccessPeer, (ze_device_handle_t a, ze_device_handle_t b, ze_bool_t *c), (a, b, c))
CALL(zeDeviceGetStatus, (ze_device_handle_t a), (a))
CALL(zeDeviceGetGlobalTimestamps, (ze_device_handle_t a, uint64_t *b, uint64_t *c), (a, b, c))
CALL(zeContextCreate,
     (ze_driver_handle_t a, const ze_context_desc_t *b, ze_context_handle_t *c),
     (a, b, c))
CALL(zeContextDestroy, (ze_context_handle_t a), (a))
CALL(zeMemAllocHost,
     (ze_context_handle_t a, const ze_host_mem_alloc_desc_t *b, size_t c, size_t d, void **e),
     (a, b, c, d, e))
CALL(zeMemAllocDevice,
     (ze_context_handle_t a, const ze_device_mem_alloc_desc_t *b, size_t c, size_t d, ze_device_handle_t e, void **f),
     (a, b, c, d, e, f))
CALL(zeMemAllocShared,
     (ze_context_handle_t a, const ze_device_mem_alloc_desc_t *b, const ze_host_mem_alloc_desc_t *c, size_t d, size_t e, ze_device_handle_t f, void **g),
     (a, b, c, d, e, f, g))
CALL(zeMemFree, (ze_context_handle_t a, void *b), (a, b))
CALL(zeModuleCreate,
     (ze_context_handle_t a, ze_device_handle_t b, const ze_module_desc_t *c, ze_module_handle_t *d, ze_module_build_log_handle_t *e),
     (a, b, c, d, e))
CALL(zeModuleDestroy, (ze_module_handle_t a), (a))
CALL(zeModuleGetNativeBinary, (ze_module_handle_t a, size_t *b, uint8_t *c), (a, b, c))
CALL(zeModuleGetKernelNames, (ze_module_handle_t a, uint32_t *b, const char **c), (a, b, c))
CALL(zeModuleBuildLogGetString, (ze_module_build_log_handle_t a, size_t *b, char *c), (a, b, c))
CALL(zeModuleBuildLogDestroy, (ze_module_build_log_handle_t a), (a))
CALL(zeKernelCreate,
     (ze_module_handle_t a, const ze_kernel_desc_t *b, ze_kernel_handle_t *c),
     (a, b, c))
CALL(zeKernelDestroy, (ze_kernel_handle_t a), (a))
CALL(zeKernelGetProperties, (ze_kernel_handle_t a, ze_kernel_properties_t *b), (a, b))
CALL(zeKernelSetGroupSize, (ze_kernel_handle_t a, uint32_t b, uint32_t c, uint32_t d), (a, b, c, d))
CALL(zeKernelSuggestGroupSize,
     (ze_kernel_handle_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t *e, uint32_t *f, uint32_t *g),
     (a, b, c, d, e, f, g))
CALL(zeKernelSetIndirectAccess,
     (ze_kernel_handle_t a, ze_kernel_indirect_access_flags_t b),
     (a, b))
CALL(zeKernelSetArgumentValue,
     (ze_kernel_handle_t a, uint32_t b, size_t c, const void *d),
     (a, b, c, d))
CALL(zeCommandListCreate,
     (ze_context_handle_t a, ze_device_handle_t b, const ze_command_list_desc_t *c, ze_command_list_handle_t *d),
     (a, b, c, d))
CALL(zeCommandListCreateImmediate,
     (ze_context_handle_t a, ze_device_handle_t b, const ze_command_queue_desc_t *c, ze_command_list_handle_t *d),
     (a, b, c, d))
CALL(zeCommandListDestroy, (ze_command_list_handle_t a), (a))
CALL(zeCommandListClose, (ze_command_list_handle_t a), (a))
CALL(zeCommandListReset, (ze_command_list_handle_t a), (a))
CALL(zeCommandListAppendBarrier,
     (ze_command_list_handle_t a, ze_event_handle_t b, uint32_t c, ze_event_handle_t *d),
     (a, b, c, d))
CALL(zeCommandListAppendMemoryCopy,
     (ze_command_list_handle_t a, void *b, const void *c, size_t d, ze_event_handle_t e, uint32_t f, ze_event_handle_t *g),
     (a, b, c, d, e, f, g))
CALL(zeCommandListAppendMemoryCopyRegion,
     (ze_command_list_handle_t a, void *b, const ze_copy_region_t *c, uint32_t d, uint32_t e, const void *f, const ze_copy_region_t *g, uint32_t h, uint32_t i, ze_event_handle_t j, uint32_t k, ze_event_handle_t *l),
     (a, b, c, d, e, f, g, h, i, j, k, l))
CALL(zeCommandListAppendMemoryFill,
     (ze_command_list_handle_t a, void *b, const void *c, size_t d, size_t e, ze_event_handle_t f, uint32_t g, ze_event_handle_t *h),
     (a, b, c, d, e, f, g, h))
CALL(zeCommandListAppendLaunchKernel,
     (ze_command_list_handle_t a, ze_kernel_handle_t b, const ze_group_count_t *c, ze_event_handle_t d, uint32_t e, ze_event_handle_t *f),
     (a, b, c, d, e, f))
CALL(zeCommandListAppendSignalEvent, (ze_command_list_handle_t a, ze_event_handle_t b), (a, b))
CALL(zeCommandListAppendWaitOnEvents,
     (ze_command_list_handle_t a, uint32_t b, ze_event_handle_t *c),
     (a, b, c))
CALL(zeCommandListAppendEventReset, (ze_command_list_handle_t a, ze_event_handle_t b), (a, b))
CALL(zeCommandQueueCreate,
     (ze_context_handle_t a, ze_device_handle_t b, const ze_command_queue_desc_t *c, ze_command_queue_handle_t *d),
     (a, b, c, d))
CALL(zeCommandQueueDestroy, (ze_command_queue_handle_t a), (a))
CALL(zeCommandQueueExecuteCommandLists,
     (ze_command_queue_handle_t a, uint32_t b, ze_command_list_handle_t *c, ze_fence_handle_t d),
     (a, b, c, d))
CALL(zeCommandQueueSynchronize, (ze_command_queue_handle_t a, uint64_t b), (a, b))
CALL(zeFenceCreate,
     (ze_command_queue_handle_t a, const ze_fence_desc_t *b, ze_fence_handle_t *c),
     (a, b, c))
CALL(zeFenceDestroy, (ze_fence_handle_t a), (a))
CALL(zeFenceHostSynchronize, (ze_fence_handle_t a, uint64_t b), (a, b))
CALL(zeFenceReset, (ze_fence_handle_t a), (a))
CALL(zeEventPoolCreate,
     (ze_context_handle_t a, const ze_event_pool_desc_t *b, uint32_t c, ze_device_handle_t *d, ze_event_pool_handle_t *e),
     (a, b, c, d, e))
CALL(zeEventPoolDestroy, (ze_event_pool_handle_t a), (a))
CALL(zeEventCreate,
     (ze_event_pool_handle_t a, const ze_event_desc_t *b, ze_event_handle_t *c),
     (a, b, c))
CALL(zeEventDestroy, (ze_event_handle_t a), (a))
CALL(zeEventHostSignal, (ze_event_handle_t a), (a))
CALL(zeEventHostReset, (ze_event_handle_t a), (a))
CALL(zeEventHostSynchronize, (ze_event_handle_t a, uint64_t b), (a, b))
CALL(zeEventQueryKernelTimestamp, (ze_event_handle_t a, ze_kernel_timestamp_result_t *b), (a, b))
CALL(zeEventQueryStatus, (ze_event_handle_t a), (a))
CALL(zeContextMakeMemoryResident,
     (ze_context_handle_t a, ze_device_handle_t b, void *c, size_t d),
     (a, b, c, d))
CALL(zeContextEvictMemory, (ze_context_handle_t a, ze_device_handle_t b, void *c, size_t d), (a, b, c, d))
CALL(zeMemGetAllocProperties,
     (ze_context_handle_t a, const void *b, ze_memory_allocation_properties_t *c, ze_device_handle_t *d),
     (a, b, c, d))
CALL(zeMemGetAddressRange, (ze_context_handle_t a, const void *b, void **c, size_t *d), (a, b, c, d))
CALL(zeMemFreeExt, (ze_context_handle_t a, const ze_memory_free_ext_desc_t *b, void *c), (a, b, c))
CALL(zeModuleGetProperties, (ze_module_handle_t a, ze_module_properties_t *b), (a, b))
CALL(zeModuleDynamicLink, (uint32_t a, ze_module_handle_t *b, ze_module_build_log_handle_t *c), (a, b, c))
CALL(zeModuleGetGlobalPointer, (ze_module_handle_t a, const char *b, size_t *c, void **d), (a, b, c, d))
CALL(zeDeviceGetImageProperties, (ze_device_handle_t a, ze_device_image_properties_t *b), (a, b))
CALL(zeImageCreate,
     (ze_context_handle_t a, ze_device_handle_t b, const ze_image_desc_t *c, ze_image_handle_t *d),
     (a, b, c, d))
CALL(zeImageDestroy, (ze_image_handle_t a), (a))
CALL(zeSamplerCreate,
     (ze_context_handle_t a, ze_device_handle_t b, const ze_sampler_desc_t *c, ze_sampler_handle_t *d),
     (a, b, c, d))
CALL(zeSamplerDestroy, (ze_sampler_handle_t a), (a))
CALL(zeCommandListAppendImageCopy,
     (ze_command_list_handle_t a, ze_image_handle_t b, ze_image_handle_t c, ze_event_handle_t d, uint32_t e, ze_event_handle_t *f),
     (a, b, c, d, e, f))
CALL(zeCommandListAppendImageCopyRegion,
     (ze_command_list_handle_t a, ze_image_handle_t b, ze_image_handle_t c, const ze_image_region_t *d, const ze_image_region_t *e, ze_event_handle_t f, uint32_t g, ze_event_handle_t *h),
     (a, b, c, d, e, f, g, h))
CALL(zeCommandListAppendImageCopyToMemory,
     (ze_command_list_handle_t a, void *b, ze_image_handle_t c, const ze_image_region_t *d, ze_event_handle_t e, uint32_t f, ze_event_handle_t *g),
     (a, b, c, d, e, f, g))
CALL(zeCommandListAppendImageCopyFromMemory,
     (ze_command_list_handle_t a, ze_image_handle_t b, const void *c, const ze_image_region_t *d, ze_event_handle_t e, uint32_t f, ze_event_handle_t *g),
     (a, b, c, d, e, f, g))
CALL(zesDeviceEnumMemoryModules, (zes_device_handle_t a, uint32_t *b, zes_mem_handle_t *c), (a, b, c))
CALL(zesMemoryGetProperties, (zes_mem_handle_t a, zes_mem_properties_t *b), (a, b))
CALL(zesMemoryGetState, (zes_mem_handle_t a, zes_mem_state_t *b), (a, b))
CALL(zeKernelGetName, (ze_kernel_handle_t a, size_t *b, char *c), (a, b, c))
