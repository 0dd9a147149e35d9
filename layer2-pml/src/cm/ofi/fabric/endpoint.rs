//! Opening an endpoint, with the address vector that names its peers and the completion queue on
//! which it reports.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use glass_btl::{Error, Result, Sleep};
use glass_os::Descriptor;
use slab::Slab;

use super::abi::*;
use super::memory::Pool;
use super::operations::{Fault, Key, Operation};
use super::{Limits, Offer};

/// No provider's address is longer.
const LONGEST_NAME: usize = 512;

/// A peer's place in the address vector.
#[derive(Clone, Copy, Debug)]
pub struct Address(pub(super) u64);

/// One of libfabric's objects, which is closed when it is dropped. `T` begins with a `fid`.
pub(super) struct Object<T>(pub *mut T);

/// Whatever must outlive the endpoint and all registered memory.
pub(super) struct Domain {
    pub domain: Object<fid_domain>,
    fabric: Object<fid_fabric>,
    pub offer: Offer,
    /// The regions that are registered, by a number that serves as the key if we must supply one.
    pub regions: RefCell<BTreeMap<u64, Object<fid_mr>>>,
    pub next_region: Cell<u64>,
}

/// Our end of the network. Each operation carries a `P`, which says what it was for.
///
/// Fields are dropped in this order: once `ep` is closed, the provider uses no operation's memory.
pub struct Endpoint<P> {
    pub(super) ep: Object<fid_ep>,
    pub(super) operations: Slab<Operation<P>>,
    pub(super) finished: VecDeque<(Option<Key>, Result<usize, Fault>)>,
    /// Once the provider has answered a peek: did it find a message?
    pub(super) peeked: Option<bool>,
    pub(super) peek_context: Box<fi_context2>,
    pub(super) pool: Rc<Pool>,
    pub(super) cq: Object<fid_cq>,
    av: Object<fid_av>,
    pub(super) domain: Rc<Domain>,
    /// Readable when the provider has work, if it has such a thing.
    wait_object: Option<Descriptor>,
}

impl<T> Object<T> {
    /// `open` stores a new object, or returns an error.
    pub fn open(
        offer: &Offer,
        call: &str,
        open: impl FnOnce(*mut *mut T) -> c_int,
    ) -> Result<Self> {
        let mut object = ptr::null_mut();
        offer.check(call, open(&mut object))?;
        Ok(Object(object))
    }

    pub fn fid(&self) -> *mut fid {
        self.0.cast()
    }

    pub fn bind<U>(&self, other: &Object<U>, flags: u64) -> c_int {
        // SAFETY: both are open.
        unsafe { ((*(*self.fid()).ops).bind)(self.fid(), other.fid(), flags) }
    }

    pub fn enable(&self) -> c_int {
        // SAFETY: it is open, and this command has no argument.
        unsafe { ((*(*self.fid()).ops).control)(self.fid(), FI_ENABLE, ptr::null_mut()) }
    }
}

impl<T> Drop for Object<T> {
    fn drop(&mut self) {
        // SAFETY: it is open, and nobody uses it again.
        unsafe { ((*(*self.fid()).ops).close)(self.fid()) };
    }
}

impl Offer {
    pub(super) fn check(&self, call: &str, outcome: c_int) -> Result<()> {
        if outcome >= 0 {
            return Ok(());
        }
        Err(Error::System(format!(
            "{call} failed in libfabric's provider {} on {}: {}; FI_LOG_LEVEL=warn in the \
             environment may tell more",
            self.provider,
            self.domain,
            self.library.describe(-outcome)
        )))
    }
}

