include(../opencl-driver/ddi/driver.cmake)

zetest_add_driver(ze_fault ${CMAKE_BINARY_DIR}/test
  arguments.cc clocks.cc command.cc copies.cc crashes.cc fault.cc fills.cc flip_bit.cc flip_output.cc
  images.cc interlude.cc launches.cc lists.cc memory.cc modules.cc ordering.cc properties.cc regions.cc
  residency.cc slow.cc state.cc waits.cc)

add_executable(ze_fault_test fault_test.cc)
zetest_cxx_settings(ze_fault_test)
target_link_libraries(ze_fault_test PRIVATE ze_test_harness)
add_dependencies(ze_fault_test ze_fault ze_opencl)

set(drivers ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ze_fault> ZE_FAULT_DRIVER=$<TARGET_FILE:ze_opencl>)
zetest_add_driver_test(fault-driver ze_fault_test fault ${drivers} ZE_OPENCL_STRICT=1)
