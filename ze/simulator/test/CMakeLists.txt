add_executable(ze_sim_test rig.cc branch_test.cc counting_test.cc data_port_test.cc float_test.cc integer_test.cc
  launch_test.cc load_store_cache_test.cc matrix_test.cc memory_test.cc parser_test.cc streamer_test.cc)
zetest_cxx_settings(ze_sim_test)
target_link_libraries(ze_sim_test PRIVATE sim_core ze_test_runner)

# This one knows the simulator as a driver does: only by the C library's calls.
add_executable(ze_sim_device_test device_test.cc xe_abi_test.cc)
zetest_cxx_settings(ze_sim_device_test)
target_include_directories(ze_sim_device_test PRIVATE ..)
target_link_libraries(ze_sim_device_test PRIVATE ze_sim ze_test_runner)

# The tests' own code needs no speed, and builds sooner without.
target_compile_options(ze_sim_test PRIVATE -O0)
target_compile_options(ze_sim_device_test PRIVATE -O0)

add_test(NAME simulator COMMAND ze_sim_test)
add_test(NAME simulator-device COMMAND ze_sim_device_test)
set_tests_properties(simulator simulator-device PROPERTIES TIMEOUT 120) # a deadlock must not stall CI
add_custom_target(simulator-tests DEPENDS ze_sim_test ze_sim_device_test)
