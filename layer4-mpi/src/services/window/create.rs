//! Making a window: every rank learns the size of every part, and maps them all if it can.

use std::cell::Cell;
use std::rc::Rc;

use glass_btl::Event;
use glass_runtime::tuning::WIN_SHORTCUT;

use super::layout::{Layout, Offer};
use super::memory::Exposed;
use super::nearby::{Areas, Nearby};
use super::owner::Owner;
use super::reserve::is_overcommit_refused;
use super::segment::SharedSegment;
use super::shadow::Shadow;
use super::wire::Messenger;
use super::{Hints, Messages, Origin, Part, PredefinedAttributes, Server, Window};
use crate::abi::*;
use crate::base::error::Result;
use crate::objects::attribute::Value;
use crate::objects::communicator::Communicator;
use crate::objects::info::Info;
use crate::objects::rank::Rank;
use crate::services::diagnose::check::WindowCheck;

/// Where a window's memory comes from.
#[derive(Clone, Copy)]
pub enum Flavor {
    /// The program has it already, at this address.
    Create(Value),
    Allocate,
    /// It is allocated so that every rank can load and store it.
    Shared,
    /// The program will attach it.
    Dynamic,
}

impl Rank {
    /// `MPI_Win_create` and its like.
    pub fn create_window(
        &self,
        comm: &Communicator,
        flavor: Flavor,
        (size, disp_unit): (usize, c_int),
        info: &Info,
    ) -> Result<(MPI_Win, Rc<Window>)> {
        let (ours, kept) = (Offer::new(comm, flavor, size, disp_unit, info)?, self.services());
        let is_private = matches!(flavor, Flavor::Create(_) | Flavor::Dynamic);
        let spare = kept.spare_queues.borrow_mut().take_if(|it| is_private && it.suits(comm));
        let ours = Offer { spare: spare.as_ref().map_or(0, |it| it.context), ..ours };
        let offers = comm.allgather_value(ours)?;
        let spare = spare.filter(|_| offers.iter().all(|offer| offer.spare == ours.spare));
        let uses_sm = offers.iter().all(|offer| offer.uses_sm == 1);
        let layout =
            Layout::choose(comm, flavor, &offers, uses_sm, &|it| self.may_reserve_late(it))?;
        let Layout { bases, segment, allocation } = layout;
        let base = bases[comm.rank as usize].unwrap_or_default();
        let (comm, exposed) = (Rc::new(comm.dup()), Rc::new(Exposed::new(base, size)));
        comm.name.set("the window");
        let (mut shadow, mut check) = (None, None);
        if let Some(checker) = self.services().checker.clone()
            && let Some(id) = checker.admit_window(&comm)?
        {
            let made = make_shadow(&comm, flavor, &offers, &bases, &segment)?;
            check = Some(Box::new(WindowCheck::new(checker, id, offers.len(), made.clone())));
            shadow = Some(made);
        }
        let is_mapped = segment.is_some();
        let (mut segment, mut nearby, mut messages) = (segment.map(Rc::new), None, None);
        // The checker's copy of a private part is private too, so only its owner may write there.
        let areas = (uses_sm && !is_mapped && check.is_none())
            .then(|| spare.map_or_else(|| make_areas(&comm, &offers), |it| Ok(Some(it.areas))));
        let owner = Owner::new(comm.rank as usize, exposed.clone(), shadow);
        if let Some(areas) = areas.transpose()?.flatten() {
            segment = Some(areas.segment.clone());
            nearby =
                Some(Nearby::open(comm.clone(), areas, owner, base.addr(), &kept.kernel_copy)?);
        } else if !is_mapped || !uses_sm {
            let server = Server::start(Messenger(comm.clone()), owner);
            messages = Some(Messages { origin: Origin::new(Messenger(comm.clone())), server });
        }
        announce(&comm, is_mapped, nearby.is_some(), check.is_some() && uses_sm);
        let takes_shortcuts = self.progress.runtime().params.flag(&WIN_SHORTCUT)?
            && check.is_none()
            && messages.is_none();
        let parts = offers.iter().zip(bases).map(|(&Offer { size, disp_unit, .. }, base)| Part {
            base,
            size,
            disp_unit,
            permit: Cell::default(),
        });
        let flavor = match flavor {
            Flavor::Create(_) => MPI_WIN_FLAVOR_CREATE,
            Flavor::Allocate => MPI_WIN_FLAVOR_ALLOCATE,
            Flavor::Shared => MPI_WIN_FLAVOR_SHARED,
            Flavor::Dynamic => MPI_WIN_FLAVOR_DYNAMIC,
        };
        let (base, size, model) = (base.cast(), size as MPI_Aint, MPI_WIN_UNIFIED);
        let (epochs, polling, name, error_handler, attributes) = Default::default();
        let window = Rc::new(Window {
            handle: Cell::new(MPI_WIN_NULL),
            comm,
            parts: parts.collect(),
            exposed,
            segment,
            nearby,
            messages,
            takes_shortcuts,
            epochs,
            polling,
            facts: PredefinedAttributes { base, size, disp_unit, flavor, model },
            hints: Hints::new(info),
            name,
            error_handler,
            attributes,
            check,
            _allocation: allocation,
        });
        window.share_with_origins(base, size as usize);
        window.handle.set(self.services().windows.insert(window.clone())?);
        window.check.iter().for_each(|check| check.opened(&window));
        Ok((window.handle.get(), window))
    }
}

