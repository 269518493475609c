# The libraries. All but OpenSSL are linked statically or are headers alone, so the executable
# needs only the C and C++ runtimes and gets OpenSSL's security updates from the system.

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)

set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)

# Found first, since SQLiteCpp's own search would take the shared library.
find_library(SQLite3_LIBRARY libsqlite3.a REQUIRED)
find_package(SQLiteCpp REQUIRED)

function(ukebako_static_library target)
  add_library(${target} INTERFACE)
  foreach(name IN LISTS ARGN)
    find_library(${name}_archive lib${name}.a REQUIRED)
    target_link_libraries(${target} INTERFACE ${${name}_archive})
  endforeach()
endfunction()

ukebako_static_library(libcsv csv)
ukebako_static_library(re2 re2)
ukebako_static_library(abseil_time absl_time absl_civil_time absl_time_zone absl_strings
                       absl_strings_internal absl_int128 absl_throw_delegate
                       absl_raw_logging_internal absl_base absl_spinlock_wait)

foreach(header nlohmann/json.hpp toml++/toml.h CLI/CLI.hpp spdlog/spdlog.h fmt/core.h
               valijson/validator.hpp)
  string(MAKE_C_IDENTIFIER ${header} name)
  find_file(${name} ${header} REQUIRED)
endforeach()

include(pinned)
