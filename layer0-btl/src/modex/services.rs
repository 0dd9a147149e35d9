//! What a launcher offers beside the exchange of cards.

use super::Modex;
use super::pmi::field;

impl Modex {
    /// Which of the launcher's programs this process runs, if it says.
    pub fn program_number(&self) -> Option<i32> {
        self.ask_for_number("get_appnum", "appnum")
    }

    /// How many processes the launcher has room for, if it says.
    pub fn universe_size(&self) -> Option<i32> {
        self.ask_for_number("get_universe_size", "size")
    }

    /// A launcher that does not know refuses, or answers -1.
    fn ask_for_number(&self, command: &str, key: &str) -> Option<i32> {
        let reply = self.keeper.borrow_mut().launcher()?.ask(&format!("cmd={command}")).ok()?;
        field(&reply, key).ok()?.parse().ok().filter(|&number| number >= 0)
    }
}
