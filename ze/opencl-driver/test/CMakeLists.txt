pkg_check_modules(LOADER REQUIRED IMPORTED_TARGET libze_loader)

add_library(ze_test_runner STATIC runner.cc)
zetest_cxx_settings(ze_test_runner)
target_include_directories(ze_test_runner PUBLIC .)

add_library(ze_test_harness STATIC harness.cc)
zetest_cxx_settings(ze_test_harness)
target_compile_definitions(ze_test_harness PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(ze_test_harness PUBLIC ze_test_runner PRIVATE PkgConfig::LOADER PkgConfig::SPIRV_TOOLS Threads::Threads)

# Where scripts/setup puts PoCL and a new loader. It is in the cache for the tests of other folders.
set(data $ENV{XDG_DATA_HOME})
if(NOT data)
  set(data $ENV{HOME}/.local/share)
endif()
set(ZETEST_SETUP_FOLDER ${data}/zetest CACHE INTERNAL "")

# zetest_add_driver_test(NAME PROGRAM PREFIX VARIABLE=VALUE...) runs a program's tests that have a prefix.
function(zetest_add_driver_test name program prefix)
  set(vendors ${ZETEST_SETUP_FOLDER}/pocl/etc/OpenCL/vendors)
  set(environment ZE_OPENCL_VENDORS=${vendors} ${ARGN})
  # Keep Intel's OpenCL runtime out: it uses RTLD_DEEPBIND, which AddressSanitizer refuses.
  if(ZETEST_SANITIZE AND EXISTS ${vendors})
    list(APPEND environment OCL_ICD_VENDORS=${vendors})
  endif()
  add_test(NAME ${name} COMMAND ${program} ${prefix})
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${environment})
endfunction()

add_executable(ze_opencl_test api_test.cc image_test.cc link_test.cc list_test.cc newer_test.cc
  spirv_test.cc strict_test.cc)
zetest_cxx_settings(ze_opencl_test)
target_link_libraries(ze_opencl_test PRIVATE ze_test_harness ${CMAKE_DL_LIBS})
add_dependencies(ze_opencl_test ze_opencl)

set(driver ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ze_opencl>)
zetest_add_driver_test(opencl-driver ze_opencl_test api ${driver})
zetest_add_driver_test(opencl-driver-no-usm ze_opencl_test api ${driver} ZE_OPENCL_NO_USM=1)
zetest_add_driver_test(opencl-driver-strict ze_opencl_test api ${driver} ZE_OPENCL_STRICT=1)
zetest_add_driver_test(opencl-driver-cache ze_opencl_test cache ${driver})
zetest_add_driver_test(opencl-driver-mistakes ze_opencl_test strict ${driver} ZE_OPENCL_STRICT=1)

set(new_loader LD_LIBRARY_PATH=${ZETEST_SETUP_FOLDER}/loader/lib)
zetest_add_driver_test(opencl-driver-newer ze_opencl_test newer ${driver} ${new_loader})
zetest_add_driver_test(opencl-driver-newer-strict ze_opencl_test newer ${driver} ${new_loader} ZE_OPENCL_STRICT=1)
