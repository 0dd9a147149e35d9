//! Beginning and ending epochs.

use super::shortcut::at_once;
use crate::c::prelude::*;
use crate::services::window::Until;

/// Completes the accesses since the last fence, and begins the next epoch. Every rank calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_fence(assert: c_int, win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.fence(assert).or_raise(&call)?;
    Ok(())
}

/// Lets the ranks of `group` reach this rank's part, until `MPI_Win_wait`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_post(group: MPI_Group, assert: c_int, win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let group = call.group("group", group).or_raise(&call)?;
    window.post(&group, assert).or_raise(&call)?;
    Ok(())
}

/// Begins an epoch to the ranks of `group`, once each has called `MPI_Win_post`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_start(group: MPI_Group, assert: c_int, win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let group = call.group("group", group).or_raise(&call)?;
    window.start(&group, assert).or_raise(&call)?;
    Ok(())
}

/// Completes the accesses since `MPI_Win_start`, and tells their targets.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_complete(win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.complete().or_raise(&call)?;
    Ok(())
}

/// Waits until every rank that `MPI_Win_post` named has called `MPI_Win_complete`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_wait(win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.wait().or_raise(&call)?;
    Ok(())
}

/// `MPI_Win_wait` without the waiting. If `flag` is true, the epoch has ended.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_test(win: MPI_Win, flag: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    let flag = flag.cell("flag").or_raise(&call)?;
    flag.set(call.test_flag(|| window.test()).or_raise(&call)?.into());
    Ok(())
}

/// Begins an epoch to one rank, which takes no part. It returns with the lock held.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_lock(
    lock_type: c_int,
    rank: c_int,
    assert: c_int,
    win: MPI_Win,
) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.lock(lock_type, rank, assert).or_raise(&call)?;
    Ok(())
}

/// Completes the accesses to `rank`, and gives up its lock.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_unlock(rank: c_int, win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.unlock(rank).or_raise(&call)?;
    Ok(())
}

/// Takes a shared lock on every rank. Only this rank calls it.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_lock_all(assert: c_int, win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.lock_all(assert).or_raise(&call)?;
    Ok(())
}

/// Completes all accesses, and gives up the locks of `MPI_Win_lock_all`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_unlock_all(win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.unlock_all().or_raise(&call)?;
    Ok(())
}

/// Completes the accesses to `rank`, and keeps the lock.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_flush(rank: c_int, win: MPI_Win) -> Outcome {
    if at_once(&entry, win, |_, window| window.try_flush(rank, Until::Done))? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.flush(rank, Until::Done).or_raise(&call)?;
    Ok(())
}

/// Completes all accesses, and keeps the locks.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_flush_all(win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.flush_all(Until::Done).or_raise(&call)?;
    Ok(())
}

/// Waits until the buffers of the accesses to `rank` may be used again.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_flush_local(rank: c_int, win: MPI_Win) -> Outcome {
    if at_once(&entry, win, |_, window| window.try_flush(rank, Until::BuffersFree))? {
        return Ok(());
    }
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.flush(rank, Until::BuffersFree).or_raise(&call)?;
    Ok(())
}

/// Waits until the buffers of all accesses may be used again.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_flush_local_all(win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.flush_all(Until::BuffersFree).or_raise(&call)?;
    Ok(())
}

/// Keeps this rank's loads and stores of the window on their own sides of the call.
#[mpi_call]
pub unsafe extern "C" fn MPI_Win_sync(win: MPI_Win) -> Outcome {
    let call = enter(&entry)?;
    let window = call.window(win).or_raise(&call)?;
    window.sync().or_raise(&call)?;
    Ok(())
}
