//! What a transport can do, as data.

use glass_runtime::mca::{Kind, Param};
pub(crate) use glass_runtime::tuning::MAX_PAYLOAD;

/// The figures by which the layers above choose and use a BTL.
///
/// ```
/// let mut limits = glass_btl::Limits::named("mine");
/// limits.eager_limit = 64 << 10;
/// assert_eq!(limits.max_payload(), 64 << 10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The component's name.
    pub name: &'static str,
    /// Of the BTLs that reach a peer, only those with the highest exclusivity are used.
    pub exclusivity: u32,
    /// The largest payload worth sending before the receiver has asked for it.
    pub eager_limit: usize,
    /// The size of the pieces that a large message is cut into.
    pub max_send_size: usize,
    /// In microseconds. Short messages take the BTLs for which it is lowest.
    pub latency: u32,
    /// In Mbit/s. Large messages are shared out in proportion to it.
    pub bandwidth: u32,
    /// Can the peers that it reaches map memory that this rank shares?
    pub shared_memory: bool,
}

impl Limits {
    /// Modest figures to start from: payloads of 4 KiB, and the lowest exclusivity.
    pub const fn named(name: &'static str) -> Limits {
        Limits {
            name,
            exclusivity: 0,
            eager_limit: 4 << 10,
            max_send_size: 4 << 10,
            latency: 100,
            bandwidth: 1000,
            shared_memory: false,
        }
    }

    /// The largest payload that [`Btl::send`](crate::Btl::send) is ever given.
    pub fn max_payload(&self) -> usize {
        self.eager_limit.max(self.max_send_size)
    }
}

/// A BTL's `btl_<name>_eager_limit`.
pub(crate) const fn eager_limit_param(name: &'static str, default: &'static str) -> Param {
    let help =
        "The largest message, in bytes, that is sent before its receive is known to be posted.";
    Param { name, default, kind: Kind::Int(0, MAX_PAYLOAD as i64), level: 4, help }
}
