//! What your function is told.

/// One call of `MPI_Allreduce`, and the machine that it runs on. Every rank is told the same.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// p: at least 2.
    pub ranks: usize,
    /// n: the length of the whole vector.
    pub bytes: usize,
    /// May the operator combine the ranks in any order?
    pub commutes: bool,
    /// α: the seconds that an empty message takes.
    pub alpha: f64,
    /// β: the seconds that each byte adds to a message.
    pub beta: f64,
    /// γ: the seconds that it takes to combine one byte.
    pub gamma: f64,
}