/// The shadow lies where the window does: in shared memory if origins update the window themselves.
fn make_shadow(
    comm: &Communicator,
    flavor: Flavor,
    offers: &[Offer],
    bases: &[Option<*mut u8>],
    segment: &Option<SharedSegment>,
) -> Result<Rc<Shadow>> {
    // In a shared window, a change may be any rank's store.
    let is_private = matches!(flavor, Flavor::Create(_) | Flavor::Allocate);
    let sizes = Vec::from_iter(offers.iter().map(|it| Shadow::covers(it.size, is_private)));
    let room = |(&offer, size)| Offer { size: Shadow::room_for(size), alignment: 8, ..offer };
    let offers = Vec::from_iter(offers.iter().zip(sizes.iter().copied()).map(room));
    let Layout { bases: copies, segment, allocation } = match segment {
        Some(_) => Layout::shared(comm, &offers, &|_| Ok(false))?,
        None => Layout::allocate(comm, offers[comm.rank as usize])?,
    };
    Ok(Rc::new(Shadow::new(comm.rank as usize, bases, &sizes, &copies, (segment, allocation))))
}

/// The locks and queues of a window that is not mapped, if there is shared memory to be had.
fn make_areas(comm: &Communicator, offers: &[Offer]) -> Result<Option<Areas>> {
    let size = Areas::bytes_each(offers.len());
    let offers = Vec::from_iter(offers.iter().map(|&offer| Offer { size, alignment: 8, ..offer }));
    // Few of these pages are ever touched, so they are not counted against the host's memory.
    match Layout::shared(comm, &offers, &|_| Ok(!is_overcommit_refused())) {
        Ok(Layout { bases, segment: Some(segment), .. }) => {
            segment.promised.set(0);
            Ok(Some(Areas::new(bases.into_iter().flatten().collect(), Rc::new(segment))))
        }
        Err(error) if error.is_fatal() => Err(error),
        _ => Ok(None),
    }
}

fn announce(comm: &Communicator, is_mapped: bool, is_nearby: bool, is_checked: bool) {
    let (component, why) = match () {
        _ if is_mapped => ("loads and stores", "every rank has mapped the whole window"),
        _ if is_nearby => ("copies", "the window's ranks share a host, but cannot map its memory"),
        _ if is_checked => ("messages", "--check must see each change to private memory"),
        _ => ("messages", "the window's ranks do not all share memory"),
    };
    let events = &comm.progress.runtime().events;
    events.emit(|| Event::Selection { framework: "mpi", component, selected: true, why });
}
