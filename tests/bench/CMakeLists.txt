add_executable(bench_ceiling EXCLUDE_FROM_ALL ceiling.cpp)
target_link_libraries(bench_ceiling PRIVATE httplib Threads::Threads)
target_compile_options(bench_ceiling PRIVATE $<$<CONFIG:Release>:-O2>)

add_library(bench_slow_sync MODULE EXCLUDE_FROM_ALL slow_sync.cpp)

add_custom_target(bench_tools DEPENDS bench_ceiling bench_slow_sync)
