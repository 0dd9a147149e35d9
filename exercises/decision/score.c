// Reads the lines that collective.c prints, and holds the time of `yours` against the least of the
// others, size by size.
#include <stdio.h>
#include <string.h>

enum { MOST = 64 };
static struct run {
    char label[32];
    long bytes;
    double time;
} runs[MOST];

int main(void) {
    int count = 0;
    char line[256];
    while (count < MOST && fgets(line, sizeof line, stdin)) {
        struct run *run = &runs[count];
        count += sscanf(line, "%31s %ld bytes in %lf us", run->label, &run->bytes, &run->time) == 3;
    }
    for (struct run *yours = runs; yours < runs + count; yours++) {
        if (strcmp(yours->label, "yours") != 0) continue;
        struct run *best = NULL;
        printf("%8ld bytes, in us:", yours->bytes);
        for (struct run *other = runs; other < runs + count; other++) {
            if (other->bytes != yours->bytes) continue;
            printf("  %s %.1f", other->label, other->time);
            if (other != yours && (!best || other->time < best->time)) best = other;
        }
        if (!best) return 1;
        printf("\n%23s yours takes %.2f times as long as %s\n", "", yours->time / best->time,
               best->label);
    }
}
