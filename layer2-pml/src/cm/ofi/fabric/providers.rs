//! Bargaining with `fi_getinfo`: we say what we need and what we can put up with, and each provider
//! that agrees answers with its limits.

use std::ffi::{CStr, CString};
use std::{iter, ptr};

use super::Library;
use super::abi::*;
use super::library::text;

/// One provider's offer to serve one of its domains: a card, or a network interface.
pub struct Offer {
    /// Such as `verbs;ofi_rxm`, which is the layer `ofi_rxm` over the provider `verbs`.
    pub provider: String,
    pub domain: String,
    pub limits: Limits,
    pub(super) library: Library,
    pub(super) info: *mut fi_info,
}

/// What differs from one provider to the next.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many of a tag's low bits take part in matching.
    pub tag_bits: u32,
    /// The longest message.
    pub max_msg_size: usize,
    /// The longest that it copies at once, so that no completion need be awaited.
    pub inject_size: usize,
    /// How many separate runs of memory one message may have.
    pub iov_limit: usize,
    /// How many receives it can hold.
    pub receives: usize,
    pub needs_registration: bool,
    pub reach: Reach,
    pub(super) binds_regions: bool,
}

/// Where an endpoint's peers may be. Some cards cannot reach their own host, and are of no use to us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Reach {
    ThisHost = FI_LOCAL_COMM,
    AnyHost = FI_LOCAL_COMM | FI_REMOTE_COMM,
}

// ANCHOR: hints
/// # Safety
/// `hints` is fresh from `fi_dupinfo`, so it has all its parts.
unsafe fn fill_in(hints: &mut fi_info, reach: Reach) {
    // SAFETY: the caller's promise.
    let (tx, rx, ep, domain) = unsafe {
        (&mut *hints.tx_attr, &mut *hints.rx_attr, &mut *hints.ep_attr, &mut *hints.domain_attr)
    };
    // What we need: reliable tagged messages, in order, and a refusal when a queue is full.
    ep.r#type = FI_EP_RDM;
    hints.caps = FI_TAGGED | reach as u64;
    (tx.msg_order, rx.msg_order) = (FI_ORDER_SAS, FI_ORDER_SAS);
    (tx.op_flags, rx.op_flags) = (FI_COMPLETION, FI_COMPLETION);
    domain.resource_mgmt = FI_RM_ENABLED;
    // What we promise: one thread at a time, which keeps calling.
    domain.threading = FI_THREAD_DOMAIN;
    domain.data_progress = FI_PROGRESS_MANUAL;
    // What it may ask of us: room of its own in each operation, and registered memory.
    hints.mode = FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV;
    domain.mr_mode =
        FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_VIRT_ADDR;
}
// ANCHOR_END: hints

impl Library {
    /// The offers of one provider, or of all, with the one that libfabric thinks best first.
    pub fn offers(&self, provider: Option<&str>, reach: Reach) -> Vec<Offer> {
        self.offers_at(provider, reach, None)
    }

    /// The same, for an endpoint with this IP `address` if there is one.
    pub fn offers_at(
        &self,
        provider: Option<&str>,
        reach: Reach,
        address: Option<&CStr>,
    ) -> Vec<Offer> {
        let (node, flags) = address.map_or((ptr::null(), 0), |it| (it.as_ptr(), FI_SOURCE));
        let provider = provider.map(|name| CString::new(name).unwrap_or_default());
        // SAFETY: `fi_dupinfo` gives zeroed hints for null. They borrow the name only during the
        // call, and each list is freed once, after its entries have been copied.
        unsafe {
            let Some(hints) = (self.dupinfo)(ptr::null()).as_mut() else { return Vec::new() };
            fill_in(hints, reach);
            (*hints.fabric_attr).prov_name =
                provider.as_ref().map_or(ptr::null(), |it| it.as_ptr());
            let (version, mut list) = (self.interface_version(), ptr::null_mut());
            (self.getinfo)(version, node, ptr::null(), flags, hints, &mut list);
            (*hints.fabric_attr).prov_name = ptr::null();
            (self.freeinfo)(hints);
            let entries = iter::successors(list.as_ref(), |entry| entry.next.as_ref());
            let offers = entries.filter_map(|entry| Offer::copy(*self, entry, reach)).collect();
            (self.freeinfo)(list);
            offers
        }
    }
}

impl Offer {
    /// # Safety
    /// `entry` is from `fi_getinfo`, so it has all its parts.
    unsafe fn copy(library: Library, entry: &fi_info, reach: Reach) -> Option<Offer> {
        // SAFETY: the caller's promise.
        unsafe {
            let (tx, rx, ep) = (&*entry.tx_attr, &*entry.rx_attr, &*entry.ep_attr);
            let (domain, info) = (&*entry.domain_attr, (library.dupinfo)(entry).as_mut()?);
            let (provider, name) = (text((*entry.fabric_attr).prov_name), text(domain.name));
            // If a receive takes an unexpected message while another is half there, `ofi_rxd` gives
            // it that one's remaining packets. What it can inject is one packet.
            let is_fragile = provider.ends_with("ofi_rxd");
            let limits = Limits {
                // The format begins with a zero for each bit that the provider keeps for itself.
                tag_bits: ep.mem_tag_format.checked_ilog2().map_or(64, |highest| highest + 1),
                max_msg_size: if is_fragile { tx.inject_size } else { ep.max_msg_size },
                inject_size: tx.inject_size,
                iov_limit: tx.iov_limit.min(rx.iov_limit),
                receives: rx.size,
                needs_registration: domain.mr_mode & FI_MR_LOCAL != 0,
                reach,
                binds_regions: !domain.mr_mode & (FI_MR_LOCAL | FI_MR_ENDPOINT) == 0,
            };
            Some(Offer { provider, domain: name, limits, library, info })
        }
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        // SAFETY: it is our own copy.
        unsafe { (self.library.freeinfo)(self.info) }
    }
}
