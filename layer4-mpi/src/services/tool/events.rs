//! The layers' events, as `MPI_T` describes them: a type, and a row of 8-byte elements.

use std::ffi::CString;
use std::sync::LazyLock;
use std::time::Instant;

use glass_btl::{Event, Peer};

use crate::abi::*;

/// Every element is this wide: an `MPI_Count`, or as an `MPI_Aint` the address of a string.
pub const ELEMENT_SIZE: usize = 8;
/// The elements of these names are strings.
const TEXTS: [&str; 9] =
    ["framework", "component", "why", "btl", "call", "protocol", "operation", "algorithm", "rule"];

/// One kind of event. Its name begins with its framework's, and a counter of it is named in the plural.
pub struct EventType {
    pub name: &'static str,
    pub elements: &'static [&'static str],
    pub help: &'static str,
}

pub static EVENT_TYPES: [EventType; 11] = [
    EventType {
        name: "mca_selection",
        elements: &["framework", "component", "selected", "why"],
        help: "A framework has taken or refused a component.",
    },
    EventType {
        name: "btl_system_call",
        elements: &["btl", "call", "peer", "bytes"],
        help: "A transport has made a system call.",
    },
    EventType {
        name: "btl_fragment_sent",
        elements: &["btl", "peer", "bytes"],
        help: "A transport has been given a fragment.",
    },
    EventType {
        name: "pml_message_sent",
        elements: &["peer", "context", "tag", "bytes", "sequence", "protocol", "why"],
        help: "A message has been started.",
    },
    EventType {
        name: "pml_early_arrival",
        elements: &["peer", "context", "tag", "bytes", "sequence"],
        help: "A message has found no receive, and joined the unexpected queue.",
    },
    EventType {
        name: "pml_message_matched",
        elements: &["peer", "context", "tag", "bytes", "sequence", "waited"],
        help: "A message has met a receive, on arrival or after it had waited.",
    },
    EventType {
        name: "pml_receive_posted",
        elements: &["context"],
        help: "A receive has found no message, and joined the posted queue.",
    },
    EventType {
        name: "pml_rendezvous_cleared",
        elements: &["peer", "bytes", "sequence"],
        help: "The receiver of a rendezvous message has asked for its data.",
    },
    EventType {
        name: "pml_rendezvous_arrived",
        elements: &["peer", "bytes", "fetched"],
        help: "The last of a rendezvous message has come, or been fetched from its sender.",
    },
    EventType { name: "pml_sleep", elements: &[], help: "The rank sleeps in the kernel." },
    EventType {
        name: "coll_operation",
        elements: &["operation", "component", "algorithm", "rule"],
        help: "A collective operation starts.",
    },
];

