// Ranks are split by host, by process set, and by the processor that they are bound to.
// ranks: 4
#define _GNU_SOURCE
#include "world.h"
#include <sched.h>

static MPI_Comm split(int type, const char *key, const char *value) {
    MPI_Comm part;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info, &part);
    MPI_Info_free(&info);
    return part;
}

// Confines this rank to one of the processors that it may use, and returns that one.
static int bind_to(int nth) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    int cpu = -1;
    for (int skip = nth % CPU_COUNT(&cpus); skip >= 0; skip -= CPU_ISSET(cpu, &cpus))
        cpu++;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    CHECK_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
    return cpu;
}

int main(void) {
    const char *resource = "mpi_hw_resource_type";
    MPI_Comm part, by_cpu;
    MPI_Info info;
    MPI_Init(NULL, NULL);
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm_split_type(MPI_COMM_WORLD, rank ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, -rank,
                        MPI_INFO_NULL, &part);
    CHECK(rank ? rank_in(part) == 3 - rank : part == MPI_COMM_NULL);
    CHECK_EQ(size_of(split(MPI_COMM_TYPE_HW_GUIDED, resource, "mpi_shared_memory")), 4);
    CHECK_EQ(split(MPI_COMM_TYPE_HW_GUIDED, resource, "teapot"), MPI_COMM_NULL);
    CHECK_EQ(size_of(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://WORLD")), 4);
    CHECK_EQ(size_of(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://SELF")), 1);

    MPI_Comm_split(MPI_COMM_WORLD, bind_to(rank % 2), 0, &by_cpu);
    MPI_Get_hw_resource_info(&info);
    CHECK(has_hint(info, "linux://PU", "true"));
    CHECK_EQ(compare(split(MPI_COMM_TYPE_HW_GUIDED, resource, "hwloc://PU"), by_cpu), MPI_CONGRUENT);
    part = split(MPI_COMM_TYPE_HW_UNGUIDED, "no", "hint");
    CHECK(size_of(by_cpu) == 4 ? part == MPI_COMM_NULL : compare(part, by_cpu) == MPI_CONGRUENT);

    return_errors();
    CHECK_CLASS(MPI_Comm_split_type(MPI_COMM_WORLD, 5, 0, MPI_INFO_NULL, &part), MPI_ERR_ARG);
    MPI_Finalize();
}
