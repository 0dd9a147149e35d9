// Making a communicator from another, and working out who should be in it.

// The group of `comm`, cut down to the first `size` of `ranks`.
static MPI_Group subgroup(MPI_Comm comm, int size, const int *ranks) {
    MPI_Group whole, part;
    MPI_Comm_group(comm, &whole);
    MPI_Group_incl(whole, size, ranks, &part);
    MPI_Group_free(&whole);
    return part;
}

// Joins the two sides of `old`, passes a message each way, and merges them again.
static MPI_Comm split_and_merge(const struct comm *old, int low_size) {
    MPI_Comm side, inter, merged;
    int is_high = old->rank >= low_size, words = draw_length(&all, 14);
    uint64_t key = draw(&all);
    MPI_Comm_split(old->handle, is_high, 0, &side);
    MPI_Intercomm_create(side, 0, old->handle, is_high ? 0 : low_size, tag_of(0), &inter);
    MPI_Comm_free(&side);
    for (int from_high = 0; from_high < 2; from_high++) {
        int is_root = old->rank == (from_high ? low_size : 0);
        int root = is_root ? MPI_ROOT : is_high == from_high ? MPI_PROC_NULL : 0;
        struct buffer *data = draw_buffer(words);
        MPI_Request request;
        if (root != MPI_PROC_NULL)
            (is_root ? write_data : expect_data)(data, 0, words, key + from_high);
        MPI_Ibcast(DATA(data), root, inter, &request);
        defer(request, (struct operation){.buffers = {data}});
    }
    MPI_Intercomm_merge(inter, is_high, &merged);
    MPI_Comm_free(&inter);
    return merged;
}

static void check_members(const struct comm *comm) {
    int rank, size, in_order[MOST_RANKS], world_ranks[MOST_RANKS];
    MPI_Comm_rank(comm->handle, &rank);
    MPI_Comm_size(comm->handle, &size);
    EXPECT_EQ(rank, comm->rank);
    EXPECT_EQ(size, comm->size);
    MPI_Group group, world;
    MPI_Comm_group(comm->handle, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < size; i++)
        in_order[i] = i;
    MPI_Group_translate_ranks(group, size, in_order, world, world_ranks);
    MPI_Group_free(&group), MPI_Group_free(&world);
    for (int i = 0; i < size; i++)
        EXPECT_EQ(world_ranks[i], comm->world_ranks[i]);
}

// Its handle is MPI_COMM_NULL on the ranks that are left out.
static struct comm derive(const struct comm *old) {
    enum { SPLIT, CREATE, CREATE_GROUP, DUP, IDUP, CART, MERGE, WAYS } way = below(&all, WAYS);
    int order[MOST_RANKS], position = 0, size = old->size, cut = 1 + below(&all, size);
    for (int i = 0; i < size; i++) {
        int other = way <= CREATE_GROUP ? below(&all, i + 1) : i;
        order[i] = i;
        order[i] = order[other], order[other] = i;
    }
    while (order[position] != old->rank)
        position++;
    // The members are order[first], order[first + 1], and so on up to order[end].
    int first = way == SPLIT && position >= cut ? cut : 0;
    int end = way > CREATE_GROUP || first > 0 ? size : cut;

    struct comm it = {MPI_COMM_NULL, position - first, end - first, {0}};
    if (way == SPLIT) {
        MPI_Comm_split(old->handle, first, position, &it.handle);
    } else if (way <= CREATE_GROUP) {
        MPI_Group group = subgroup(old->handle, cut, order);
        if (way == CREATE)
            MPI_Comm_create(old->handle, group, &it.handle);
        else if (position < cut)
            MPI_Comm_create_group(old->handle, group, tag_of(0), &it.handle);
        MPI_Group_free(&group);
    } else if (way == IDUP) {
        MPI_Request request;
        MPI_Comm_idup(old->handle, &it.handle, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (way == CART) {
        MPI_Cart_create(old->handle, 1, &size, (int[]){1}, 0, &it.handle);
    } else if (way == MERGE && cut < size) {
        it.handle = split_and_merge(old, cut);
    } else {
        MPI_Comm_dup(old->handle, &it.handle);
    }
    EXPECT_EQ(it.handle == MPI_COMM_NULL, position >= end);
    for (int i = first; i < end; i++)
        it.world_ranks[i - first] = old->world_ranks[order[i]];
    if (it.handle != MPI_COMM_NULL)
        check_members(&it);
    return it;
}
