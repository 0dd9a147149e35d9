// File steps. The ranks' views interleave, and have holes that must keep what they held.

static void make_visible(MPI_File file, const struct comm *comm) {
    MPI_File_sync(file);
    MPI_Barrier(comm->handle);
    MPI_File_sync(file);
}

// Reads or writes at the start of the view, in a way that all ranks have drawn.
#define TRANSFER(verb, file, buffer)                                                               \
    do {                                                                                           \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        int way = below(&all, 6);                                                                  \
        be_late();                                                                                 \
        switch (way) {                                                                             \
        case 0: MPI_File_##verb(file, DATA(buffer), MPI_STATUS_IGNORE); break;                     \
        case 1: MPI_File_##verb##_all(file, DATA(buffer), MPI_STATUS_IGNORE); break;               \
        case 2: MPI_File_##verb##_at_all(file, 0, DATA(buffer), MPI_STATUS_IGNORE); break;         \
        case 3: MPI_File_i##verb##_at(file, 0, DATA(buffer), &request); break;                     \
        case 4: MPI_File_i##verb##_all(file, DATA(buffer), &request); break;                       \
        case 5: MPI_File_##verb##_all_begin(file, DATA(buffer));                                   \
        }                                                                                          \
        free_type(&(buffer)->layout);                                                              \
        if (way == 5)                                                                              \
            MPI_File_##verb##_all_end(file, (buffer)->words, MPI_STATUS_IGNORE);                   \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
        retire(buffer);                                                                            \
    } while (0)

static void set_view(MPI_File file, int first_word, MPI_Datatype type) {
    MPI_File_set_view(file, (MPI_Offset)first_word * WORD, MPI_UNSIGNED, type, "native", MPI_INFO_NULL);
}

static void file_access(struct comm *comm) {
    int size = comm->size, me = comm->rank, next = (me + 1) % size, words[MOST_RANKS];
    struct layout view = draw_layout(&all, MOST_WORDS, 1);
    int slot = view.extent, most = draw_length(&all, 12);
    resize(&view, size * slot);
    MPI_Type_commit(&view.type);
    int total = (most / view.words + 1) * view.extent;
    uint64_t key = draw(&all);
    for (int rank = 0; rank < size; rank++)
        words[rank] = below(&all, most + 1);

    char name[80];
    MPI_File file;
    snprintf(name, sizeof name, "random-%lu-%d-%d-%d", seed, thread, step, comm->world_ranks[0]);
    MPI_File_open(comm->handle, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    // The ranks write the background one after another, by the shared pointer.
    int first = total * me / size, mine = total * (me + 1) / size - first;
    struct buffer *background = draw_buffer(mine);
    for (int i = 0; i < mine; i++)
        write_word(background, i, hash(key - 1, first + i));
    MPI_File_write_ordered(file, DATA(background), MPI_STATUS_IGNORE);
    retire(background);
    make_visible(file, comm);

    struct buffer *out = draw_buffer(words[me]), *in = draw_buffer(words[next]);
    write_data(out, 0, words[me], key + me);
    set_view(file, me * slot, view.type);
    TRANSFER(write, file, out);
    make_visible(file, comm);
    expect_data(in, 0, words[next], key + next);
    set_view(file, next * slot, view.type);
    free_type(&view);
    TRANSFER(read, file, in);

    struct buffer *whole = new_buffer(ONE_WORD, total);
    expect_data(whole, 0, total, key - 1);
    for (int rank = 0; rank < size; rank++)
        for (int i = 0; i < words[rank]; i++)
            expect_word(whole, rank * slot + offset_of(&view, i), hash(key + rank, i));
    set_view(file, 0, MPI_UNSIGNED);
    TRANSFER(read, file, whole);
    MPI_File_close(&file);
}
