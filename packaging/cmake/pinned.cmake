# cpp-httplib and QuickJS, which Debian 12 lacks in usable versions.

set(UKEBAKO_DEPS_DIR "" CACHE PATH "A prefix that holds cpp-httplib 0.43.2 and QuickJS 2025.09.13")

add_library(httplib INTERFACE)
target_include_directories(httplib SYSTEM INTERFACE ${UKEBAKO_DEPS_DIR}/include)
target_link_libraries(httplib INTERFACE OpenSSL::SSL)

add_library(quickjs INTERFACE)
target_include_directories(quickjs SYSTEM INTERFACE ${UKEBAKO_DEPS_DIR}/include)
target_link_libraries(quickjs INTERFACE ${UKEBAKO_DEPS_DIR}/lib/quickjs/libquickjs.a m)
