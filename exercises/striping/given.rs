//! What a policy knows of a network.

#[derive(Clone, Copy, Debug)]
pub struct Rail {
    /// In bytes per microsecond, which is MB/s. It is above 0.
    pub bandwidth: f64,
    /// In microseconds.
    pub latency: f64,
    /// Bytes of earlier messages, which must leave first.
    pub backlog: usize,
}

impl Rail {
    /// After how many microseconds the last byte of a share would arrive.
    pub fn arrival(&self, share: usize) -> f64 {
        self.latency + (self.backlog + share) as f64 / self.bandwidth
    }
}
