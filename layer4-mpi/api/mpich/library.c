/* Loading the library, at the first call: a rank's shell and its tools get this file too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "translate.h"

static void *library;

static void *find(const char *name) {
    void *function = dlsym(library, name);
    if (!function)
        give_up("%s; install Glass MPI again", dlerror());
    return function;
}

/* By its whole path, because MPICH has a library of the same name. */
static void load(void) {
    char beside[PATH_MAX];
    const char *path = getenv("GLASS_ABI_LIBRARY");
    Dl_info self;
    if (!path && dladdr(&library, &self)) {
        int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
        snprintf(beside, sizeof beside, "%.*s/../../libmpi_abi.so.1", folder, self.dli_fname);
        path = beside;
    }
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        give_up("%s; start the program with `mpiexec --abi mpich`", dlerror());
    /* MPICH pads the extent of no type but a struct, and its programs may ask for blocks of 19. */
    ((void (*)(int, int))find("glass_datatype_rules"))(1, MPI_DISTRIBUTE_DFLT_DARG);
}

void *look_up(const char *name, void **known) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    void *function = find(name);
    __atomic_store_n(known, function, __ATOMIC_RELEASE);
    return function;
}

void *allocate(long count, size_t size) {
    void *memory = malloc(count * size);
    if (!memory)
        give_up("there is no memory to translate an array of %ld elements", count);
    return memory;
}

/* Handlers of `exit` might call MPI again. */
void give_up(const char *format, ...) {
    char why[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "Glass MPI: %s\n", why);
    _exit(1);
}
