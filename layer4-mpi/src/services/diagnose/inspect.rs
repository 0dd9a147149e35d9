//! The answers to the debugger's `mpi` commands.
//!
//! gdb calls into the stopped rank for them, so they need no debug information in the library.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, CString};

use glass_btl::Peer;
use glass_pml::{Backlog, OfferedSend, PostedReceive, UnexpectedMessage};
use glass_report::diagnosis::amount;

use super::{Communicators, comm_of};
use crate::abi::*;
use crate::objects::datatype::Datatype;
use crate::objects::process::rank_without_entering;
use crate::objects::rank::Rank;
use crate::objects::request::Activity;

/// A list is cut after this many lines.
const MOST_SHOWN: usize = 20;

thread_local! {
    static ANSWER: RefCell<CString> = RefCell::default();
}

/// For debuggers only. `subject` is the first letter of the command, and the text lasts until the
/// next question.
///
/// # Safety
/// No other thread of the process runs meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glass_describe(subject: u8, handle: usize) -> *const c_char {
    // SAFETY: the other threads are stopped, and so is whatever this one was doing.
    let lines = match unsafe { rank_without_entering() } {
        Some(rank) => describe(&rank, subject, handle).unwrap_or_else(|why| vec![why.into()]),
        None => {
            vec!["MPI is not running here: this is before MPI_Init or after MPI_Finalize.".into()]
        }
    };
    ANSWER.set(CString::new(lines.join("\n")).unwrap_or_default());
    ANSWER.with_borrow(|answer| CStr::as_ptr(answer))
}

/// `glass_describe`, which leaves the floating-point and vector registers as they were. gdb would
/// put them back itself, but before version 14 it cannot write them on a processor that has AMX.
///
/// # Safety
/// As for `glass_describe`, and the processor has XSAVE.
#[cfg(target_arch = "x86_64")]
#[unsafe(no_mangle)]
// SAFETY: the body follows the C convention: it keeps rbp, aligns the stack, and passes the
// arguments and the result through. XSAVE's area is 64-aligned, and its header starts as zeros.
#[unsafe(naked)]
pub unsafe extern "C" fn glass_describe_keeping_vectors(
    subject: u8,
    handle: usize,
) -> *const c_char {
    std::arch::naked_asm!(
        "push rbp; mov rbp, rsp; sub rsp, {area}; and rsp, -64",
        ".irp word, 0, 1, 2, 3, 4, 5, 6, 7; mov qword ptr [rsp + {header} + 8 * \\word], 0; .endr",
        "mov eax, {parts}; xor edx, edx; xsave64 [rsp]",
        "call {describe}; mov rcx, rax",
        "mov eax, {parts}; xor edx, edx; xrstor64 [rsp]",
        "mov rax, rcx; leave; ret",
        // x87, SSE, AVX and the three parts of AVX-512, the last of which ends at byte 2,688.
        parts = const 0b1110_0111,
        area = const 2688,
        header = const 512,
        describe = sym glass_describe,
    )
}

type Answer = Result<Vec<String>, &'static str>;

fn describe(rank: &Rank, subject: u8, handle: usize) -> Answer {
    let is_in_a_table = match subject {
        b'd' => rank.datatypes.is_in_use(),
        b'r' => rank.communicators.is_in_use() || rank.requests.is_in_use(),
        _ => rank.communicators.is_in_use(),
    };
    if is_in_a_table {
        return Err("The rank is stopped in a table of handles. Leave it with `finish`.");
    }
    if subject == b'd' {
        let datatype = rank.datatypes.peek(MPI_Datatype(handle));
        return Ok(describe_datatype(&*datatype.ok_or("That is not a live datatype.")?));
    }
    if subject == b'c' {
        return describe_communicator(rank, MPI_Comm(handle));
    }
    let backlog = rank.progress.pml().backlog().ok_or(match rank.progress.pml().name() {
        "ob1" => "The rank is stopped inside ob1, where a queue may be half changed. Try `finish`.",
        _ => "The rank is stopped inside its MTL, or has one that does not show its queues.",
    })?;
    let inspector = Inspector { rank, backlog, comms: Communicators::of(rank) };
    match subject {
        b'r' => inspector.request(MPI_Request(handle)),
        _ => Ok(inspector.queues()),
    }
}

struct Inspector<'a> {
    rank: &'a Rank,
    backlog: Backlog,
    comms: Communicators,
}

