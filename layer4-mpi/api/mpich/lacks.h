/* What a program is told when it calls a function of lacking.txt. */
#define LACKS(name) \
    "the program called " name ", an extension of MPICH's that Glass MPI lacks; turn that feature " \
    "off, or run it with MPICH's mpiexec"
