//! What each component says to the call.

use std::cell::RefCell;
use std::rc::Rc;

use glass_btl::Event;
use glass_runtime::mca::Params;

use super::cluster::lone_runtime;
use super::{Question, Refusal};
use crate::{Call, Choice, Collectives, Communicator, Framework, Style};

/// One component's part in the decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Its name.
    pub component: String,
    /// The highest is asked first.
    pub priority: i64,
    /// What it says.
    pub stance: Stance,
}

/// What a component says to a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stance {
    /// It would carry it out like this.
    Offers(Choice),
    /// It would not, for this reason.
    Declines(String),
    /// It is `sm`, which would take over after a communicator's first calls. It sends no messages,
    /// so the model cannot follow it.
    TakesLater,
}

/// Who gets `call`, and how.
pub(super) fn taker(side: &Collectives, call: &Call) -> Result<(String, Choice), Refusal> {
    let first = side.offers(call, Style::Blocking).next();
    let (component, choice) =
        first.ok_or_else(|| side.unserved(call.operation(), Style::Blocking))?;
    Ok((component.into(), choice))
}

/// Every component's verdict on rank 0, and the [`taker`].
pub(super) fn gather(
    question: &Question,
    params: &Params,
    side: &Collectives,
    call: &Call,
) -> Result<(Vec<Verdict>, String, Choice), Refusal> {
    let (component, choice) = taker(side, call)?;
    if let Some(ignored) = question.algorithm.filter(|_| !choice.rule.answers_an_order()) {
        return Err(Refusal::NotForced(ignored));
    }

    // Components give their reasons as events, so select once more with a listener.
    let (runtime, heard) = (lone_runtime(params.clone())?, Rc::new(RefCell::new(Vec::new())));
    let reasons = heard.clone();
    runtime.events.listen(move |event| {
        if let Event::Selection { component, selected, why, .. } = *event {
            let why = why.rsplit_once(" (communicator").map_or(why, |(why, _)| why);
            reasons.borrow_mut().push((component.to_owned(), (!selected).then(|| why.to_owned())));
        }
    });
    let framework = Framework::open(&runtime)?;
    let watched = Collectives::new(Communicator { framework, ..side.communicator().clone() });
    let (selected, operation) = (watched.components(), call.operation());
    let known = Vec::from_iter(crate::components().into_iter().flat_map(|info| info.params));

    let verdict = |(component, refusal): (String, Option<String>)| {
        let offer = side.offers(call, Style::Blocking).find(|(name, _)| *name == component);
        let serves = selected.iter().any(|it| it.0 == component && it.1.contains(&operation));
        let stance = match (offer, refusal, &*component) {
            (Some((_, choice)), ..) => Stance::Offers(choice),
            (_, Some(why), _) => Stance::Declines(why),
            (.., "libnbc") => Stance::Declines("it takes only nonblocking calls".into()),
            _ if !serves => Stance::Declines(format!("it has no {operation}")),
            _ if choice.rule.answers_an_order() => {
                Stance::Declines("the user has named an algorithm".into())
            }
            (.., "sm") => Stance::TakesLater,
            (.., "han") if question.hosts == question.ranks => {
                Stance::Declines("each rank has a host to itself".into())
            }
            _ => Stance::Declines("it leaves this call to others".into()),
        };
        let name = format!("coll_{component}_priority");
        let priority = known.iter().find(|param| param.name == name).expect("each has a priority");
        Ok(Verdict { component, priority: params.int(priority)?, stance })
    };
    let verdicts = heard.take().into_iter().map(verdict).collect::<Result<_, Refusal>>()?;
    Ok((verdicts, component, choice))
}
