// Any datatype at either end moves what packing and unpacking would, and leaves the gaps alone.
// ranks: 1 2
#include "windows.h"

enum { SLOTS = 12000, BLOCKS = 40 };
struct pair {
    short value;
    int index;
};

// `count` elements within SLOTS. All ranks draw the same numbers.
static MPI_Datatype random_type(MPI_Datatype element, int count) {
    MPI_Datatype type;
    int lengths[BLOCKS], starts[BLOCKS], blocks = 0, next = 0;
    switch (rand() % 4) {
    case 0: MPI_Type_contiguous(count, element, &type); break;
    case 1: MPI_Type_vector(count, 1, 2, element, &type); break;
    case 2:
        lengths[0] = count / 2, lengths[1] = count - count / 2;
        starts[0] = SLOTS - count, starts[1] = 1;
        MPI_Type_indexed(2, lengths, starts, element, &type);
        break;
    default:
        for (; count > 0; blocks++) {
            lengths[blocks] = blocks == BLOCKS - 1 ? count : 1 + rand() % (rand() % 9 ? 1 : count);
            starts[blocks] = next + rand() % 3;
            next = starts[blocks] + lengths[blocks], count -= lengths[blocks];
        }
        MPI_Type_indexed(blocks, lengths, starts, element, &type);
    }
    MPI_Type_commit(&type);
    return type;
}

static void convert(const void *from, int from_count, MPI_Datatype from_type, void *to,
                    int to_count, MPI_Datatype to_type) {
    MPI_Sendrecv(from, from_count, from_type, 0, 0, to, to_count, to_type, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
}

static void fill(void *bytes, size_t len) {
    unsigned state = rand();
    for (size_t i = 0; i < len; i++)
        ((unsigned char *)bytes)[i] = (state = state * 1103515245 + 12345) >> 16;
}

static void try_types(struct window *it, MPI_Datatype element, MPI_Op op, int count) {
    static struct pair ours[SLOTS], model[SLOTS], fetched[SLOTS], expected[SLOTS], in[SLOTS],
        inout[SLOTS];
    MPI_Datatype origin = random_type(element, count), target = random_type(element, count);
    MPI_Aint at = it->start[right];
    fill(ours, sizeof ours), fill(model, sizeof model), fill(fetched, sizeof fetched);
    memcpy(it->base, model, sizeof model), memcpy(expected, fetched, sizeof fetched);

    MPI_Win_fence(0, it->win);
    MPI_Get_accumulate(ours, 1, origin, fetched, 1, origin, right, at, 1, target, op, it->win);
    MPI_Win_fence(0, it->win);
    convert(model, 1, target, expected, 1, origin);
    convert(ours, 1, origin, in, count, element), convert(model, 1, target, inout, count, element);
    MPI_Reduce_local(in, inout, count, element, op);
    convert(inout, count, element, model, 1, target);
    CHECK(memcmp(fetched, expected, sizeof fetched) == 0);
    CHECK(memcmp(it->base, model, sizeof model) == 0);

    MPI_Get(fetched, 1, origin, right, at, 1, target, it->win);
    MPI_Win_fence(0, it->win);
    convert(model, 1, target, expected, 1, origin);
    CHECK(memcmp(fetched, expected, sizeof fetched) == 0);

    convert(ours, 1, origin, model, 1, target);
    MPI_Put(ours, 1, origin, right, at, 1, target, it->win);
    MPI_Type_free(&origin), MPI_Type_free(&target);
    MPI_Win_fence(0, it->win);
    CHECK(memcmp(it->base, model, sizeof model) == 0);
}

int main(void) {
    MPI_Init(NULL, NULL);
    find_neighbours();
    srand(1);
    for (int flavor = 0; flavor < FLAVORS; flavor++) {
        struct window it = open_window(flavor, SLOTS * sizeof(struct pair));
        for (int round = 0; round < 12; round++) {
            int count = round % 4 ? 1 + rand() % 60 : 5800;
            try_types(&it, MPI_INT64_T, MPI_BXOR, count);
            try_types(&it, MPI_SHORT_INT, MPI_MAXLOC, count);
        }
        close_window(&it);
    }
    MPI_Finalize();
}
