// Runs a program with one system call failing, as a container's policy or a full host would have it.
// usage: forbid CALL PROGRAM..., where `growth` is an fallocate of more than 64 KiB.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *name;
    unsigned number, least_fourth_argument, error;
} CALLS[] = {
    {"process_vm_readv", SYS_process_vm_readv, 0, EPERM},
    {"process_vm_writev", SYS_process_vm_writev, 0, EPERM},
    {"membarrier", SYS_membarrier, 0, EPERM},
    {"memfd_create", SYS_memfd_create, 0, ENOSYS},
    {"fallocate", SYS_fallocate, 0, ENOSPC},
    {"growth", SYS_fallocate, 65537, ENOSPC},
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 2 && i < sizeof CALLS / sizeof *CALLS; i++) {
        if (strcmp(argv[1], CALLS[i].name) != 0)
            continue;
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALLS[i].number, 0, 3),
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
            BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, CALLS[i].least_fourth_argument, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | CALLS[i].error),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
        if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
            !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
            execv(argv[2], &argv[2]);
        perror("forbid");
    }
    return 2;
}
