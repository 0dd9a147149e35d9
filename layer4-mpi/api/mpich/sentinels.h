/* Where MPICH's Fortran programs keep MPI_IN_PLACE and its like. */
#pragma once

#include <mpi.h>

/* The COMMON blocks of mpif.h and `use mpi`. */
extern struct mpipriv1 { int bottom, in_place, status_ignore[MPI_F_STATUS_SIZE]; } mpipriv1_;
extern struct mpipriv2 { int statuses_ignore[MPI_F_STATUS_SIZE], errcodes_ignore; } mpipriv2_;
extern struct mpiprivc { char argvs_null, argv_null; } mpiprivc_;
/* MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY and MPI_BUFFER_AUTOMATIC. */
extern int mpifcmb5_, mpifcmb9_, mpifcmba_;

/* The variables of `use mpi_f08`, some under gfortran's names. */
#define F08(name) __mpi_f08_link_constants_MOD_mpi_##name
extern int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
extern MPI_Status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
extern char F08(argv_null), F08(argvs_null);
extern int F08(buffer_automatic), F08(errcodes_ignore), F08(unweighted), F08(weights_empty);
