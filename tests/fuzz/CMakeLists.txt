# The targets are always compiled, so that they keep up with the code. tests/fuzz/run links them.
add_library(fuzz_targets OBJECT connection.cpp targets.cpp)
target_link_libraries(fuzz_targets PUBLIC ukebako_providers ukebako_net ukebako_sheets)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  # Two parsers are taken alone, since their folders would bring in the whole program.
  add_executable(ukebako_fuzz ../../app/admin/query.cpp ../../app/apps_script/a1.cpp)
  target_link_libraries(ukebako_fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()
