//! Each event in plain words.

use std::fmt;

use glass_btl::{Event, is_collective_context};

use crate::units::{Count, ExactBytes};

/// What a fragment is for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "`sentence` has the words for each")]
pub enum Purpose {
    Eager,
    Envelope,
    ClearToSend,
    Data,
    Credit,
    Fetched,
    Cancellation,
    Lifeline,
}

impl Purpose {
    /// The tags from 1 are `ob1`'s, and those from 0x80 are the MTLs'.
    pub fn of(tag: u8) -> Purpose {
        match tag {
            1 | 0x80 => Purpose::Eager,
            2 | 0x81 => Purpose::Envelope,
            3 | 0x82 => Purpose::ClearToSend,
            5 | 0x86 => Purpose::Credit,
            6 => Purpose::Fetched,
            7 | 8 | 0x84 | 0x85 => Purpose::Cancellation,
            0x87 | 0x88 => Purpose::Lifeline,
            _ => Purpose::Data,
        }
    }
}

/// The five layers, and the kernel beneath them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "these are the layers' names")]
pub enum Layer {
    Mpi,
    Coll,
    Pml,
    Bml,
    Btl,
    Os,
}

impl Layer {
    /// From the top.
    pub const ALL: [Layer; 6] =
        [Layer::Mpi, Layer::Coll, Layer::Pml, Layer::Bml, Layer::Btl, Layer::Os];

    /// As a narration spells it.
    pub fn name(self) -> &'static str {
        ["mpi", "coll", "pml", "bml", "btl", "os"][self as usize]
    }

    /// The layer of this name, in any letter case.
    pub fn named(name: &str) -> Option<Layer> {
        Layer::ALL.into_iter().find(|layer| layer.name().eq_ignore_ascii_case(name.trim()))
    }

    /// The layer in whose name an event is told.
    pub fn of(event: &Event) -> Layer {
        match *event {
            // The BML reports its choice for each peer in the BTL framework's name.
            Event::Selection { framework: "btl", why, .. } if why.starts_with("it reaches") => {
                Layer::Bml
            }
            Event::Selection { framework, .. } => Layer::named(framework).unwrap_or(Layer::Pml),
            Event::Collective { .. } | Event::Team { .. } => Layer::Coll,
            Event::Note { layer, .. } => Layer::named(layer).unwrap_or(Layer::Pml),
            Event::Entered { .. } | Event::SetUp { .. } => Layer::Coll,
            Event::OneSided { .. } => Layer::Mpi,
            Event::FragmentSent { .. } => Layer::Btl,
            Event::SystemCall { .. } | Event::Sleep => Layer::Os,
            _ => Layer::Pml,
        }
    }
}

/// What happened. `times` events, whose bytes have been added up, may be narrated as one. `None` is
/// for an event that is not worth a line.
pub fn sentence(event: &Event, times: u64) -> Option<String> {
    let again = if times > 1 { format!(", {} times", Count(times)) } else { String::new() };
    Some(match *event {
        Event::Selection { framework: "coll", component, selected, why } => {
            // The call's own line has already named the communicator.
            let why = why.rsplit_once(" (communicator ").map_or(why, |(reason, _)| reason);
            match (selected, why.split_once(", for ")) {
                (true, Some((priority, list))) if list.len() > 60 => {
                    format!(
                        "{component} offers {priority}, for {} operations",
                        list.split(',').count()
                    )
                }
                (true, None) => format!("{component} {why}"),
                (true, _) => format!("{component} offers {why}"),
                (false, _) => format!("{component} declines: {why}"),
            }
        }
        Event::Selection { component, selected, why, .. } => {
            format!("{} {component}: {why}", if selected { "selects" } else { "passes over" })
        }
        Event::Collective { operation, component, algorithm, rule } => {
            format!("{component} runs this {operation} with the algorithm {algorithm}: {rule}")
        }
        Event::Send { to, context, tag, bytes, protocol, because, eager_limit, .. } => {
            let message = Message { bytes, context, tag };
            match because.ends_with("limit") {
                true => format!(
                    "sends {message} to {to}, {protocol}: {because} of {}",
                    ExactBytes(eager_limit)
                ),
                false => format!("sends {message} to {to}, {protocol}: {because}"),
            }
        }
        Event::Posted { context } if !is_collective_context(context) => {
            "finds no message for this receive yet, so it joins the posted queue".into()
        }
        Event::Unexpected { from, context, tag, bytes, .. } => {
            let message = Message { bytes, context, tag };
            format!("has no receive for {message} from {from}, so it joins the unexpected queue")
        }
        Event::Early { from, sequence, awaited } => format!(
            "sets message number {sequence} from {from} aside, unmatched: number {awaited} was \
             sent before it, and has not come"
        ),
        Event::Matched { from, context, tag, bytes, waited, .. } => {
            let how =
                if waited { "found in the unexpected queue" } else { "as soon as it arrives" };
            format!("matches {} from {from}, {how}", Message { bytes, context, tag })
        }
        Event::Cleared { to, bytes, .. } => {
            format!("hears that {to} has matched the message, and wants {}", ExactBytes(bytes))
        }
        Event::Arrived { from, bytes, fetched } => {
            let how = if fetched { ": we fetched them from its memory" } else { "" };
            format!("now has all {} from {from}{how}", ExactBytes(bytes))
        }
        Event::FragmentSent { btl, to, tag, bytes } => {
            let load = match Purpose::of(tag) {
                Purpose::Eager if bytes == 0 => "the envelope".into(),
                Purpose::Eager => format!("the envelope and {}", ExactBytes(bytes)),
                Purpose::Envelope => "the envelope alone".into(),
                Purpose::ClearToSend => "\"clear to send\"".into(),
                Purpose::Credit => "credit for more eager messages".into(),
                Purpose::Fetched => "\"I have fetched it\"".into(),
                Purpose::Cancellation => "word of a cancellation".into(),
                Purpose::Lifeline => "a sign of life".into(),
                Purpose::Data if times > 1 => {
                    format!("{} in {} fragments", ExactBytes(bytes), Count(times))
                }
                Purpose::Data => format!("a fragment of {}", ExactBytes(bytes)),
            };
            format!("{btl} carries {load} to {to}")
        }
        Event::SystemCall { btl: "sm", call: "sendto", peer, .. } => {
            format!("sendto() rings the doorbell of {peer}, which was asleep{again}")
        }
        Event::SystemCall { call, peer, bytes, .. } => {
            let way = if is_inward(call) { "from" } else { "to" };
            let calls = if times > 1 { format!(", in {} calls", Count(times)) } else { again };
            format!("{call}() moves {} {way} {peer}{calls}", ExactBytes(bytes))
        }
        Event::OneSided { verb, target, bytes, how } => {
            format!("{verb} {} in the window of {target} {how}", ExactBytes(bytes))
        }
        Event::Waited { on } => format!("waits until {on} has posted in shared memory"),
        Event::Note { text, .. } => text.into(),
        Event::Sleep => format!("sleeps in the kernel, with nothing to do but wait{again}"),
        _ => return None,
    })
}

/// Does this system call bring bytes in?
pub fn is_inward(call: &str) -> bool {
    call.contains("recv") || call.contains("read")
}

struct Message {
    bytes: usize,
    context: u64,
    tag: i32,
}

impl fmt::Display for Message {
    /// A collective's tag is internal, so it is not shown.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match is_collective_context(self.context) {
            true => write!(out, "{} (collective)", ExactBytes(self.bytes)),
            false => write!(out, "{} (tag {})", ExactBytes(self.bytes), self.tag),
        }
    }
}
