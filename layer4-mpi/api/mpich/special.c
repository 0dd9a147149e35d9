/* The functions that the description does not say enough about. plain_MPI_X is the generated MPI_X. */
#include <stdio.h>
#include <string.h>

#include "translate.h"

/* This tells a program that it is not on the standard ABI. */
int PMPI_Abi_get_version(int *abi_major, int *abi_minor) {
    int code = plain_MPI_Abi_get_version(abi_major, abi_minor);
    if (code == MPI_SUCCESS)
        *abi_major = *abi_minor = -1;
    return code;
}

/* Some predefined attributes hold constants. The program gets a pointer, which it may keep. */
static void translate_attribute(int keyval, void **value) {
    static int io, host, last_code, flavors[5], models[3];
    int key = ours_keyval(keyval), *place, number;
    if (key != STD_IO && key != STD_HOST && key != STD_LASTUSEDCODE && key != STD_WIN_CREATE_FLAVOR &&
        key != STD_WIN_MODEL)
        return;
    number = *(int *)*value;
    switch (key) {
    case STD_LASTUSEDCODE:
        number = theirs_error(number), place = &last_code;
        break;
    case STD_WIN_CREATE_FLAVOR:
        number = theirs_window_flavor(number), place = &flavors[number];
        break;
    case STD_WIN_MODEL:
        number = theirs_window_model(number), place = &models[number];
        break;
    default:
        number = theirs_rank(number), place = key == STD_IO ? &io : &host;
    }
    __atomic_store_n(place, number, __ATOMIC_RELAXED);
    *value = place;
}

#define GET_ATTRIBUTE(name, Handle) \
    int P##name(Handle object, int keyval, void *value, int *flag) { \
        int code = plain_##name(object, keyval, value, flag); \
        if (code == MPI_SUCCESS && *flag) \
            translate_attribute(keyval, value); \
        return code; \
    }
GET_ATTRIBUTE(MPI_Comm_get_attr, MPI_Comm)
GET_ATTRIBUTE(MPI_Attr_get, MPI_Comm)
GET_ATTRIBUTE(MPI_Win_get_attr, MPI_Win)

/* We never raise the classes of MPICH's extensions, but programs list them. */
static int is_extension(int code) {
    return code > MPICH_ERR_FIRST_MPIX && code <= (MPICH_ERR_LAST_MPIX);
}

int PMPI_Error_class(int errorcode, int *errorclass) {
    int code = plain_MPI_Error_class(is_extension(errorcode) ? MPI_SUCCESS : errorcode, errorclass);
    if (code == MPI_SUCCESS && is_extension(errorcode))
        *errorclass = errorcode;
    return code;
}

int PMPI_Error_string(int errorcode, char *string, int *resultlen) {
    int code = plain_MPI_Error_string(is_extension(errorcode) ? MPI_SUCCESS : errorcode, string, resultlen);
    if (code == MPI_SUCCESS && is_extension(errorcode))
        shorten("an error in an extension of MPICH's", string, MPI_MAX_ERROR_STRING, resultlen);
    return code;
}

/* An array type's integers hold constants. Its sizes are among them, unless they are large counts. */
static int translate_integers(int code, MPI_Datatype datatype, int *integers) {
    MPI_Count length, addresses, large_counts, datatypes;
    int combiner;
    if (code != MPI_SUCCESS)
        return code;
    PMPI_Type_get_envelope_c(datatype, &length, &addresses, &large_counts, &datatypes, &combiner);
    if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY)
        integers[length - 1] = theirs_order(integers[length - 1]);
    if (combiner == MPI_COMBINER_DARRAY) {
        int ndims = integers[2], *distribs = integers + 3 + (large_counts ? 0 : ndims);
        for (int i = 0; i < ndims; i++)
            distribs[i] = theirs_distribution(distribs[i]);
    }
    return code;
}

int PMPI_Type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses, int max_datatypes,
                           int *integers, MPI_Aint *addresses, MPI_Datatype *datatypes) {
    int code = plain_MPI_Type_get_contents(datatype, max_integers, max_addresses, max_datatypes, integers,
                                           addresses, datatypes);
    return translate_integers(code, datatype, integers);
}

int PMPI_Type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                             MPI_Count max_large_counts, MPI_Count max_datatypes, int *integers,
                             MPI_Aint *addresses, MPI_Count *large_counts, MPI_Datatype *datatypes) {
    int code = plain_MPI_Type_get_contents_c(datatype, max_integers, max_addresses, max_large_counts,
                                             max_datatypes, integers, addresses, large_counts, datatypes);
    return translate_integers(code, datatype, integers);
}