impl<P> Endpoint<P> {
    /// Takes an offer up, for a job of so many `peers`. No bounce buffer will exceed `longest`.
    pub fn open(offer: Offer, peers: usize, longest: usize) -> Result<Endpoint<P>> {
        let (info, none) = (offer.info, ptr::null_mut());
        // SAFETY: each call gets an object that has just been opened, and attributes of its type.
        unsafe {
            let fabric = Object::open(&offer, "fi_fabric", |new| {
                (offer.library.fabric)((*info).fabric_attr, new, none)
            })?;
            let domain = Object::open(&offer, "fi_domain", |new| {
                ((*(*fabric.0).ops).domain)(fabric.0, info, new, none)
            })?;
            let make = (*domain.0).ops;
            let av = Object::open(&offer, "fi_av_open", |new| {
                let mut attributes = fi_av_attr { count: peers, ..Default::default() };
                ((*make).av_open)(domain.0, &mut attributes, new, none)
            })?;
            let open_cq = |wait_obj| {
                let format = FI_CQ_FORMAT_TAGGED;
                let mut attributes = fi_cq_attr { format, wait_obj, ..Default::default() };
                Object::open(&offer, "fi_cq_open", |new| {
                    ((*make).cq_open)(domain.0, &mut attributes, new, none)
                })
            };
            let (cq, wait_object) = match open_cq(FI_WAIT_FD).ok().and_then(with_descriptor) {
                Some((cq, descriptor)) => (cq, Some(descriptor)),
                None => (open_cq(FI_WAIT_NONE)?, None),
            };
            let ep = Object::open(&offer, "fi_endpoint", |new| {
                ((*make).endpoint)(domain.0, info, new, none)
            })?;
            offer.check("fi_ep_bind", ep.bind(&av, 0))?;
            offer.check("fi_ep_bind", ep.bind(&cq, FI_SEND | FI_RECV))?;
            offer.check("fi_enable", ep.enable())?;

            let (regions, next_region) = Default::default();
            let domain = Rc::new(Domain { domain, fabric, offer, regions, next_region });
            let (operations, finished, peeked, peek_context) = Default::default();
            let pool = Pool::new(longest);
            Ok(Endpoint {
                ep,
                operations,
                finished,
                peeked,
                peek_context,
                pool,
                cq,
                av,
                domain,
                wait_object,
            })
        }
    }

    pub fn offer(&self) -> &Offer {
        &self.domain.offer
    }

    pub fn limits(&self) -> &Limits {
        &self.domain.offer.limits
    }

    /// What a peer must [insert](Endpoint::insert) in order to reach this endpoint.
    pub fn name(&self) -> Result<Vec<u8>> {
        let (mut name, mut len) = (vec![0; LONGEST_NAME], LONGEST_NAME);
        // SAFETY: the endpoint is open, and there is room for `len` bytes.
        let outcome =
            unsafe { ((*(*self.ep.0).cm).getname)(self.ep.fid(), name.as_mut_ptr(), &mut len) };
        self.offer().check("fi_getname", outcome)?;
        name.truncate(len);
        Ok(name)
    }

    /// Adds a peer to the address vector, unless the provider refuses its name.
    pub fn insert(&mut self, name: &[u8]) -> Option<Address> {
        // The provider reads as much as it likes, and some names are strings.
        let mut padded = vec![0; LONGEST_NAME + 1];
        padded[..LONGEST_NAME].get_mut(..name.len())?.copy_from_slice(name);
        let (av, mut address) = (self.av.0, FI_ADDR_UNSPEC);
        // SAFETY: the vector is open, and gets one name and room for one address.
        let inserted = unsafe {
            ((*(*av).ops).insert)(av, padded.as_ptr(), 1, &mut address, 0, ptr::null_mut())
        };
        (inserted == 1).then_some(Address(address))
    }

    /// Has `sleep` end when the provider has work. False if it cannot tell.
    // ANCHOR: trywait
    pub fn arm(&mut self, sleep: &mut Sleep) -> bool {
        let Some(descriptor) = self.wait_object else { return false };
        let fabric = self.domain.fabric.0;
        // SAFETY: both objects are open.
        let answer = unsafe { ((*(*fabric).ops).trywait)(fabric, &mut self.cq.fid(), 1) };
        if answer == 0 {
            sleep.until_readable(descriptor);
        }
        answer == 0
    }
    // ANCHOR_END: trywait
}

impl<P> Drop for Endpoint<P> {
    /// A region must outlive the operations that use it. But one that is bound to the endpoint must
    /// also be closed before it, so then the receives are taken back first.
    fn drop(&mut self) {
        if self.limits().binds_regions {
            self.cancel_all();
            self.domain.regions.take();
        }
    }
}

fn with_descriptor(cq: Object<fid_cq>) -> Option<(Object<fid_cq>, Descriptor)> {
    let mut descriptor: Descriptor = -1;
    // SAFETY: the queue is open, and with FI_WAIT_FD this command stores an `int`.
    let outcome =
        unsafe { ((*(*cq.fid()).ops).control)(cq.fid(), FI_GETWAIT, (&raw mut descriptor).cast()) };
    (outcome == 0 && descriptor >= 0).then_some((cq, descriptor))
}
