# Install rules and CPack settings. docs/packaging.md describes the result.

# The folder names are fixed, because the binary finds its libraries relative to itself.
install(PROGRAMS ${CMAKE_BINARY_DIR}/bin/zetest DESTINATION bin)
install(FILES ${CMAKE_BINARY_DIR}/lib/zetest/libze_opencl.so ${CMAKE_BINARY_DIR}/lib/zetest/libze_sim.so
  DESTINATION lib/zetest)
# The manual keeps the layout of the source tree, so that its links work in both.
install(FILES ${CMAKE_SOURCE_DIR}/README.md DESTINATION share/doc/zetest)
install(DIRECTORY ${CMAKE_SOURCE_DIR}/docs DESTINATION share/doc/zetest)
install(DIRECTORY ${CMAKE_SOURCE_DIR}/kernels/cases DESTINATION share/doc/zetest/kernels PATTERN sources.sha256 EXCLUDE)
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/recipes/ DESTINATION share/doc/zetest/examples USE_SOURCE_PERMISSIONS)
# CMake strips only what it has linked itself.
install(CODE "
  if(CMAKE_INSTALL_DO_STRIP)
    set(prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_STRIP}\" -R .comment
      \"\${prefix}/bin/zetest\" \"\${prefix}/lib/zetest/libze_opencl.so\" \"\${prefix}/lib/zetest/libze_sim.so\")
  endif()")

# Whoever builds a package answers for it. The default is an address that cannot exist.
if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
  set(builder "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
else()
  set(builder "No maintainer <nobody@zetest.invalid>")
endif()
set(CPACK_PACKAGE_CONTACT "${builder}" CACHE STRING "The package's maintainer, as NAME <ADDRESS>")

set(generated ${CMAKE_BINARY_DIR}/generated)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${generated}/changelog
  "zetest (${PROJECT_VERSION}) unstable; urgency=medium\n\n  * Built from source.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
add_custom_target(manuals ALL
  COMMAND ${CMAKE_BINARY_DIR}/bin/zetest generate ${generated}
  COMMAND gzip -9nfk ${generated}/zetest.1 ${generated}/changelog
  VERBATIM)
add_dependencies(manuals zetest)
install(FILES ${generated}/zetest.1.gz DESTINATION share/man/man1)
install(FILES ${generated}/changelog.gz DESTINATION share/doc/zetest)
install(FILES ${generated}/zetest.bash DESTINATION share/bash-completion/completions RENAME zetest)
install(FILES ${generated}/zetest.zsh DESTINATION share/zsh/vendor-completions RENAME _zetest)
install(FILES ${generated}/zetest.fish DESTINATION share/fish/vendor_completions.d)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "validate, diagnose and benchmark an Intel GPU compute stack")
set(CPACK_PACKAGE_DESCRIPTION
"zetest checks that Level Zero computes correctly on each Intel GPU, names the
cause and the fix when it does not, and measures how fast it is. It needs no
privileges, and can run a driver and its compiler on a simulated GPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
# Only the C library is needed. Left to work that out, CPack would add scripts that run ldconfig.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
# Not dependencies: zetest must install where they are missing, to say so.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libze1, libze-intel-gpu1 | intel-opencl-icd")

# Without rpmbuild, the RPM generator would fail the other two.
find_program(RPMBUILD rpmbuild)
if(RPMBUILD)
  list(APPEND CPACK_GENERATOR RPM)
endif()
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
# rpmbuild works out which glibc is required. The two libraries are private, so they are not offered to other packages.
set(CPACK_RPM_PACKAGE_AUTOPROV no)
# These folders are the system's or a shell's, and so is /usr/lib/.build-id.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
  /usr/share/man /usr/share/man/man1
  /usr/share/bash-completion /usr/share/bash-completion/completions
  /usr/share/zsh /usr/share/zsh/vendor-completions
  /usr/share/fish /usr/share/fish/vendor_completions.d)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
include(CPack)
