/* Fortran's sentinels, which are known by their addresses. The loader makes each of these one with
 * the program's of the same name. They are here because C may ask for those of the statuses. */
#include "sentinels.h"

struct mpipriv1 mpipriv1_;
struct mpipriv2 mpipriv2_;
struct mpiprivc mpiprivc_;
int mpifcmb5_, mpifcmb9_, mpifcmba_;

int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
MPI_Status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
char F08(argv_null), F08(argvs_null);
int F08(buffer_automatic), F08(errcodes_ignore), F08(unweighted), F08(weights_empty);

MPI_Fint *MPI_F_STATUS_IGNORE = mpipriv1_.status_ignore;
MPI_Fint *MPI_F_STATUSES_IGNORE = mpipriv2_.statuses_ignore;
MPI_F08_status *MPI_F08_STATUS_IGNORE = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
MPI_F08_status *MPI_F08_STATUSES_IGNORE = &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;

/* Profilers that wrap Fortran's calls read these, after a call that has MPICH set them. */
void *MPIR_F_MPI_BOTTOM = &mpipriv1_.bottom, *MPIR_F_MPI_IN_PLACE = &mpipriv1_.in_place;
void *MPIR_F_MPI_UNWEIGHTED = &mpifcmb5_, *MPIR_F_MPI_WEIGHTS_EMPTY = &mpifcmb9_;
void *MPIR_F_MPI_BUFFER_AUTOMATIC = &mpifcmba_, *MPI_F_ERRCODES_IGNORE = &mpipriv2_.errcodes_ignore;
void *MPI_F_ARGV_NULL = &mpiprivc_.argv_null, *MPI_F_ARGVS_NULL = &mpiprivc_.argvs_null;
int MPIR_F_NeedInit;
void mpirinitf_(void) {}
