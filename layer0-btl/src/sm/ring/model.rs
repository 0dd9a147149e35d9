//! The ring under loom, which tries every order that a weakly ordered processor allows.
//!
//! Loom's atomics cannot live in shared memory, so there each holds the number of a twin that loom
//! made. Payloads get twins too: loom fails a test if a write and a read of one are not ordered.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use loom::cell::UnsafeCell;
pub use loom::sync::atomic::fence;
use loom::thread;

use super::*;
use crate::Payload;
use crate::sm::bounce::Buffers;

const ARENA: usize = 4096;
/// Bounce buffers are this long in so small a ring.
const BLOCK: usize = 256;

thread_local! {
    /// Loom runs all of a test's threads on one of the kernel's.
    static TWINS: RefCell<Vec<Rc<loom::sync::atomic::AtomicU64>>> = const { RefCell::new(Vec::new()) };
}

#[repr(transparent)]
pub struct AtomicU64(Cell<usize>);

impl AtomicU64 {
    fn make_twin(&self) {
        self.0.set(TWINS.with_borrow(Vec::len));
        TWINS.with_borrow_mut(|twins| twins.push(Rc::default()));
    }

    fn twin(&self) -> Rc<loom::sync::atomic::AtomicU64> {
        TWINS.with_borrow(|twins| twins[self.0.get()].clone())
    }

    pub fn load(&self, order: Ordering) -> u64 {
        self.twin().load(order)
    }

    pub fn store(&self, value: u64, order: Ordering) {
        self.twin().store(value, order);
    }
}

/// Where one ring's two mappings lie, and a twin for each block of it.
struct Blocks {
    mappings: [Range<usize>; 2],
    twins: Vec<UnsafeCell<()>>,
}

/// Both ends of a ring, each with its own mapping and its view of the ring's bounce buffers.
fn new_ring() -> ((Writer, Buffers), (Reader, Buffers), Blocks) {
    let start = Ring::SLOTS_LEN.next_multiple_of(BLOCK) - Ring::SLOTS_LEN;
    let buffers = start + Ring::SLOTS_LEN + ARENA;
    let len = buffers + Buffers::len(ARENA);
    let (region, key) = SharedRegion::create(len).unwrap();
    let regions = [SharedRegion::attach(&key, 0, len).unwrap(), region].map(Rc::new);
    let mappings = regions.each_ref().map(|it| it.as_ptr().addr()..it.as_ptr().addr() + len);
    // SAFETY: both are that long, and each gets one side.
    let [writing, reading] = regions
        .map(|it| unsafe { (Ring::new(&it, start, ARENA), Buffers::new(&it, buffers, ARENA)) });
    let Layout { released, slots } = writing.0.layout();
    let labels = slots.iter().take(8).map(|slot| &slot.label);
    labels.chain([released]).for_each(AtomicU64::make_twin);
    let twins = (0..len / BLOCK).map(|_| UnsafeCell::new(())).collect();
    let (writer, reader) = (Writer::new(writing.0), Reader::new(reading.0));
    ((writer, writing.1), (reader, reading.1), Blocks { mappings, twins })
}

fn twin_of<'a>(rings: &'a [Blocks], bytes: &[u8]) -> &'a UnsafeCell<()> {
    let address = bytes.as_ptr().addr();
    let twin_in = |ring: &'a Blocks| {
        let mapping = ring.mappings.iter().find(|mapping| mapping.contains(&address))?;
        Some(&ring.twins[(address - mapping.start) / BLOCK])
    };
    rings.iter().find_map(twin_in).unwrap()
}

fn write(writer: &mut Writer, pool: &mut Pool, rings: &[Blocks], tag: u8, len: usize) {
    let pack = |into: &mut [u8]| {
        twin_of(rings, into).with_mut(|_| ());
        into.fill(tag);
    };
    let fragment = Fragment { tag, header: &[], payload: Payload::Scattered(len, &pack) };
    while writer.write(&fragment, pool) == Sent::Full {
        thread::yield_now();
    }
}

