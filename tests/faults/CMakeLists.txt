# The real program, on a disk that can lose power.
add_executable(ukebako_faulty faulty_disk.cpp)
target_link_libraries(ukebako_faulty PRIVATE ukebako_cli)
