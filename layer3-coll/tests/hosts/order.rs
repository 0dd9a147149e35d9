//! Every reduction that runs by default evaluates one expression, whoever takes the call.
//!
//! The operator hashes its operands, so any other order or grouping gives other bits.

use std::collections::BTreeSet;
use std::rc::Rc;

use glass_coll::Operation::{self, *};
use glass_coll::{Call, Operands, Reduction, Root, Style};
use glass_pml::Buffer;
use pretty_assertions::assert_eq;

use crate::han::{on_hosts, reordered};
use crate::{Group, support};

const OPERATIONS: [Operation; 6] =
    [Reduce, Allreduce, ReduceScatter, ReduceScatterBlock, Scan, Exscan];
const ELEMENT: usize = size_of::<u64>();

/// So low that short vectors lie on both sides of each.
const CUTOFFS: [(&str, &str); 9] = [
    ("coll_tuned_reduce_short_max_bytes", "40"),
    ("coll_tuned_reduce_pair_max_bytes", "40"),
    ("coll_tuned_allreduce_short_max_bytes", "16"),
    ("coll_tuned_allreduce_pair_max_bytes", "16"),
    ("coll_tuned_allreduce_halving_max_piece", "8"),
    ("coll_tuned_allreduce_ring_max_piece", "48"),
    ("coll_tuned_allreduce_pairwise_max_ranks", "10"),
    ("coll_tuned_reduce_scatter_short_max_bytes", "200"),
    ("coll_tuned_scan_linear_max_ranks", "6"),
];

fn hash(left: u64, right: u64) -> u64 {
    (left.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) ^ right).wrapping_mul(0x2545_f491)
}

/// Neighbours pair off from the lowest until a power of two are left, and then all do.
fn reduce(values: &[u64]) -> u64 {
    let pairs = match values.len() {
        1 => return values[0],
        len if len.is_power_of_two() => len / 2,
        len => len - (1 << len.ilog2()),
    };
    let (paired, rest) = values.split_at(2 * pairs);
    reduce(&Vec::from_iter(paired.chunks(2).map(|two| hash(two[0], two[1])).chain(rest.to_vec())))
}

fn scan(values: &[u64]) -> u64 {
    match values.split_at(1 << values.len().ilog2()) {
        (all, []) => reduce(all),
        (lowest, rest) => hash(reduce(lowest), scan(rest)),
    }
}

/// Host by host, in the order of their lowest ranks.
fn reduce_by_host(values: &[u64], hosts: &[usize]) -> u64 {
    let mut seen = BTreeSet::new();
    let on = |host| (0..values.len()).filter(move |&rank| hosts[rank] == host);
    let subtotal = |&host| reduce(&Vec::from_iter(on(host).map(|rank| values[rank])));
    reduce(&Vec::from_iter(hosts.iter().filter(|&&host| seen.insert(host)).map(subtotal)))
}

fn numbers(buffer: &Buffer) -> Vec<u64> {
    buffer.to_vec().as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes)).collect()
}

fn bytes(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_ne_bytes()).collect()
}

/// A random call on ranks that are on these `hosts`, and the result that each must get.
fn random_call(hosts: &[usize], random: &mut fastrand::Rng) -> (Vec<Call>, Vec<Vec<u64>>) {
    let (ranks, operation) = (hosts.len(), *random.choice(&OPERATIONS).unwrap());
    let (root, in_place, commutes) = (random.usize(..ranks), random.bool(), random.bool());
    let count = *random.choice(&[1, 2, 5, 19, 31, 90]).unwrap();
    let share = |_| if operation == ReduceScatter { random.usize(..=count) } else { count };
    let shares = Vec::from_iter((0..ranks).map(share));
    let is_scattered = matches!(operation, ReduceScatter | ReduceScatterBlock);
    let len = if is_scattered { shares.iter().sum() } else { count };
    let inputs =
        Vec::from_iter(hosts.iter().map(|_| Vec::from_iter((0..len).map(|_| random.u64(..)))));

    let are_consecutive = hosts.chunk_by(usize::eq).count() == BTreeSet::from_iter(hosts).len();
    let element = |rank: usize, index: usize| {
        let values = Vec::from_iter(inputs.iter().map(|input| input[index]));
        match operation {
            Scan => scan(&values[..=rank]),
            Exscan => scan(&values[..rank]),
            Reduce | Allreduce if commutes || are_consecutive => reduce_by_host(&values, hosts),
            _ => reduce(&values),
        }
    };
    let result = |rank: usize| {
        let start: usize = if is_scattered { shares[..rank].iter().sum() } else { 0 };
        let has_none = (operation == Reduce && rank != root) || (operation == Exscan && rank == 0);
        let indices = start..start + if has_none { 0 } else { shares[rank] };
        Vec::from_iter(indices.map(|index| element(rank, index)))
    };
    let results = Vec::from_iter((0..ranks).map(result));

    let function = Rc::new(|left: &Buffer, right: &Buffer| {
        let pairs = numbers(left).into_iter().zip(numbers(right));
        right.unpack(0, &bytes(&Vec::from_iter(pairs.map(|(left, right)| hash(left, right)))));
    });
    let call = |rank: usize| {
        let input = Buffer::from_bytes(&bytes(&inputs[rank]));
        let (send, recv) = match in_place && (operation != Reduce || rank == root) {
            true => (None, input),
            false => (Some(input), Buffer::scratch(results[rank].len() * ELEMENT)),
        };
        let op = Reduction::user(ELEMENT, commutes, function.clone());
        let operands = Operands { send, recv, op };
        let lengths = shares.iter().map(|share| share * ELEMENT).collect();
        match operation {
            Reduce => Call::Reduce { operands, root: Root::Rank(root) },
            Allreduce => Call::Allreduce(operands),
            ReduceScatter => Call::ReduceScatter { operands, lengths },
            ReduceScatterBlock => Call::ReduceScatterBlock(operands),
            Scan => Call::Scan(operands),
            _ => Call::Exscan(operands),
        }
    };
    ((0..ranks).map(call).collect(), results)
}

