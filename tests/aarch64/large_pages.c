// Loaded into every emulated program, this makes pages look 64 KiB long, as they are on many AArch64
// servers. Calls that take a page's address refuse any other, and work on whole pages.
//
// qemu's own option, -p, crashes the dynamic loader in version 7 and does nothing from version 9.
// What the C library and the kernel do for themselves, such as stacks and malloc, keeps small pages.
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 64 << 10 };

// The C library's sysconf, by its other name.
long __sysconf(int name);

// qemu sets it for each emulated program. One of the host's, such as the compiler, must not inherit it.
__attribute__((constructor)) static void hide(void) { unsetenv("LD_PRELOAD"); }

int getpagesize(void) { return PAGE; }

long sysconf(int name) {
    if (name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES)
        return __sysconf(name) / (PAGE / __sysconf(_SC_PAGESIZE));
    return name == _SC_PAGESIZE ? PAGE : __sysconf(name);
}

static uintptr_t round_up(uintptr_t bytes) { return (bytes + PAGE - 1) / PAGE * PAGE; }

static int on_pages(long call, void *start, size_t len, int argument) {
    if ((uintptr_t)start % PAGE) return errno = EINVAL, -1;
    return (int)syscall(call, start, round_up(len), argument);
}

int munmap(void *start, size_t len) { return on_pages(SYS_munmap, start, len, 0); }
int mprotect(void *start, size_t len, int access) { return on_pages(SYS_mprotect, start, len, access); }
int madvise(void *start, size_t len, int advice) { return on_pages(SYS_madvise, start, len, advice); }
int msync(void *start, size_t len, int flags) { return on_pages(SYS_msync, start, len, flags); }

// Finds room for whole pages, and holds it.
static char *reserve(size_t len) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *room = (char *)syscall(SYS_mmap, NULL, len + PAGE, PROT_NONE, flags, -1, 0L);
    if (room == MAP_FAILED) return room;
    char *start = (char *)round_up((uintptr_t)room);
    if (start > room) syscall(SYS_munmap, room, start - room);
    syscall(SYS_munmap, start + len, room + PAGE - start);
    return start;
}

void *mmap(void *start, size_t len, int access, int flags, int file, off_t offset) {
    int is_fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    len = round_up(len);
    if (len == 0 || offset % PAGE || (is_fixed && (uintptr_t)start % PAGE)) return errno = EINVAL, MAP_FAILED;
    if (is_fixed) return (void *)syscall(SYS_mmap, start, len, access, flags, file, offset);
    if ((start = reserve(len)) == MAP_FAILED) return start;
    void *mapped = (void *)syscall(SYS_mmap, start, len, access, flags | MAP_FIXED, file, offset);
    if (mapped == MAP_FAILED) munmap(start, len);
    return mapped;
}

void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
