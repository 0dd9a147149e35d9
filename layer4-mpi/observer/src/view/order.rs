//! In which round of its collective does a message travel?

use std::collections::{BTreeMap, HashMap};

use glass_coll::model::{self, Action};

use super::picture::{Message, Picture};

impl Picture {
    /// Gives each of these messages its round, as `glassmpi explain` counts them.
    pub fn number_rounds(&mut self, messages: &[usize]) {
        let Some(rounds) = self.replay(messages) else { return self.number_by_time(messages) };
        messages.iter().zip(rounds).for_each(|(&it, round)| self.messages[it].round = round);
    }

    /// `None` if the trace lacks a part of the order in which the ranks did things.
    fn replay(&self, messages: &[usize]) -> Option<Vec<usize>> {
        // The model's ranks are those that take part, in order.
        let ends = messages.iter().flat_map(|&it| [self.messages[it].from, self.messages[it].to]);
        let mut starts = BTreeMap::from_iter(ends.map(|rank| (rank, BTreeMap::new())));
        let places = HashMap::<_, _>::from_iter(starts.keys().copied().zip(0..));
        for (message, &number) in messages.iter().enumerate() {
            let Message { from, to, bytes, ref order, .. } = self.messages[number];
            let send = Action::Send { message, to: places[&to], bytes: bytes as usize };
            for (rank, action, order) in
                [(from, send, &order[0]), (to, Action::Receive { message }, &order[1])]
            {
                let (number, after) = order.as_ref()?;
                starts.get_mut(&rank)?.insert(number, (action, after));
            }
        }
        let actions_of = |starts: BTreeMap<&u32, (Action, &Vec<u32>)>| {
            let (mut actions, mut open) = (Vec::new(), HashMap::new());
            for (number, (start, after)) in starts {
                let awaited = after.iter().filter_map(|earlier| open.remove(earlier));
                actions.extend(awaited.map(|place| Action::Await { place }));
                open.insert(*number, actions.len());
                actions.push(start);
            }
            actions
        };
        model::replay(&Vec::from_iter(starts.into_values().map(actions_of)), messages.len())
    }

    /// An estimate: a rank sends one message a round, and each after all that it has received so far.
    fn number_by_time(&mut self, messages: &[usize]) {
        let mut steps = Vec::new();
        for &number in messages {
            let Message { send, matched, .. } = self.messages[number];
            steps.extend(send.map(|span| (self.spans[span].start, true, number)));
            steps.extend(matched.map(|span| (self.spans[span].end, false, number)));
        }
        steps.sort_unstable();
        let mut rounds = HashMap::new();
        for (_, is_send, number) in steps {
            let message = &mut self.messages[number];
            let reached =
                rounds.entry(if is_send { message.from } else { message.to }).or_insert(0);
            if is_send {
                (message.round, message.is_round_estimated) = (*reached + 1, true);
            }
            *reached = message.round.max(*reached);
        }
    }
}
