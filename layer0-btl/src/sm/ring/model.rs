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

const ARENA: usize = 4096;
/// Shuttles are this long in so small a ring.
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

fn new_ring() -> (Writer, Reader, Blocks) {
    let len = Ring::region_len(ARENA);
    let (region, key) = SharedRegion::create(len).unwrap();
    let regions = [SharedRegion::attach(&key, 0, len).unwrap(), region];
    let mappings = regions.each_ref().map(|it| it.as_ptr().addr()..it.as_ptr().addr() + len);
    // SAFETY: both are that long, and each gets one side.
    let [writing, reading] = regions.map(|region| unsafe { Ring::new(region, ARENA) });
    let Layout { released, slots, .. } = writing.layout();
    let labels = slots.iter().take(8).map(|slot| &slot.label);
    labels.chain([&released.slots, &released.arena]).for_each(AtomicU64::make_twin);
    let twins = (0..len / BLOCK).map(|_| UnsafeCell::new(())).collect();
    (Writer::new(writing), Reader::new(reading), Blocks { mappings, twins })
}

fn twin_of<'a>(rings: &'a [Blocks], bytes: &[u8]) -> &'a UnsafeCell<()> {
    let address = bytes.as_ptr().addr();
    let twin_in = |ring: &'a Blocks| {
        let mapping = ring.mappings.iter().find(|mapping| mapping.contains(&address))?;
        Some(&ring.twins[(address - mapping.start) / BLOCK])
    };
    rings.iter().find_map(twin_in).unwrap()
}

fn write(writer: &mut Writer, shuttles: &mut Shuttles, rings: &[Blocks], tag: u8, len: usize) {
    let pack = |into: &mut [u8]| {
        twin_of(rings, into).with_mut(|_| ());
        into.fill(tag);
    };
    let fragment = Fragment { tag, header: &[], payload: Payload::Scattered(len, &pack) };
    while writer.write(&fragment, shuttles, &mut Vec::new()).is_none() {
        thread::yield_now();
    }
}

fn read(reader: &mut Reader, shuttles: &mut Shuttles, rings: &[Blocks], expected: u8) {
    let check = |tag, _: &[u8], payload: &[u8]| {
        twin_of(rings, payload).with(|_| ());
        assert!(tag == expected && payload.iter().all(|&byte| byte == tag));
    };
    while !reader.read(shuttles, check).is_ok_and(|found| found) {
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
        let (mut writer, mut reader, blocks) = new_ring();
        let rings = Rc::new([blocks]);
        let shared = rings.clone();
        let writing = thread::spawn(move || {
            shared[0].twins[std::mem::offset_of!(Layout, slots) / BLOCK].with_mut(|_| ());
            assert!(writer.write_short(&Fragment {
                tag: 7,
                header: &[1],
                payload: Payload::Bytes(&[7; 8])
            }));
        });
        read(&mut reader, &mut Shuttles::default(), &*rings, 7);
        writing.join().unwrap();
    });
}

#[test]
fn the_arena_is_written_again_only_after_it_has_been_read() {
    check(|| {
        let (mut writer, mut reader, blocks) = new_ring();
        let rings = Rc::new([blocks]);
        let shared = rings.clone();
        let writing = thread::spawn(move || {
            (1..=5).for_each(|tag| {
                write(&mut writer, &mut Shuttles::default(), &*shared, tag, ARENA / 4)
            });
        });
        (1..=5).for_each(|tag| read(&mut reader, &mut Shuttles::default(), &*rings, tag));
        writing.join().unwrap();
    });
}

#[test]
fn a_shuttle_has_one_user_at_a_time() {
    check(|| {
        let ((mut to_b, mut from_a, there), (mut to_a, mut from_b, back)) =
            (new_ring(), new_ring());
        let (mut at_a, mut at_b) = (Shuttles::default(), Shuttles::default());
        at_a.add_ours(to_b.berths(), false);
        at_a.add_theirs(from_b.berths());
        at_b.add_ours(to_a.berths(), false);
        at_b.add_theirs(from_a.berths());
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
        assert_eq!(to_b.next.arena, 0, "the shuttles carried everything");
    });
}