fn read(reader: &mut Reader, pool: &mut Pool, rings: &[Blocks], expected: u8) {
    let check = |tag, _: &[u8], payload: &[u8]| {
        twin_of(rings, payload).with(|_| ());
        assert!(tag == expected && payload.iter().all(|&byte| byte == tag));
    };
    while !reader.read(pool, check).is_ok_and(|found| found) {
        thread::yield_now();
    }
    if reader.has_much_to_release() {
        reader.release();
    }
}

fn check(test: fn()) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.check(move || {
        test();
        TWINS.take();
    });
}

#[test]
fn a_short_fragment_is_whole_when_its_label_shows() {
    check(|| {
        let ((mut writer, _), (mut reader, _), blocks) = new_ring();
        let rings = Rc::new([blocks]);
        let shared = rings.clone();
        let writing =
            thread::spawn(move || write(&mut writer, &mut Pool::default(), &*shared, 7, 8));
        read(&mut reader, &mut Pool::default(), &*rings, 7);
        writing.join().unwrap();
    });
}

#[test]
fn the_arena_is_written_again_only_after_it_has_been_read() {
    check(|| {
        let ((mut writer, _), (mut reader, _), blocks) = new_ring();
        let rings = Rc::new([blocks]);
        let shared = rings.clone();
        let writing = thread::spawn(move || {
            (1..=5)
                .for_each(|tag| write(&mut writer, &mut Pool::default(), &*shared, tag, ARENA / 4));
        });
        (1..=5).for_each(|tag| read(&mut reader, &mut Pool::default(), &*rings, tag));
        writing.join().unwrap();
    });
}

#[test]
fn a_bounce_buffer_has_one_user_at_a_time() {
    check(|| {
        let (mut at_a, mut at_b) = (Pool::default(), Pool::default());
        let connect = |from: &mut Pool, to: &mut Pool| {
            let ((writer, ours), (reader, theirs), blocks) = new_ring();
            from.add_ours(ours);
            to.add_theirs(theirs);
            (writer, reader, blocks)
        };
        let (mut to_b, mut from_a, there) = connect(&mut at_a, &mut at_b);
        let (mut to_a, mut from_b, back) = connect(&mut at_b, &mut at_a);
        let rings = Rc::new([there, back]);
        let shared = rings.clone();
        let b = thread::spawn(move || {
            for tag in 1..=2 {
                read(&mut from_a, &mut at_b, &*shared, tag);
                write(&mut to_a, &mut at_b, &*shared, tag, BLOCK);
            }
        });
        for tag in 1..=2 {
            write(&mut to_b, &mut at_a, &*rings, tag, BLOCK);
            read(&mut from_b, &mut at_a, &*rings, tag);
        }
        b.join().unwrap();
        assert_eq!(to_b.next.arena, 0, "the buffers carried everything");
    });
}

#[test]
fn positions_may_wrap_round() {
    check(|| {
        let ((mut writer, _), (mut reader, _), blocks) = new_ring();
        // The last lap before the counts wrap has the number 0, as new memory does.
        let start = Position { slots: u32::MAX - 1, arena: u32::MAX - 2047 };
        for slot in &writer.ring.layout().slots[SLOTS as usize - 2..] {
            slot.label.make_twin();
            slot.label.store(u64::MAX, Relaxed);
        }
        (writer.next, writer.released, reader.next) = (start, start, start);
        reader.release();
        let rings = [blocks];
        for tag in 1..=7 {
            write(&mut writer, &mut Pool::default(), &rings, tag, ARENA / 4 - 64);
            read(&mut reader, &mut Pool::default(), &rings, tag);
        }
        assert!(reader.is_empty() && reader.next == writer.next && reader.next.slots == 5);
    });
}

#[test]
fn a_writer_resumes_after_a_fragment_whose_writer_died_just_after_the_label() {
    check(|| {
        let ((mut writer, _), (mut reader, _), blocks) = new_ring();
        let (rings, pool) = ([blocks], &mut Pool::default());
        write(&mut writer, pool, &rings, 1, BLOCK);
        writer.resume(Position::default());
        write(&mut writer, pool, &rings, 2, BLOCK);
        assert_eq!(writer.next.slots, 2);
        (1..=2).for_each(|tag| read(&mut reader, pool, &rings, tag));
    });
}
