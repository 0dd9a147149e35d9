# shellcheck shell=bash
# What the suites' shell runners share.

# Prints a folder for one suite's build with one MPI. A new mpi.h gives a new folder.
build_folder() { # SUITE PREFIX
    echo "${MPI_SUITES:-$HOME/.cache/mpi-suites}/$1-$(cat <(echo "$2") "$2/include/mpi.h" | sha256sum | cut -c1-12)"
}

# Runs mpiexec with $MPI_FLAGS, on a network that has only loopback, bounded in time and memory.
launch() ( # PREFIX RANKS PROGRAM [ARGUMENT...]
    read -ra flags <<<"${MPI_FLAGS:-}"
    ulimit -v 8000000
    exec unshare -rn sh -c 'ip link set lo up; exec "$@"' - timeout -k 2 "${LIMIT:-1200}" \
        "$1/bin/mpiexec" "${flags[@]}" -n "${@:2}" </dev/null
)