fn run(group: &Group, calls: Vec<Call>, style: Style) {
    let outcomes = match style {
        Style::Blocking => group.run(&[calls]).concat(),
        _ => group.job.run(|rank, _| {
            let side = &group.sides[rank];
            side.plan(calls[side.communicator().rank].clone(), style).unwrap().start()
        }),
    };
    assert_eq!(outcomes, vec![Ok(()); group.sides.len()]);
}

/// Returns the components and algorithms that took the calls.
fn check_with(components: &str, seed: u64) -> BTreeSet<String> {
    let (mut random, mut takers) = (fastrand::Rng::with_seed(seed), BTreeSet::new());
    let one_host = (1..=13).map(|ranks| (ranks, 1));
    for (ranks, host_count) in one_host.chain([(3, 2), (5, 2), (5, 5), (7, 3), (9, 2), (11, 5)]) {
        let job = on_hosts(ranks, host_count);
        let mut order = Vec::from_iter(0..ranks as u32);
        for _ in 0..host_count.min(2) {
            let hosts =
                Vec::from_iter(order.iter().map(|&peer| peer as usize * host_count / ranks));
            let group = reordered(&job, &order, &[&CUTOFFS[..], &[("coll", components)]].concat());
            for _ in 0..30 {
                let styles =
                    [Style::Blocking, Style::Blocking, Style::Nonblocking, Style::Persistent];
                let style = random.choice(styles).unwrap();
                let (calls, results) = random_call(&hosts, &mut random);
                run(&group, calls.clone(), style);
                let side = &group.sides[0];
                let (taker, choice) =
                    support::decision(side, &calls[side.communicator().rank], style);
                let taker = format!("{taker} {} {}", calls[0].operation(), choice.algorithm);
                for (rank, (call, result)) in calls.iter().zip(&results).enumerate() {
                    let seen = &numbers(&call.operands().unwrap().recv)[..result.len()];
                    assert!(seen == result, "{style} {taker} on rank {rank} of hosts {hosts:?}");
                }
                takers.insert(taker);
            }
            random.shuffle(&mut order);
        }
    }
    takers
}

#[test]
fn the_message_algorithms_follow_the_fixed_order() {
    let takers = check_with("^sm", 1);
    for expected in [
        "han allreduce two_level",
        "han reduce two_level",
        "libnbc allreduce pairwise",
        "tuned allreduce rabenseifner",
        "tuned allreduce recursive_doubling",
        "tuned exscan recursive_doubling",
        "tuned reduce binomial",
        "tuned reduce rabenseifner",
        "tuned reduce_scatter butterfly",
        "tuned reduce_scatter pairwise",
        "tuned scan linear",
    ] {
        assert!(takers.contains(expected), "{expected} never ran: {takers:?}");
    }
}

#[test]
fn basic_follows_the_fixed_order() {
    assert!(check_with("^sm,tuned", 2).contains("basic reduce linear"));
}

#[test]
fn shared_memory_follows_the_fixed_order() {
    let takers = check_with("", 3);
    for operation in OPERATIONS {
        let expected = format!("sm {operation} ");
        assert!(takers.iter().any(|it| it.starts_with(&expected)), "{expected}: {takers:?}");
    }
}
