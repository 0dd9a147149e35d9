cmake_minimum_required(VERSION 3.16)
project(hello C CXX)
find_package(MPI 5.0 REQUIRED COMPONENTS C CXX)

add_executable(hello_c hello.c)
target_link_libraries(hello_c MPI::MPI_C)
add_executable(hello_cpp hello.cpp)
target_link_libraries(hello_cpp MPI::MPI_CXX)

add_custom_target(run
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:hello_c>
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:hello_cpp>)
