//! Groups of processes. No call here sends a message.

use crate::c::prelude::*;
use crate::objects::group::Group;

/// How many processes the group has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_size(group: MPI_Group, size: Out<c_int>) -> Outcome {
    let call = enter("MPI_Group_size")?;
    size.set("size", call.group("group", group)?.size() as c_int)?;
    Ok(())
}

/// This process's rank in the group, or `MPI_UNDEFINED`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_rank(group: MPI_Group, rank: Out<c_int>) -> Outcome {
    let call = enter("MPI_Group_rank")?;
    let found = call.group("group", group)?.rank_of(call.progress.runtime().modex.me());
    rank.set("rank", or_undefined(found))?;
    Ok(())
}

/// The ranks in `group2` of some processes of `group1`, or `MPI_UNDEFINED`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_translate_ranks(
    group1: MPI_Group,
    n: c_int,
    ranks1: In<c_int>,
    group2: MPI_Group,
    ranks2: Out<c_int>,
) -> Outcome {
    let call = enter("MPI_Group_translate_ranks")?;
    let (from, to) = both(&call, group1, group2)?;
    let (n, rank_in_group2) = (n.size("n", MPI_ERR_ARG)?, to.ranks());
    let translate = |&rank: &c_int| match rank {
        MPI_PROC_NULL => Ok(MPI_PROC_NULL),
        _ => Ok(or_undefined(rank_in_group2(from.member("ranks1", rank)?))),
    };
    let ranks = ranks1.slice("ranks1", n)?.iter().map(translate).collect::<Result<Vec<_>>>()?;
    ranks2.set_all("ranks2", ranks.into_iter())?;
    Ok(())
}

/// Do two groups have the same processes, and in the same order?
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_compare(
    group1: MPI_Group,
    group2: MPI_Group,
    result: Out<c_int>,
) -> Outcome {
    let call = enter("MPI_Group_compare")?;
    let (one, other) = both(&call, group1, group2)?;
    result.set("result", one.compare(&other))?;
    Ok(())
}

/// All of `group1`, then the rest of `group2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_union(
    group1: MPI_Group,
    group2: MPI_Group,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_union")?;
    let (one, other) = both(&call, group1, group2)?;
    hand_out(&call, &[group1, group2], one.union(&other), newgroup)
}

/// The processes of `group1` that are also in `group2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_intersection(
    group1: MPI_Group,
    group2: MPI_Group,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_intersection")?;
    let (one, other) = both(&call, group1, group2)?;
    hand_out(&call, &[group1, group2], one.intersection(&other), newgroup)
}

/// The processes of `group1` that are not in `group2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_difference(
    group1: MPI_Group,
    group2: MPI_Group,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_difference")?;
    let (one, other) = both(&call, group1, group2)?;
    hand_out(&call, &[group1, group2], one.difference(&other), newgroup)
}

/// The processes with these ranks, in this order.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_incl(
    group: MPI_Group,
    n: c_int,
    ranks: In<c_int>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_incl")?;
    let old = call.group("group", group)?;
    hand_out(&call, &[group], listed(&old, n, ranks)?, newgroup)
}

/// The group without these ranks.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_excl(
    group: MPI_Group,
    n: c_int,
    ranks: In<c_int>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_excl")?;
    let old = call.group("group", group)?;
    hand_out(&call, &[group], old.difference(&listed(&old, n, ranks)?), newgroup)
}

/// The processes whose ranks are in some (first, last, stride) triplets.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_range_incl(
    group: MPI_Group,
    n: c_int,
    ranges: Out<[c_int; 3]>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_range_incl")?;
    let old = call.group("group", group)?;
    hand_out(&call, &[group], in_ranges(&old, n, ranges.into())?, newgroup)
}

/// The group without the ranks in some (first, last, stride) triplets.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_range_excl(
    group: MPI_Group,
    n: c_int,
    ranges: Out<[c_int; 3]>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter("MPI_Group_range_excl")?;
    let old = call.group("group", group)?;
    hand_out(&call, &[group], old.difference(&in_ranges(&old, n, ranges.into())?), newgroup)
}

/// Frees a group. Communicators that were made from it are not affected.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_free(group: Out<MPI_Group>) -> Outcome {
    let call = enter("MPI_Group_free")?;
    let group = group.cell("group")?;
    // Any constructor may have returned the empty group, so it may be freed.
    if group.get() != MPI_GROUP_EMPTY {
        call.groups.remove("group", group.get())?;
        call.group_sessions.borrow_mut().remove(&group.get());
    }
    group.set(MPI_GROUP_NULL);
    Ok(())
}

fn both(call: &Call, group1: MPI_Group, group2: MPI_Group) -> Result<(Group, Group)> {
    Ok((call.group("group1", group1)?, call.group("group2", group2)?))
}

fn listed(group: &Group, n: c_int, ranks: In<c_int>) -> Result<Group> {
    group.include("ranks", ranks.slice("ranks", at_most_all(group, n)?)?.iter().copied())
}

fn in_ranges(group: &Group, n: c_int, ranges: In<[c_int; 3]>) -> Result<Group> {
    group.include_ranges(ranges.slice("ranges", at_most_all(group, n)?)?)
}

fn at_most_all(group: &Group, n: c_int) -> Result<usize> {
    let size = group.size();
    let why = format_args!("n is {n}; use one from 0 to the group's size, {size}");
    require(n as u32 <= size, MPI_ERR_ARG, why).map(|()| n as usize)
}

fn hand_out(call: &Call, sources: &[MPI_Group], group: Group, newgroup: Out<MPI_Group>) -> Outcome {
    let session = sources.iter().find_map(|&source| call.session_of(source));
    newgroup.cell("newgroup")?.set(call.new_group_in(session, group)?);
    Ok(())
}

pub(super) fn or_undefined(rank: Option<u32>) -> c_int {
    rank.map_or(MPI_UNDEFINED, |rank| rank as c_int)
}
