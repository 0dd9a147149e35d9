//! Groups of processes. No call here sends a message.

use crate::c::prelude::*;
use crate::objects::group::Group;

/// How many processes the group has.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_size(group: MPI_Group, size: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let group = call.group("group", group).or_raise(&call)?;
    size.set("size", group.size() as c_int).or_raise(&call)?;
    Ok(())
}

/// This process's rank in the group, or `MPI_UNDEFINED`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_rank(group: MPI_Group, rank: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    let group = call.group("group", group).or_raise(&call)?;
    let found = group.rank_of(call.progress.runtime().modex.me());
    rank.set("rank", or_undefined(found)).or_raise(&call)?;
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
    let call = enter(&entry)?;
    let (from, to) = both(&call, group1, group2).or_raise(&call)?;
    let n = n.size("n", MPI_ERR_ARG).or_raise(&call)?;
    let rank_in_group2 = to.ranks();
    let translate = |&rank: &c_int| match rank {
        MPI_PROC_NULL => Ok(MPI_PROC_NULL),
        _ => Ok(or_undefined(rank_in_group2(from.member("ranks1", rank)?))),
    };
    let ranks1 = ranks1.slice("ranks1", n).or_raise(&call)?;
    let ranks = ranks1.iter().map(translate).collect::<Result<Vec<_>>>().or_raise(&call)?;
    ranks2.set_all("ranks2", ranks.into_iter()).or_raise(&call)?;
    Ok(())
}

/// Do two groups have the same processes, and in the same order?
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_compare(
    group1: MPI_Group,
    group2: MPI_Group,
    result: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let (one, other) = both(&call, group1, group2).or_raise(&call)?;
    result.set("result", one.compare(&other)).or_raise(&call)?;
    Ok(())
}

/// All of `group1`, then the rest of `group2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_union(
    group1: MPI_Group,
    group2: MPI_Group,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let (one, other) = both(&call, group1, group2).or_raise(&call)?;
    hand_out(&call, &[group1, group2], one.union(&other), newgroup).or_raise(&call)
}

/// The processes of `group1` that are also in `group2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_intersection(
    group1: MPI_Group,
    group2: MPI_Group,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let (one, other) = both(&call, group1, group2).or_raise(&call)?;
    hand_out(&call, &[group1, group2], one.intersection(&other), newgroup).or_raise(&call)
}

/// The processes of `group1` that are not in `group2`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_difference(
    group1: MPI_Group,
    group2: MPI_Group,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let (one, other) = both(&call, group1, group2).or_raise(&call)?;
    hand_out(&call, &[group1, group2], one.difference(&other), newgroup).or_raise(&call)
}

/// The processes with these ranks, in this order.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_incl(
    group: MPI_Group,
    n: c_int,
    ranks: In<c_int>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let old = call.group("group", group).or_raise(&call)?;
    let chosen = listed(&old, n, ranks).or_raise(&call)?;
    hand_out(&call, &[group], chosen, newgroup).or_raise(&call)
}

/// The group without these ranks.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_excl(
    group: MPI_Group,
    n: c_int,
    ranks: In<c_int>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let old = call.group("group", group).or_raise(&call)?;
    let chosen = listed(&old, n, ranks).or_raise(&call)?;
    hand_out(&call, &[group], old.difference(&chosen), newgroup).or_raise(&call)
}

/// The processes whose ranks are in some (first, last, stride) triplets.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_range_incl(
    group: MPI_Group,
    n: c_int,
    ranges: Out<[c_int; 3]>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let old = call.group("group", group).or_raise(&call)?;
    let chosen = in_ranges(&old, n, ranges.into()).or_raise(&call)?;
    hand_out(&call, &[group], chosen, newgroup).or_raise(&call)
}

/// The group without the ranks in some (first, last, stride) triplets.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_range_excl(
    group: MPI_Group,
    n: c_int,
    ranges: Out<[c_int; 3]>,
    newgroup: Out<MPI_Group>,
) -> Outcome {
    let call = enter(&entry)?;
    let old = call.group("group", group).or_raise(&call)?;
    let chosen = in_ranges(&old, n, ranges.into()).or_raise(&call)?;
    hand_out(&call, &[group], old.difference(&chosen), newgroup).or_raise(&call)
}

/// Frees a group. Communicators that were made from it are not affected.
#[mpi_call]
pub unsafe extern "C" fn MPI_Group_free(group: Out<MPI_Group>) -> Outcome {
    let call = enter(&entry)?;
    let group = group.cell("group").or_raise(&call)?;
    // Any constructor may have returned the empty group, so it may be freed.
    if group.get() != MPI_GROUP_EMPTY {
        call.groups.remove("group", group.get()).or_raise(&call)?;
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

fn hand_out(call: &Call, sources: &[MPI_Group], group: Group, newgroup: Out<MPI_Group>) -> Result {
    let session = sources.iter().find_map(|&source| call.session_of(source));
    newgroup.cell("newgroup")?.set(call.new_group_in(session, group)?);
    Ok(())
}

pub(super) fn or_undefined(rank: Option<u32>) -> c_int {
    rank.map_or(MPI_UNDEFINED, |rank| rank as c_int)
}
