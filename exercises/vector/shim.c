// Puts your convertor under a program's MPI_Send and MPI_Recv, through the profiling interface.
// A loaded component would come too late: the library packs a message before a component sees it.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

// As in component.rs.
struct region {
    char *lowest;
    size_t span, origin, count, block;
    MPI_Aint stride;
};
void your_pack(const struct region *region, size_t offset, char *into, size_t len);
void your_unpack(const struct region *region, size_t offset, const char *from, size_t len);

// An odd size, so that pieces end inside blocks, as a transport's fragments do.
enum { PIECE = 4099 };
static size_t packed, unpacked;

// Which constructor made the type. Those that take large counts are left to the library.
static int combiner_of(MPI_Datatype type) {
    MPI_Count integers, addresses, large_counts, types;
    int combiner;
    PMPI_Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
    return large_counts ? MPI_UNDEFINED : combiner;
}

// Describes the memory and returns its packed length, if it is vectors of a basic type. Else 0.
static size_t describe(const void *buffer, int count, MPI_Datatype type, struct region *region) {
    int shape[3], size, basic_size;
    MPI_Aint lower, extent, basic_extent;
    MPI_Datatype basic;
    if (count <= 0 || combiner_of(type) != MPI_COMBINER_VECTOR) return 0;
    PMPI_Type_get_contents(type, 3, 0, 1, shape, NULL, &basic);
    if (combiner_of(basic) != MPI_COMBINER_NAMED) return PMPI_Type_free(&basic), 0;
    PMPI_Type_size(basic, &basic_size);
    PMPI_Type_get_extent(basic, &lower, &basic_extent);
    PMPI_Type_size(type, &size);
    PMPI_Type_get_extent(type, &lower, &extent);
    *region = (struct region){(char *)buffer + lower, count * extent, -lower,
                              shape[0], (size_t)shape[1] * basic_size, shape[2] * basic_extent};
    return basic_size == basic_extent ? (size_t)count * size : 0;
}

static size_t piece_at(size_t at, size_t len) { return len - at < PIECE ? len - at : PIECE; }

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    struct region region;
    size_t len = describe(buffer, count, type, &region);
    char *stream = len ? malloc(len) : NULL;
    if (!stream) return PMPI_Send(buffer, count, type, to, tag, comm);
    for (size_t at = 0; at < len; at += PIECE)
        your_pack(&region, at, stream + at, piece_at(at, len));
    packed += len;
    int error = PMPI_Send_c(stream, len, MPI_PACKED, to, tag, comm);
    free(stream);
    return error;
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status) {
    struct region region;
    size_t room = describe(buffer, count, type, &region);
    char *stream = room ? malloc(room) : NULL;
    if (!stream) return PMPI_Recv(buffer, count, type, from, tag, comm, status);
    MPI_Status own;
    MPI_Count len = 0;
    if (status == MPI_STATUS_IGNORE) status = &own;
    int error = PMPI_Recv_c(stream, room, MPI_PACKED, from, tag, comm, status);
    if (error == MPI_SUCCESS) PMPI_Get_count_c(status, MPI_PACKED, &len);
    for (MPI_Count at = 0; at < len; at += PIECE)
        your_unpack(&region, at, stream + at, piece_at(at, len));
    unpacked += len;
    free(stream);
    return error;
}

int MPI_Finalize(void) {
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) printf("your convertor packed %zu bytes and unpacked %zu\n", packed, unpacked);
    return PMPI_Finalize();
}
