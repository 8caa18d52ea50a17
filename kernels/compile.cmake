# Compiles every kernels/*.cl, and assembles every kernels/*.spvasm, to OUT/*.spv. Run by the "kernels" target, or as:
#   cmake -DOUT=kernels/spv [-DONLY=core] -P kernels/compile.cmake
# With -DFROM=FOLDER it takes the sources there instead. The example cases keep their modules beside their sources:
#   cmake -DFROM=kernels/cases -DOUT=kernels/cases -P kernels/compile.cmake
#
# Comment lines in a source steer its build:
#   // flags: ...          more options for clang
#   // extensions: A B     SPIR-V extensions that it may use
#   // variant NAME: ...   one module, SOURCE.NAME.spv, for each such line, with these options
#
# The language is OpenCL C 1.2 unless a source asks for more: 2.0 makes pointers generic, which some runtimes cannot build.
#
# Assembly is for what the pinned clang cannot emit. Its line "; Version: X.Y" gives its version of SPIR-V.
cmake_minimum_required(VERSION 3.22)
find_program(CLANG NAMES clang-15 REQUIRED)
find_program(LLVM_SPIRV NAMES llvm-spirv-15 REQUIRED)
find_program(SPIRV_AS NAMES spirv-as REQUIRED)
find_program(SPIRV_VAL NAMES spirv-val REQUIRED)
set(here ${CMAKE_CURRENT_LIST_DIR})
if(FROM)
  get_filename_component(here ${FROM} ABSOLUTE)
endif()
get_filename_component(OUT ${OUT} ABSOLUTE)
file(MAKE_DIRECTORY ${OUT})

execute_process(COMMAND ${SPIRV_VAL} --version OUTPUT_VARIABLE version)
string(REGEX MATCH "v([0-9]+\\.[0-9]+)" version "${version}")
set(validator_version ${CMAKE_MATCH_1})

# Older validators misread these extensions or do not know them, and call any module that has one invalid.
set(misread "inline_assembly|memory_access_aliasing|bfloat16_conversion")
function(validate module extensions)
  if(NOT extensions MATCHES ${misread} OR validator_version VERSION_GREATER_EQUAL 2026.4)
    execute_process(COMMAND ${SPIRV_VAL} ${OUT}/${module}.spv COMMAND_ERROR_IS_FATAL ANY)
  endif()
endfunction()

function(directive source name result)
  file(STRINGS ${here}/${source} lines REGEX "^// ${name}: ")
  list(TRANSFORM lines REPLACE "^// ${name}: " "")
  string(REPLACE " " ";" words "${lines}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

function(compile source module)
  directive(${source} flags flags)
  directive(${source} extensions extensions)
  list(TRANSFORM extensions PREPEND ",+")
  string(JOIN "" allowed -all ${extensions})
  execute_process(
    COMMAND ${CLANG} -c -target spir64 -cl-std=CL1.2 -O2 -emit-llvm -Xclang -no-opaque-pointers -Wall -Werror
            ${flags} ${ARGN} ${source} -o -
    COMMAND ${LLVM_SPIRV} --spirv-max-version=1.2 --spirv-ext=${allowed} - -o ${OUT}/${module}.spv
    WORKING_DIRECTORY ${here} COMMAND_ERROR_IS_FATAL ANY)
  validate(${module} "${allowed}")
endfunction()

function(assemble source module)
  file(STRINGS ${here}/${source} version REGEX "^; Version: ")
  string(REGEX MATCH "[0-9.]+" version "${version}")
  execute_process(COMMAND ${SPIRV_AS} --target-env spv${version} ${source} -o ${OUT}/${module}.spv
                  WORKING_DIRECTORY ${here} COMMAND_ERROR_IS_FATAL ANY)
  file(STRINGS ${here}/${source} extensions REGEX "^ *OpExtension ")
  validate(${module} "${extensions}")
endfunction()

if(NOT ONLY)
  file(GLOB old ${OUT}/*.spv)
  file(REMOVE ${OUT}/sources.sha256 ${old})
  set(ONLY *)
endif()
file(GLOB sources RELATIVE ${here} ${here}/${ONLY}.cl)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${here}/${source} variants REGEX "^// variant ")
  if(NOT variants)
    compile(${source} ${name})
  endif()
  foreach(line IN LISTS variants)
    string(REGEX MATCH "^// variant ([^:]+): (.*)" line "${line}")
    string(REPLACE " " ";" options "${CMAKE_MATCH_2}")
    compile(${source} ${name}.${CMAKE_MATCH_1} ${options})
  endforeach()
endforeach()
file(GLOB sources RELATIVE ${here} ${here}/${ONLY}.spvasm)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  assemble(${source} ${name})
endforeach()

# Lets a machine with no clang tell that the modules are stale. The flags are in this file.
file(GLOB inputs RELATIVE ${here} ${here}/*.cl ${here}/*.clh ${here}/*.spvasm ${CMAKE_CURRENT_LIST_FILE})
execute_process(COMMAND ${CMAKE_COMMAND} -E sha256sum ${inputs} OUTPUT_FILE ${OUT}/sources.sha256
                WORKING_DIRECTORY ${here} COMMAND_ERROR_IS_FATAL ANY)
