// Random datatypes, and buffers that know what every word in them should be, gaps included.

enum { WORD = sizeof(unsigned), MOST_WORDS = 12, MARGIN = 8 };

// An element has `words` words at `offsets`, and the next one starts `extent` words later.
struct layout {
    MPI_Datatype type;
    int words, extent, offsets[MOST_WORDS];
};

static const struct layout ONE_WORD = {MPI_UNSIGNED, 1, 1, {0}};

static void free_type(struct layout *layout) {
    if (layout->type != MPI_UNSIGNED && layout->type != MPI_DATATYPE_NULL)
        MPI_Type_free(&layout->type);
}

static void append(struct layout *outer, const struct layout *inner, int offset) {
    for (int i = 0; i < inner->words; i++)
        outer->offsets[outer->words++] = offset + inner->offsets[i];
    if (outer->extent < offset + inner->extent)
        outer->extent = offset + inner->extent;
}

static void resize(struct layout *layout, int extent) {
    struct layout old = *layout;
    MPI_Type_create_resized(old.type, 0, (MPI_Aint)extent * WORD, &layout->type);
    layout->extent = extent;
    free_type(&old);
}

static int draw_divisor(uint64_t *stream, int number) {
    int divisor = 1 + below(stream, number < MOST_WORDS && number > 0 ? number : MOST_WORDS);
    while (number % divisor)
        divisor--;
    return divisor;
}

// A type's parts are freed as soon as it is made. A file's view needs rising offsets.
static struct layout nested_layout(uint64_t *stream, int words, int must_rise) {
    struct layout it = {0}, inner, second;
    if (words == 1) {
        it = ONE_WORD;
    } else if (one_in(stream, 4)) {
        inner = nested_layout(stream, 1 + below(stream, words - 1), must_rise);
        second = nested_layout(stream, words - inner.words, must_rise);
        int offset = inner.extent + below(stream, 3);
        append(&it, &inner, 0);
        append(&it, &second, offset);
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offset * WORD},
                               (MPI_Datatype[]){inner.type, second.type}, &it.type);
        resize(&it, it.extent);
        free_type(&inner), free_type(&second);
    } else {
        int count = draw_divisor(stream, words), stride = 1 + below(stream, 2), places[MOST_WORDS];
        int kind = below(stream, 4), is_reversed = kind == 0 && !must_rise;
        inner = nested_layout(stream, words / count, must_rise);
        for (int i = 0; i < count; i++) {
            places[i] = (is_reversed ? count - 1 - i : i) * stride;
            append(&it, &inner, places[i] * inner.extent);
        }
        if (kind == 0) {
            MPI_Type_create_indexed_block(count, 1, places, inner.type, &it.type);
        } else if (kind == 1) {
            MPI_Type_create_subarray(2, (int[]){count, stride}, (int[]){count, 1}, (int[]){0, 0},
                                     MPI_ORDER_C, inner.type, &it.type);
            it.extent = count * stride * inner.extent;
        } else if (stride == 1) {
            MPI_Type_contiguous(count, inner.type, &it.type);
        } else {
            MPI_Type_vector(count, 1, stride, inner.type, &it.type);
        }
        free_type(&inner);
    }
    if (one_in(stream, 6))
        resize(&it, it.extent + 1);
    return it;
}

// A committed type, of which some count holds exactly `words` words.
static struct layout draw_layout(uint64_t *stream, int words, int must_rise) {
    if (one_in(stream, 2))
        return ONE_WORD;
    struct layout it = nested_layout(stream, draw_divisor(stream, words), must_rise);
    MPI_Aint lower_bound, extent;
    MPI_Type_commit(&it.type);
    MPI_Type_get_extent(it.type, &lower_bound, &extent);
    EXPECT_EQ(lower_bound, 0);
    EXPECT_EQ(extent, it.extent * WORD);
    return it;
}

// Where the data's word `index` lies.
static int offset_of(const struct layout *layout, int index) {
    return index / layout->words * layout->extent + layout->offsets[index % layout->words];
}

struct buffer {
    struct layout layout;
    int count, span, made_at;
    const char *made_by;
    unsigned *words, *expected;
};

static struct buffer *new_buffer(struct layout layout, int words) {
    struct buffer *it = malloc(sizeof *it);
    int count = words / layout.words, span = count * layout.extent;
    unsigned *room = malloc(2 * (span + 2 * MARGIN) * WORD), gap = draw(&own);
    *it = (struct buffer){layout, count, span, step, doing, room + MARGIN, room + span + 3 * MARGIN};
    for (int i = -MARGIN; i < span + MARGIN; i++)
        it->words[i] = it->expected[i] = gap + i;
    return it;
}

static struct buffer *draw_buffer(int words) {
    return new_buffer(draw_layout(&own, words, 0), words);
}

// The arguments that describe a buffer to MPI.
#define DATA(buffer) (buffer)->words, (buffer)->count, (buffer)->layout.type

static void expect_word(struct buffer *it, int index, unsigned value) {
    it->expected[offset_of(&it->layout, index)] = value;
}

static void write_word(struct buffer *it, int index, unsigned value) {
    expect_word(it, index, value);
    it->words[offset_of(&it->layout, index)] = value;
}

// The data named `key` will arrive in `words` words from `first` on.
static void expect_data(struct buffer *it, int first, int words, uint64_t key) {
    for (int i = 0; i < words; i++)
        expect_word(it, first + i, hash(key, i));
}

static void write_data(struct buffer *it, int first, int words, uint64_t key) {
    for (int i = 0; i < words; i++)
        write_word(it, first + i, hash(key, i));
}

static void verify(const struct buffer *it) {
    for (int i = -MARGIN; it && i < it->span + MARGIN; i++)
        if (it->words[i] != it->expected[i])
            EXPECT(0, "word %d of %d in a buffer of step %d (%s) is %08x, not %08x", i, it->span,
                   it->made_at, it->made_by, it->words[i], it->expected[i]);
}

// Checks a buffer and frees it. It is overwritten first, so that a late read by the library shows.
static void retire(struct buffer *it) {
    if (!it)
        return;
    verify(it);
    free_type(&it->layout);
    for (int i = 0; i < it->span; i++)
        ((volatile unsigned *)it->words)[i] = 0xdeadbeef;
    free(it->words - MARGIN);
    free(it);
}
