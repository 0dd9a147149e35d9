//! Words as a shell must see them.

use std::ffi::OsStr;

/// The words as one line that a POSIX shell splits into the same words.
pub fn join(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let words: Vec<_> =
        words.into_iter().map(|word| quote(&word.as_ref().to_string_lossy())).collect();
    words.join(" ")
}

/// CMake reads these lines too. It knows only double quotes, and only after the `-I` or `-L`.
fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "+,-./:=@_".contains(c)) {
        return word.into();
    }
    let flag = ["-I", "-L"].into_iter().find(|flag| word.starts_with(flag)).unwrap_or_default();
    let mut quoted = format!("{flag}\"");
    for character in word[flag.len()..].chars() {
        quoted.extend("\"\\$`".contains(character).then_some('\\'));
        quoted.push(character);
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_shell_gives_random_words_back_unchanged() {
        let pieces =
            ["-I", "a", " ", "\"", "'", "$", "`", "\\", "\n", ";", "*", "~", "é", "#", "("];
        let mut random = fastrand::Rng::with_seed(1);
        let words: Vec<String> = (0..500)
            .map(|_| (0..random.usize(..6)).map(|_| random.choice(pieces).unwrap()).collect())
            .collect();
        let script = format!("printf '%s\\0' {}", join(&words));
        let printed = Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), words);
    }
}
