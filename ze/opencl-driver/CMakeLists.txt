include(ddi/driver.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SPIRV_TOOLS REQUIRED IMPORTED_TARGET SPIRV-Tools)

zetest_add_driver(ze_opencl ${CMAKE_BINARY_DIR}/lib/zetest
  api.cc buffer_transport.cc build_lock.cc device.cc discovery.cc driver.cc engine.cc event.cc heap.cc image.cc
  image_format.cc kernel.cc list.cc list_image.cc list_memory.cc memory.cc module.cc module_link.cc queue.cc
  runtime.cc spirv.cc spirv_code.cc spirv_edit.cc spirv_link.cc spirv_mend.cc spirv_outline.cc
  spirv_variables.cc strict_engine.cc sync.cc sysman.cc usm_transport.cc)
target_link_libraries(ze_opencl PRIVATE PkgConfig::SPIRV_TOOLS)

if(ZETEST_TESTS)
  add_subdirectory(test)
endif()
