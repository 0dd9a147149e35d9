project('hello', 'c', 'cpp')
executable('hello_c', 'hello.c', dependencies: dependency('mpi'))
executable('hello_cpp', 'hello.cpp', dependencies: dependency('mpi', language: 'cpp'))
