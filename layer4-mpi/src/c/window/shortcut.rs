//! The short way through a put, get, accumulate or flush.
//!
//! Such a call may be a single store, and then the general path's bookkeeping would be most of its
//! time: it keeps the window and the datatypes alive in case the call waits, and prepares for errors.
//! A call that does neither needs none of that.

use std::sync::atomic::Ordering::Relaxed;

use glass_coll::{Operator, Reduction};
use glass_pml::{Buffer, Primitive};

use crate::base::entry::{Current, Entry};
use crate::base::listeners::HAS_LISTENERS;
use crate::base::pointer::FIRST_PAGE;
use crate::c::prelude::*;
use crate::objects::fast_path;
use crate::objects::op::Op;
use crate::objects::raise::raise;
use crate::objects::rank::Rank;
use crate::services::window::{Access, Update, Window};

/// Did `attempt` do the whole call? It must not wait. It is not tried if anyone watches the calls.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn at_once(
    entry: &Entry,
    win: MPI_Win,
    attempt: impl FnOnce(&Rank, &Window) -> Option<()>,
) -> Outcome<bool> {
    if !fast_path::is_open() || HAS_LISTENERS.load(Relaxed) {
        return Ok(false);
    }
    let _current = Current::begin_fast(entry);
    let Some(rank) = fast_path::rank() else { return Ok(false) };
    if rank.progress.runtime().events.is_on() {
        return Ok(false);
    }
    let is_done = rank.with_window(win, |window| attempt(&rank, window)).is_some();
    if is_done {
        rank.progress.tick().map_err(|failure| raise(failure.into(), entry, None))?;
    }
    Ok(is_done)
}

/// A count and a datatype.
type Elements = (i64, MPI_Datatype);

impl Rank {
    /// The origin's memory, if it is one run and the target's is described in the same words.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn one_run(
        &self,
        at: In<c_void>,
        ours: Elements,
        theirs: Elements,
    ) -> Option<Buffer> {
        (ours == theirs && at.raw().addr() >= FIRST_PAGE).then_some(())?;
        let len = self.datatypes.find(ours.1, |datatype| datatype.plain_len(ours.0))??;
        // SAFETY: C promised that the three arguments name its own memory.
        Some(unsafe { Buffer::from_raw_bytes(at.raw().cast(), len) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn predefined(&self, datatype: MPI_Datatype) -> Option<Primitive> {
        self.datatypes.find(datatype, |it| it.layout.primitive().filter(|_| it.is_predefined()))?
    }

    /// An accumulate of a predefined type, with an operator that suits it. `MPI_NO_OP` takes only
    /// its length from `origin`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_accumulate(
        &self,
        window: &Window,
        (rank, disp): (c_int, MPI_Aint),
        (op, datatype): (MPI_Op, MPI_Datatype),
        (origin, result): (&Buffer, Option<&Buffer>),
    ) -> Option<()> {
        let Op::Predefined { operator, .. } = self.ops.find(op, |op| *op)? else { return None };
        let primitive = self.predefined(datatype)?;
        (operator != Operator::NoOp || result.is_some()).then_some(())?;
        let reduction = Reduction::predefined(operator, primitive)?;
        let update = &Update { operator, primitive, reduction };
        window.try_access(rank, disp, origin.len(), Access::Accumulate { update, origin, result })
    }
}
