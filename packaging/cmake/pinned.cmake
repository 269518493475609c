# cpp-httplib and QuickJS, which Debian 12 lacks in usable versions. They come from the first of:
#   1. the prefix that UKEBAKO_DEPS_DIR names;
#   2. conda-forge, if micromamba, mamba or conda is on the PATH;
#   3. their makers' releases, checked by SHA-256.
# `cmake -P pinned.cmake` only fetches them, into ./pinned, for a machine with no network.

cmake_minimum_required(VERSION 3.25)

set(httplib_version 0.43.2)
set(quickjs_version 2025.09.13)

set(UKEBAKO_DEPS_DIR "" CACHE PATH "A prefix that holds cpp-httplib and QuickJS")
set(UKEBAKO_HTTPLIB_URL
    https://raw.githubusercontent.com/yhirose/cpp-httplib/v${httplib_version}/httplib.h
    CACHE STRING "Where to download httplib.h")
set(UKEBAKO_HTTPLIB_SHA256 659313d571e952d63ad57a406868df7321fe0668593c43fc601427391a82bd78
    CACHE STRING "Its checksum")
set(UKEBAKO_QUICKJS_URL
    https://github.com/bellard/quickjs/archive/f1139494d18a2053630c5ed3384a42bb70db3c53.tar.gz
    CACHE STRING "Where to download QuickJS's source")
set(UKEBAKO_QUICKJS_SHA256 0364fd5136857117c8204c2f0c203b71b25b9f025dc1a0605ea51f0fd7f92511
    CACHE STRING "Its checksum")

# Sets `result` to why `prefix` will not do, or to nothing.
function(pinned_fault result prefix)
  set(${result} "" PARENT_SCOPE)
  foreach(file include/httplib.h include/quickjs/quickjs.h lib/quickjs/libquickjs.a)
    if(NOT EXISTS ${prefix}/${file})
      set(${result} "${prefix} lacks ${file}." PARENT_SCOPE)
      return()
    endif()
  endforeach()
  # The server leans on this version's insides, and older ones ignore their own limits.
  file(STRINGS ${prefix}/include/httplib.h found REGEX "CPPHTTPLIB_VERSION \"${httplib_version}\"")
  if(NOT found)
    set(${result} "${prefix}/include/httplib.h is not version ${httplib_version}." PARENT_SCOPE)
  endif()
endfunction()

function(pinned_from_conda prefix)
  find_program(UKEBAKO_CONDA NAMES micromamba mamba conda NO_CMAKE_SYSTEM_PATH
               DOC "The conda client; OFF to download from the makers instead")
  if(NOT UKEBAKO_CONDA)
    return()
  endif()
  message(STATUS "Getting cpp-httplib and QuickJS with ${UKEBAKO_CONDA}")
  # With their dependencies would come another OpenSSL, whose headers would hide the system's.
  execute_process(
    COMMAND ${UKEBAKO_CONDA} create --yes --quiet --no-deps --prefix ${prefix} --override-channels
            --channel conda-forge cpp-httplib=${httplib_version} quickjs=${quickjs_version}
    RESULT_VARIABLE failed)
  if(failed)
    message(STATUS "${UKEBAKO_CONDA} could not get them")
  endif()
endfunction()

function(pinned_download name file)
  set(url ${UKEBAKO_${name}_URL})
  message(STATUS "Downloading ${url}")
  file(DOWNLOAD ${url} ${file}.part TLS_VERIFY ON INACTIVITY_TIMEOUT 60 STATUS status)
  list(POP_FRONT status failed)
  if(failed)
    message(FATAL_ERROR "Could not download ${url}: ${status}. Name a mirror with "
                        "-DUKEBAKO_${name}_URL=URL, or a folder with -DUKEBAKO_DEPS_DIR=FOLDER.")
  endif()
  file(SHA256 ${file}.part found)
  if(NOT found STREQUAL UKEBAKO_${name}_SHA256)
    message(FATAL_ERROR "${url} has the SHA-256 ${found} in place of ${UKEBAKO_${name}_SHA256}.")
  endif()
  file(RENAME ${file}.part ${file})
endfunction()

function(pinned_from_makers prefix)
  pinned_download(HTTPLIB ${prefix}/include/httplib.h)
  pinned_download(QUICKJS ${prefix}/source/quickjs.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${prefix}/source/quickjs.tar.gz DESTINATION ${prefix}/source)
  file(GLOB source ${prefix}/source/quickjs-*)
  message(STATUS "Building QuickJS")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  execute_process(COMMAND make --silent --jobs=${cores} libquickjs.a WORKING_DIRECTORY ${source}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(COPY ${source}/quickjs.h DESTINATION ${prefix}/include/quickjs)
  file(COPY ${source}/libquickjs.a DESTINATION ${prefix}/lib/quickjs)
  file(REMOVE_RECURSE ${prefix}/source)
endfunction()

if(UKEBAKO_DEPS_DIR)
  set(pinned_prefix ${UKEBAKO_DEPS_DIR})
else()
  set(pinned_prefix ${CMAKE_BINARY_DIR}/pinned)
  foreach(way conda makers)
    pinned_fault(fault ${pinned_prefix})
    if(fault)
      file(REMOVE_RECURSE ${pinned_prefix})
      cmake_language(CALL pinned_from_${way} ${pinned_prefix})
    endif()
  endforeach()
endif()

pinned_fault(fault ${pinned_prefix})
if(fault)
  message(FATAL_ERROR ${fault})
endif()
if(CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

add_library(httplib INTERFACE)
target_include_directories(httplib SYSTEM INTERFACE ${pinned_prefix}/include)
target_link_libraries(httplib INTERFACE OpenSSL::SSL)

add_library(quickjs INTERFACE)
target_include_directories(quickjs SYSTEM INTERFACE ${pinned_prefix}/include)
target_link_libraries(quickjs INTERFACE ${pinned_prefix}/lib/quickjs/libquickjs.a m)