pub fn datatype(element: &str) -> MPI_Datatype {
    if TEXTS.contains(&element) { MPI_AINT } else { MPI_COUNT }
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(i64),
    Text(&'a str),
}

/// Shows `visit` the event's place in [`EVENT_TYPES`] and its elements, if it has a place.
pub(super) fn translate(event: &Event, visit: impl FnOnce(usize, &[Value])) {
    use Value::{Number, Text};
    let peer = |peer: Peer| Number(peer.0.into());
    let size = |bytes: usize| Number(bytes as i64);
    let message = |other, context: u64, tag: i32, bytes, sequence: u32| {
        let [context, tag, sequence] = [context as i64, tag.into(), sequence.into()].map(Number);
        [peer(other), context, tag, size(bytes), sequence]
    };
    match *event {
        Event::Selection { framework, component, selected, why } => {
            visit(0, &[Text(framework), Text(component), Number(selected.into()), Text(why)]);
        }
        Event::SystemCall { btl, call, peer: other, bytes } => {
            visit(1, &[Text(btl), Text(call), peer(other), size(bytes)]);
        }
        Event::FragmentSent { btl, to, bytes, .. } => visit(2, &[Text(btl), peer(to), size(bytes)]),
        Event::Send { to, sequence, context, tag, bytes, protocol, because, .. } => {
            let message = message(to, context, tag, bytes, sequence);
            visit(3, &[&message[..], &[Text(protocol), Text(because)]].concat());
        }
        Event::Unexpected { from, sequence, context, tag, bytes } => {
            visit(4, &message(from, context, tag, bytes, sequence));
        }
        Event::Matched { from, sequence, context, tag, bytes, waited, .. } => {
            let message = message(from, context, tag, bytes, sequence);
            visit(5, &[&message[..], &[Number(waited.into())]].concat());
        }
        Event::Posted { context } => visit(6, &[Number(context as i64)]),
        Event::Cleared { to, sequence, bytes } => {
            visit(7, &[peer(to), size(bytes), Number(sequence.into())]);
        }
        Event::Arrived { from, bytes, fetched } => {
            visit(8, &[peer(from), size(bytes), Number(fetched.into())]);
        }
        Event::Sleep => visit(9, &[]),
        Event::Collective { operation, component, algorithm, rule } => {
            visit(10, &[operation, component, algorithm, rule].map(Text));
        }
        _ => {}
    }
}

/// What an `MPI_T_event_instance` names: a copy of an event, which outlives the layer's work.
pub struct Instance {
    pub(super) kind: usize,
    pub timestamp: MPI_Count,
    pub elements: Vec<[u8; ELEMENT_SIZE]>,
    /// What the elements that are strings point to.
    _texts: Vec<CString>,
}

impl Instance {
    pub(super) fn new(kind: usize, values: &[Value]) -> Instance {
        let mut texts = Vec::new();
        let element = |value: &Value| match *value {
            Value::Number(number) => number.to_ne_bytes(),
            Value::Text(text) => {
                texts.push(CString::new(text).unwrap_or_default());
                texts[texts.len() - 1].as_ptr().expose_provenance().to_ne_bytes()
            }
        };
        let elements = values.iter().map(element).collect();
        Instance { kind, timestamp: now(), elements, _texts: texts }
    }
}

/// The clock of the one source of events, in nanoseconds.
pub fn now() -> MPI_Count {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as MPI_Count
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn each_event_has_the_elements_that_its_type_describes() {
        let (peer, text) = (Peer(1), "text");
        let (to, from, sequence, context, tag, bytes) = (peer, peer, 2, 3, 4, 5);
        let (protocol, because) = (text, text);
        let events = [
            Event::Selection { framework: text, component: text, selected: true, why: text },
            Event::SystemCall { btl: text, call: text, peer, bytes },
            Event::FragmentSent { btl: text, to, tag: 0, bytes },
            Event::Send { to, sequence, context, tag, bytes, protocol, because, eager_limit: 0 },
            Event::Unexpected { from, sequence, context, tag, bytes },
            Event::Matched { from, sequence, receive: 0, context, tag, bytes, waited: true },
            Event::Posted { context },
            Event::Cleared { to, sequence, bytes },
            Event::Arrived { from, bytes, fetched: true },
            Event::Sleep,
            Event::Collective { operation: text, component: text, algorithm: text, rule: text },
        ];
        let mut kinds = Vec::new();
        for event in events {
            translate(&event, |kind, values| {
                kinds.push(kind);
                assert_eq!(values.len(), EVENT_TYPES[kind].elements.len());
                for (value, &name) in values.iter().zip(EVENT_TYPES[kind].elements) {
                    let numbered = ["", "peer", "sequence", "context", "tag", "bytes"];
                    let expected = numbered.iter().position(|it| *it == name).unwrap_or(1);
                    match value {
                        Value::Text(_) => assert_eq!(datatype(name), MPI_AINT),
                        Value::Number(number) => {
                            assert_eq!((datatype(name), *number), (MPI_COUNT, expected as i64));
                        }
                    }
                }
            });
        }
        assert_eq!(kinds, Vec::from_iter(0..EVENT_TYPES.len()));
    }
}
