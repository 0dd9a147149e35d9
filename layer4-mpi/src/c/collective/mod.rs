//! The collective operations, each in its blocking, nonblocking and persistent form.

mod allgather;
mod alltoall;
mod barrier;
mod bcast;
mod gather;
mod neighbor_allgather;
mod neighbor_alltoall;
mod reduce;
mod reduce_scatter;
mod scan;
mod scatter;