/* MPI_LB and MPI_UB, which MPI 3.0 removed, become a struct without them that is then resized. */
int PMPI_Type_create_struct(int count, const int *lengths, const MPI_Aint *places, const MPI_Datatype *types,
                            MPI_Datatype *newtype) {
    MPI_Aint lower = LONG_MAX, upper = LONG_MIN, lb, extent;
    int is_whole = is_address(lengths) && is_address(places) && is_address(types);
    for (int i = 0; is_whole && i < count; i++) {
        lower = types[i] == MPI_LB && places[i] < lower ? places[i] : lower;
        upper = types[i] == MPI_UB && places[i] > upper ? places[i] : upper;
    }
    if (lower == LONG_MAX && upper == LONG_MIN)
        return plain_MPI_Type_create_struct(count, lengths, places, types, newtype);

    int *kept_lengths = allocate(count, sizeof(int));
    MPI_Datatype *kept_types = allocate(count, sizeof(MPI_Datatype)), data;
    for (int i = 0; i < count; i++) {
        int is_marker = types[i] == MPI_LB || types[i] == MPI_UB;
        kept_lengths[i] = is_marker ? 0 : lengths[i];
        kept_types[i] = is_marker ? MPI_BYTE : types[i];
    }
    int code = plain_MPI_Type_create_struct(count, kept_lengths, places, kept_types, &data);
    free(kept_lengths);
    free(kept_types);
    if (code != MPI_SUCCESS)
        return code;
    PMPI_Type_get_extent(data, &lb, &extent);
    upper = upper == LONG_MIN ? lb + extent : upper;
    lower = lower == LONG_MAX ? (lb < upper ? lb : upper) : lower;
    code = PMPI_Type_create_resized(data, lower, upper - lower, newtype);
    PMPI_Type_free(&data);
    return code;
}

/* Only performance variables are bound to objects here, and only to communicators. */
int PMPI_T_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void *obj_handle,
                             MPI_T_pvar_handle *handle, int *count) {
    int bind = MPI_T_BIND_NO_OBJECT;
    STD_Comm comm;
    PMPI_T_pvar_get_info(pvar_index, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, &bind, NULL, NULL, NULL);
    if (bind == MPI_T_BIND_MPI_COMM && is_address(obj_handle)) {
        comm = ours_MPI_Comm(*(MPI_Comm *)obj_handle);
        obj_handle = &comm;
    }
    return plain_MPI_T_pvar_handle_alloc(session, pvar_index, obj_handle, handle, count);
}

/* The library has written MPI_ERR_SPAWN for each process, at the root only. */
static int translate_errcodes(int code, MPI_Comm comm, int root, const int *maxprocs, int count, int *errcodes) {
    int error_class = MPI_SUCCESS, is_here = 0;
    if (code != MPI_SUCCESS && is_address(errcodes))
        PMPI_Error_class(code, &error_class);
    if (error_class == MPI_ERR_SPAWN)
        is_root(ours_MPI_Comm(comm), root, &is_here);
    for (long i = is_here ? sum(maxprocs, count) : 0; i > 0; i--)
        errcodes[i - 1] = MPI_ERR_SPAWN;
    return code;
}

int PMPI_Comm_spawn(const char *command, char **argv, int maxprocs, MPI_Info info, int root, MPI_Comm comm,
                    MPI_Comm *intercomm, int *errcodes) {
    int code = plain_MPI_Comm_spawn(command, argv, maxprocs, info, root, comm, intercomm, errcodes);
    return translate_errcodes(code, comm, root, &maxprocs, 1, errcodes);
}

int PMPI_Comm_spawn_multiple(int count, char **commands, char ***argvs, const int *maxprocs,
                             const MPI_Info *infos, int root, MPI_Comm comm, MPI_Comm *intercomm,
                             int *errcodes) {
    int code = plain_MPI_Comm_spawn_multiple(count, commands, argvs, maxprocs, infos, root, comm, intercomm,
                                             errcodes);
    return translate_errcodes(code, comm, root, maxprocs, count, errcodes);
}

PROFILED(MPI_Abi_get_version);
PROFILED(MPI_Comm_get_attr);
PROFILED(MPI_Attr_get);
PROFILED(MPI_Win_get_attr);
PROFILED(MPI_Error_class);
PROFILED(MPI_Error_string);
PROFILED(MPI_Type_get_contents);
PROFILED(MPI_Type_get_contents_c);
PROFILED(MPI_Type_create_struct);
PROFILED(MPI_T_pvar_handle_alloc);
PROFILED(MPI_Comm_spawn);
PROFILED(MPI_Comm_spawn_multiple);