impl Inspector<'_> {
    fn queues(&self) -> Vec<String> {
        let Backlog { posted, unexpected, offered, .. } = &self.backlog;
        [
            list("Posted receives", posted.iter().map(|receive| self.posted(receive))),
            list("Unexpected messages", unexpected.iter().map(|message| self.unexpected(message))),
            list("Sends that wait for their receive", offered.iter().map(describe_offered)),
        ]
        .concat()
    }

    fn posted(&self, PostedReceive { pattern, bytes, .. }: &PostedReceive) -> String {
        let source = pattern.source.map_or("MPI_ANY_SOURCE".into(), |rank| rank.to_string());
        let tag = pattern.tag.map_or("MPI_ANY_TAG".into(), |tag| tag.to_string());
        let (on, room) = (self.on(pattern.context), amount(*bytes, "byte"));
        format!("source {source}, tag {tag}, {on}, room for {room}")
    }

    fn unexpected(&self, message: &UnexpectedMessage) -> String {
        let UnexpectedMessage { envelope, bytes, is_eager, .. } = message;
        let (source, tag, on) = (envelope.source, envelope.tag, self.on(envelope.context));
        let data =
            if *is_eager { "eager: the data is here" } else { "rendezvous: the sender waits" };
        format!("source {source}, tag {tag}, {on}, {} ({data})", amount(*bytes, "byte"))
    }

    fn on(&self, context: u64) -> String {
        match self.comms.find(context & !1).map(comm_of) {
            Some(comm) if comm.context == context => format!("on {}", comm.name),
            Some(comm) => format!("in a collective on {}", comm.name),
            None => format!("in context {context:#x}"),
        }
    }

    fn request(&self, handle: MPI_Request) -> Answer {
        let snapshot = self.rank.snapshot_of(handle).ok_or(match handle {
            MPI_REQUEST_NULL => "MPI_REQUEST_NULL: it has been completed, or never started.",
            _ => "That is not a live request.",
        })?;
        let pml = self.rank.progress.pml();
        let state = match snapshot.activity {
            None => "inactive until MPI_Start".into(),
            Some(Activity::Done | Activity::ReceiveFromNobody) => "complete as it started".into(),
            Some(Activity::Other(operation)) if operation.is_complete() => "complete".into(),
            Some(Activity::Other(_)) => "an operation of several steps, under way".into(),
            Some(Activity::Send(request)) => {
                match self.backlog.offered.iter().find(|send| send.request == request) {
                    Some(send) => {
                        format!("a send that waits for its receive: {}", describe_offered(send))
                    }
                    None if pml.peek(request).is_some() => "a send, complete".into(),
                    None => "a send whose data is leaving".into(),
                }
            }
            Some(Activity::Receive(request)) => {
                let posted = self.backlog.posted.iter().find(|receive| receive.request == request);
                match (posted, pml.peek(request)) {
                    (Some(receive), _) => format!("a posted receive: {}", self.posted(receive)),
                    (_, None) => "a receive that has matched, and whose data is coming".into(),
                    (_, Some(status)) if status.cancelled => "a receive, cancelled".into(),
                    (_, Some(status)) => format!(
                        "a receive, complete: source {}, tag {}, {}",
                        status.source,
                        status.tag,
                        amount(status.bytes_received, "byte")
                    ),
                }
            }
        };
        let kind = if snapshot.is_persistent { "Persistent request" } else { "Request" };
        Ok(vec![format!("{kind}: {state}")])
    }
}

fn describe_communicator(rank: &Rank, handle: MPI_Comm) -> Answer {
    let comm = rank.communicators.peek(handle).ok_or("That is not a live communicator.")?;
    let (name, size, pml) = (comm_of(&comm).name, comm.group.size(), comm.progress.pml());
    let heading = format!("{name}: rank {} of {size}, context {:#x}", comm.rank, comm.context);
    let no_route = match pml.name() {
        "ob1" if pml.backlog().is_some() => "unreachable",
        "ob1" => "not shown while ob1 is at work; `mpi table` has the BTLs",
        _ => "left to the network",
    };
    let routes = (0..comm.partners().size()).map(|partner| {
        let peer = comm.partners().peer(partner).unwrap_or(Peer(partner));
        let alias = if peer.0 == partner { String::new() } else { format!(" (world {peer})") };
        let route = pml.route(peer).map_or(no_route.into(), |route| {
            let layer = if pml.name() == "cm" { "mtl" } else { "btl" };
            format!("{layer} {}, eager up to {} bytes", route.btls.join("+"), route.eager_limit)
        });
        format!("rank {partner}{alias}: {route}")
    });
    let components = comm.collectives().components().into_iter().map(|(name, operations)| {
        let served = Vec::from_iter(operations.iter().map(|operation| operation.name()));
        match served.len() {
            count @ 7.. => format!("{name}: {} and {} more", served[..5].join(", "), count - 5),
            _ => format!("{name}: {}", served.join(", ")),
        }
    });
    let side = if comm.remote_group.is_some() { "the remote group's" } else { "its" };
    Ok([
        vec![heading],
        list(&format!("Ways from pml {} to {side} ranks", pml.name()), routes),
        list("Coll components, in the order that they are offered a call", components),
    ]
    .concat())
}

fn describe_offered(OfferedSend { to, bytes, .. }: &OfferedSend) -> String {
    format!("{} to world {to}", amount(*bytes, "byte"))
}

fn describe_datatype(datatype: &Datatype) -> Vec<String> {
    let layout = &datatype.layout;
    let mut lines = vec![format!(
        "{}: size {}, extent {}, lower bound {}, {}",
        datatype.name.text().as_deref().unwrap_or("Derived datatype"),
        layout.size(),
        layout.extent(),
        layout.lower_bound(),
        if datatype.is_committed.get() { "committed" } else { "not committed" },
    )];
    lines.push("One element's bytes, in the order that they are sent:".into());
    let mut runs = layout.runs(0..layout.size());
    let shown = runs.by_ref().take(MOST_SHOWN);
    lines.extend(shown.map(|(offset, len)| format!("  {len} at offset {offset}")));
    lines.extend(runs.next().map(|_| "  and more".into()));
    lines
}

fn list(title: &str, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let count = items.len();
    let mut lines = vec![format!("{title} ({count}){}", if count > 0 { ":" } else { "" })];
    lines.extend(items.take(MOST_SHOWN).map(|item| format!("  {item}")));
    lines.extend((count > MOST_SHOWN).then(|| format!("  and {} more", count - MOST_SHOWN)));
    lines
}
