// Solves Poisson's equation on a cube with MUMPS, whose Fortran calls MPI and ScaLAPACK, and checks the answer.
#include <dmumps_c.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { SIDE = 20, N = SIDE * SIDE * SIDE, START = -1, STOP = -2, SOLVE = 6 };
static int rows[7 * N], columns[7 * N];
static double values[7 * N], right[N];
static long entries;

static double answer(int i) { return 2 + sin(i); }

static void add(int row, int column, double value) {
    rows[entries] = row + 1, columns[entries] = column + 1, values[entries++] = value;
    right[row] += value * answer(column);
}

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < N; i++) {
        add(i, i, 6);
        for (int step = 1; step < N; step *= SIDE)
            if (i / step % SIDE > 0)
                add(i, i - step, -1), add(i - step, i, -1);
    }
    DMUMPS_STRUC_C solver = {.job = START, .par = 1, .comm_fortran = MPI_Comm_c2f(MPI_COMM_WORLD)};
    dmumps_c(&solver);
    solver.icntl[2] = 0; // No statistics.
    solver.icntl[13] = 100; // Spare memory, in percent.
    solver.n = N, solver.nnz = entries, solver.irn = rows, solver.jcn = columns, solver.a = values;
    solver.rhs = right, solver.job = SOLVE;
    dmumps_c(&solver);
    int is_wrong = solver.infog[0] < 0;
    double total = 0;
    for (int i = 0; rank == 0 && i < N; i++)
        is_wrong |= !(fabs(right[i] - answer(i)) < 1e-10), total += right[i];
    if (rank == 0)
        printf("%d unknowns add up to %.6f\n", N, total);
    solver.job = STOP;
    dmumps_c(&solver);
    MPI_Finalize();
    return is_wrong;
}
