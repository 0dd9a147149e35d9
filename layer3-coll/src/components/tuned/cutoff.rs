//! Every number in the fixed rules is a parameter.
//!
//! Each default says where it comes from.
//!
//! - *Measured*: between two ranks, which is all that two cores can time.
//! - *Model*: where two algorithms' times cross in the model, with its default costs and one
//!   rank to a host. Sizes are for 12 ranks. `tests/cutoffs.rs` holds the defaults to that.
//! - A *judgement*, ours or MPICH 5.1's: the reason is one that the model cannot see, and is named.

use glass_btl::Result;
use glass_runtime::mca::{Kind, Param, Params};

use super::fixed::Cutoffs;
use crate::Comparison;

/// An upper limit, which a value may equal.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    param: &'static str,
    pub limit: usize,
}

impl Cutoff {
    #[inline]
    pub fn compare(self, value: usize) -> Comparison {
        Comparison { value, param: self.param, limit: self.limit }
    }
}

/// Makes a cut-off from its parameter's name, default and help.
pub(super) type Declare<'a> =
    &'a mut dyn FnMut(&'static str, &'static str, &'static str) -> Result<Cutoff>;

impl Cutoffs {
    pub fn read(params: &Params) -> Result<Cutoffs> {
        Cutoffs::build(|param| params.size(&param))
    }

    pub fn params() -> Vec<Param> {
        let mut params = Vec::new();
        let _ = Cutoffs::build(|param| {
            params.push(param);
            Ok(0)
        });
        params
    }

    fn build(mut value_of: impl FnMut(Param) -> Result<usize>) -> Result<Cutoffs> {
        Cutoffs::declare(&mut |name, default, help| {
            let param = Param { name, default, kind: Kind::Int(0, i64::MAX), level: 5, help };
            Ok(Cutoff { param: name, limit: value_of(param)? })
        })
    }
}
