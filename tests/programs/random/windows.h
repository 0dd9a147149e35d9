// One-sided steps. A rank's window has a region for each origin, one that all add to, and a counter.

enum synchronization { FENCE, POST_AND_START, LOCK, LOCK_ALL };

struct window {
    const struct comm *comm;
    MPI_Win handle;
    int region, words;
    MPI_Aint bases[MOST_RANKS];
    unsigned *models[MOST_RANKS]; // what each rank's window should hold
    struct buffer *in_use[4 * MOST_RANKS];
    int used;
};

static struct buffer *until_epoch_ends(struct window *win, int words) {
    return win->in_use[win->used++] = draw_buffer(words);
}

// Every rank follows every access in its models, and only the origin makes it.
static void access_region(struct window *win, int origin, int target, int is_passive) {
    enum { PUT, GET, ADD, SWAP, ADD_TO_COMMON, KINDS } kind = below(&all, KINDS);
    int words = below(&all, win->region + 1);
    struct layout layout = draw_layout(&all, words, 0);
    int count = words / layout.words, fitting = win->region / layout.extent;
    count = count < fitting ? count : fitting;
    words = count * layout.words;
    int start = (kind == ADD_TO_COMMON ? win->comm->size : origin) * win->region;
    uint64_t key = draw(&all);
    int is_mine = origin == win->comm->rank;
    struct buffer *out = is_mine ? until_epoch_ends(win, words) : NULL;
    struct buffer *in = is_mine ? until_epoch_ends(win, words) : NULL;
    for (int i = 0; i < words; i++) {
        unsigned *word = &win->models[target][start + offset_of(&layout, i)], value = hash(key, i);
        if (is_mine)
            write_word(out, i, value);
        if (is_mine && (kind == GET || kind == SWAP))
            expect_word(in, i, *word);
        *word = kind == GET ? *word : kind == PUT || kind == SWAP ? value : *word + value;
    }
    if (is_mine) {
        MPI_Request request = MPI_REQUEST_NULL;
        int has_request = is_passive && one_in(&own, 2);
#define ACCESS(Name, Rname, ...)                                                                   \
    (has_request ? MPI_##Rname(__VA_ARGS__, win->handle, &request) : MPI_##Name(__VA_ARGS__, win->handle))
#define TARGET target, MPI_Aint_add(win->bases[target], start * WORD), count, layout.type
        if (kind == PUT)
            ACCESS(Put, Rput, DATA(out), TARGET);
        else if (kind == GET)
            ACCESS(Get, Rget, DATA(in), TARGET);
        else if (kind == SWAP)
            ACCESS(Get_accumulate, Rget_accumulate, DATA(out), DATA(in), TARGET, MPI_REPLACE);
        else
            ACCESS(Accumulate, Raccumulate, DATA(out), TARGET, MPI_SUM);
        free_type(&out->layout), free_type(&in->layout), free_type(&layout);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (has_request) { // Its own buffers are done with, although the epoch goes on.
            retire(in), retire(out);
            win->used -= 2;
        }
    }
    free_type(&layout);
}

static void epoch(struct window *win) {
    const struct comm *comm = win->comm;
    enum synchronization how = below(&all, 4);
    int keeper = below(&all, comm->size), counter = win->words - 1;
    unsigned one = 1, ticket, tickets[MOST_RANKS];
    be_late();
    if (how == FENCE) {
        MPI_Win_fence(0, win->handle);
    } else if (how == POST_AND_START) {
        MPI_Group group;
        MPI_Win_get_group(win->handle, &group);
        MPI_Win_post(group, 0, win->handle);
        MPI_Win_start(group, 0, win->handle);
        MPI_Group_free(&group);
    } else if (how == LOCK_ALL) {
        MPI_Win_lock_all(0, win->handle);
    }
    for (int target = 0; target < comm->size; target++) {
        if (how == LOCK)
            MPI_Win_lock(one_in(&own, 2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, win->handle);
        for (int origin = 0; origin < comm->size; origin++)
            access_region(win, origin, target, how >= LOCK);
        if (target == keeper)
            MPI_Fetch_and_op(&one, &ticket, MPI_UNSIGNED, target,
                             MPI_Aint_add(win->bases[target], counter * WORD), MPI_SUM, win->handle);
        if (how >= LOCK && one_in(&own, 3))
            (one_in(&own, 2) ? MPI_Win_flush : MPI_Win_flush_local)(target, win->handle);
        if (how == LOCK)
            MPI_Win_unlock(target, win->handle);
    }
    if (how == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win->handle);
    } else if (how == POST_AND_START) {
        MPI_Win_complete(win->handle);
        MPI_Win_wait(win->handle);
    } else if (how == LOCK_ALL) {
        MPI_Win_unlock_all(win->handle);
    }
    while (win->used > 0)
        retire(win->in_use[--win->used]);
    // Each rank must have drawn a different ticket. This also waits for everyone's epoch to end.
    MPI_Allgather(&ticket, 1, MPI_UNSIGNED, tickets, 1, MPI_UNSIGNED, comm->handle);
    for (int i = 0; i < comm->size; i++) {
        int holders = 0;
        for (int rank = 0; rank < comm->size; rank++)
            holders += tickets[rank] == win->models[keeper][counter];
        EXPECT_EQ(holders, 1);
        win->models[keeper][counter]++;
    }
}

static void one_sided(struct comm *comm) {
    enum { CREATED, DYNAMIC, ALLOCATED, SHARED } flavor = below(&all, 4);
    struct window win = {.comm = comm, .region = 1 + draw_length(&all, 14)};
    win.words = (comm->size + 1) * win.region + 1;
    for (int rank = 0; rank < comm->size; rank++) {
        win.models[rank] = malloc(win.words * WORD);
        for (int i = 0; i < win.words; i++)
            win.models[rank][i] = hash(rank, i);
    }
    MPI_Aint bytes = win.words * WORD, base = 0;
    unsigned *memory = flavor >= ALLOCATED ? NULL : calloc(1, bytes), *model = win.models[comm->rank];
    MPI_Comm brief;
    int size;
    MPI_Comm_split_type(comm->handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &brief);
    MPI_Comm_size(brief, &size);
    if (size < comm->size) { // The ranks cannot all share memory.
        MPI_Comm_free(&brief);
        MPI_Comm_dup(comm->handle, &brief);
        flavor = flavor == SHARED ? ALLOCATED : flavor;
    }
    if (flavor == CREATED) {
        MPI_Win_create(memory, bytes, 1, MPI_INFO_NULL, brief, &win.handle);
    } else if (flavor == ALLOCATED) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, brief, &memory, &win.handle);
    } else if (flavor == SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, brief, &memory, &win.handle);
    } else {
        MPI_Win_create_dynamic(MPI_INFO_NULL, brief, &win.handle);
        MPI_Win_attach(win.handle, memory, bytes);
        MPI_Get_address(memory, &base);
    }
    MPI_Comm_free(&brief);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, comm->rank, 0, win.handle);
    memcpy(memory, model, bytes);
    MPI_Win_unlock(comm->rank, win.handle);
    MPI_Allgather(&base, 1, MPI_AINT, win.bases, 1, MPI_AINT, comm->handle);

    for (int epochs = 1 + below(&all, 3); epochs > 0; epochs--) {
        epoch(&win);
        MPI_Win_lock(MPI_LOCK_SHARED, comm->rank, 0, win.handle);
        for (int i = 0; i < win.words; i++)
            if (memory[i] != model[i])
                EXPECT(0, "word %d of the window is %08x, not %08x", i, memory[i], model[i]);
        MPI_Win_unlock(comm->rank, win.handle);
        MPI_Barrier(comm->handle);
    }
    MPI_Win_free(&win.handle);
    if (flavor < ALLOCATED)
        free(memory);
    for (int rank = 0; rank < comm->size; rank++)
        free(win.models[rank]);
}
