# Build settings that the two drivers, the simulator and their tests share.
include_guard(GLOBAL)

option(ZETEST_SANITIZE "Build the C++ code with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ZETEST_SANITIZE_THREADS "Build the C++ code with ThreadSanitizer" OFF)

function(zetest_cxx_settings target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  # Our files are small and the standard headers are not, so a target compiles as one unit.
  # Its files therefore need distinct names for their private functions.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror)
  if(ZETEST_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  elseif(ZETEST_SANITIZE_THREADS)
    set(sanitizers -fsanitize=thread -g1 -O1)
  endif()
  target_compile_options(${target} PRIVATE ${sanitizers})
  target_link_options(${target} PRIVATE ${sanitizers})
endfunction()

# zetest_library_settings(TARGET FOLDER EXPORTS) is for a library that is loaded into other people's programs.
function(zetest_library_settings target folder exports)
  zetest_cxx_settings(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${exports})
  # nodelete: the loader unloads drivers at exit, while their threads may still run.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete,-z,defs)
  # The sanitizers can follow exceptions only through the shared C++ runtime.
  if(NOT ZETEST_SANITIZE AND NOT ZETEST_SANITIZE_THREADS)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

# zetest_add_driver(TARGET FOLDER SOURCE...) builds a library that the Level Zero loader can load.
function(zetest_add_driver target folder)
  set(ddi ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  find_package(Threads REQUIRED)
  add_library(${target} MODULE ${ddi}/getters.cc ${ARGN})
  # It has weak forms of what the others define.
  set_source_files_properties(${ddi}/getters.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  zetest_library_settings(${target} ${folder} ${ddi}/exports.map)
  target_include_directories(${target} PRIVATE ${ddi})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
