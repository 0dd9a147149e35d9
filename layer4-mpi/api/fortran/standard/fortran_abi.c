/* The sentinels' COMMON blocks. The loader makes each one with the program's of the same name. */
#include "fortran_abi.h"

/* The linker warns if a block is smaller, or less aligned, than a compiler would make it. */
#define BLOCK(name, integers) int glass_##name##_[integers] __attribute__((aligned(64))) = {0}

BLOCK(mpi_bottom, 1);
BLOCK(mpi_in_place, 1);
BLOCK(mpi_buffer_automatic, 1);
BLOCK(mpi_status_ignore, MPI_F_STATUS_SIZE);
BLOCK(mpi_statuses_ignore, MPI_F_STATUS_SIZE);
BLOCK(f08_mpi_status_ignore, MPI_F_STATUS_SIZE);
BLOCK(f08_mpi_statuses_ignore, MPI_F_STATUS_SIZE);
BLOCK(mpi_errcodes_ignore, 1);
BLOCK(mpi_argv_null, 1);
BLOCK(mpi_argvs_null, 1);
BLOCK(mpi_unweighted, 1);
BLOCK(mpi_weights_empty, 1);

MPI_Fint *MPI_F_STATUS_IGNORE = glass_mpi_status_ignore_;
MPI_Fint *MPI_F_STATUSES_IGNORE = glass_mpi_statuses_ignore_;
MPI_F08_status *MPI_F08_STATUS_IGNORE = (MPI_F08_status *)glass_f08_mpi_status_ignore_;
MPI_F08_status *MPI_F08_STATUSES_IGNORE = (MPI_F08_status *)glass_f08_mpi_statuses_ignore_;
