//! Comparing output with what a page shows, where `[..]` is any text and `...` is any lines.

const ANY_TEXT: &str = "[..]";
const ANY_LINES: &str = "...";

/// What the page should show for `printed`: `shown` itself if that fits.
pub fn reconcile(shown: &[String], printed: &str, any_order: bool) -> Vec<String> {
    let patterns: Vec<_> = shown.iter().map(|line| line.trim_end()).collect();
    let mut lines: Vec<_> = printed.trim_end().lines().map(str::trim_end).collect();
    if if any_order { fit_shuffled(&patterns, &lines) } else { fit(&patterns, &lines) } {
        return shown.to_vec();
    }
    if any_order {
        lines.sort_unstable();
    }
    let keep_pattern = |line| patterns.iter().copied().find(|it| fits(it, line)).unwrap_or(line);
    lines.into_iter().map(keep_pattern).map(String::from).collect()
}

fn fits(pattern: &str, line: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once(ANY_TEXT) else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|skipped| line.get(skipped..)).any(|rest| fits(pattern, rest))
    })
}

fn fit(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        ([ANY_LINES, patterns @ ..], _) => (0..=lines.len()).any(|n| fit(patterns, &lines[n..])),
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            fits(pattern, line) && fit(patterns, lines)
        }
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

fn fit_shuffled(patterns: &[&str], lines: &[&str]) -> bool {
    let mut wanted: Vec<_> = patterns.iter().filter(|pattern| **pattern != ANY_LINES).collect();
    // The most exact patterns choose first, so that a loose one does not take their line.
    wanted.sort_by_key(|it| (it.contains(ANY_TEXT), usize::MAX - it.len()));
    let mut left = lines.to_vec();
    let all_found = wanted.into_iter().all(|pattern| {
        left.iter().position(|line| fits(pattern, line)).map(|at| left.remove(at)).is_some()
    });
    all_found && (left.is_empty() || patterns.contains(&ANY_LINES))
}

/// A comparison that accepted everything would make every replay pass.
pub fn check_itself() {
    for (shown, printed, in_order, shuffled) in [
        ("a\nb", "a\nb\n", true, true),
        ("a\nb", "b\na", false, true),
        ("a", "a\na", false, false),
        ("a\na", "a", false, false),
        ("", "a", false, false),
        ("port [..] of [..]", "port 4242 of é", true, true),
        ("port [..].", "port 4242", false, false),
        ("[..]\na", "a\nb", false, true),
        ("a\n...\nd", "a\nb\nc\nd", true, true),
        ("a\n...\nd", "a\nb\nc", false, false),
    ] {
        let lines: Vec<_> = shown.lines().map(String::from).collect();
        let accepted = [false, true].map(|order| reconcile(&lines, printed, order) == lines);
        assert_eq!(accepted, [in_order, shuffled], "{shown:?} against {printed:?}");
    }
}
