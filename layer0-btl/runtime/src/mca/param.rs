//! The declaration of one parameter, and the grammar of its values.

/// One setting that a component offers, declared as a constant beside the code that reads it.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// `framework_component_what`, as in `--mca NAME VALUE`.
    pub name: &'static str,
    /// The value when nobody sets one, written as a user would write it.
    pub default: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Who should care, on the MPI_T scale: 1 to 3 users, 4 to 6 tuners, 7 to 9 developers.
    pub level: u8,
    /// One sentence.
    pub help: &'static str,
}

/// The values that a parameter takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// A whole number from the first to the second: decimal or hex, perhaps with k, m or g.
    Int(i64, i64),
    /// Yes or no, in any of the usual spellings.
    Bool,
    /// Anything.
    Text,
    /// One of these names, or its position in the list, counted from 0.
    Choice(&'static [&'static str]),
}

impl Kind {
    /// The number that `text` stands for (0 for free text), or else what would have been valid.
    pub fn parse(self, text: &str) -> Result<i64, String> {
        let text = text.trim().to_ascii_lowercase();
        match self {
            Kind::Text => Ok(0),
            Kind::Int(min, max) => integer(&text)
                .filter(|value| (min..=max).contains(value))
                .ok_or_else(|| format!("a whole number from {min} to {max}")),
            Kind::Bool => match text.as_str() {
                "t" | "true" | "y" | "yes" | "on" | "enabled" => Ok(1),
                "f" | "false" | "n" | "no" | "off" | "disabled" => Ok(0),
                number => integer(number)
                    .map(|value| i64::from(value != 0))
                    .ok_or_else(|| "true, false, 1 or 0".into()),
            },
            Kind::Choice(names) => (0..)
                .zip(names)
                .find(|&(number, name)| {
                    name.eq_ignore_ascii_case(&text) || integer(&text) == Some(number)
                })
                .map(|(number, _)| number)
                .ok_or_else(|| {
                    let choices: Vec<_> =
                        names.iter().enumerate().map(|(n, name)| format!("{name} ({n})")).collect();
                    format!("one of {}", choices.join(", "))
                }),
        }
    }
}

fn integer(text: &str) -> Option<i64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return i64::from_str_radix(digits, 16).ok();
    }
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale: i64 = match unit {
        "" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        "g" | "gb" | "gib" => 1 << 30,
        _ => return None,
    };
    digits.trim_end().parse::<i64>().ok()?.checked_mul(scale)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn integers_take_hex_and_units() {
        let any = Kind::Int(-5, i64::MAX);
        for (text, value) in
            [("12", 12), ("-5", -5), ("0x1F", 31), ("4k", 4096), (" 2 MiB", 2 << 20)]
        {
            assert_eq!(any.parse(text), Ok(value), "{text}");
        }
        for text in ["", "k", "1.5k", "-6", "12 monkeys", "9999999999999g"] {
            assert!(any.parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_choice_goes_by_name_or_number_and_lists_itself_when_wrong() {
        let kind = Kind::Choice(&["ignore", "linear"]);
        assert_eq!(kind.parse("Linear"), Ok(1));
        assert_eq!(kind.parse("1"), Ok(1));
        assert_eq!(Kind::Choice(&["TCP", "UDP"]).parse("UDP"), Ok(1));
        assert_eq!(kind.parse("2"), Err("one of ignore (0), linear (1)".into()));
    }
}
