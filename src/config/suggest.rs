//! The valid name that a mistyped one most likely meant.

use crate::read::text::{holds, prefix};
use crate::read::words::folded;

/// Longer than any valid name, and short enough that comparing costs nothing.
const LONGEST_COMPARED: usize = 64;

/// The name in `valid` that is closest to `given`, if any is close. Letter case and separators do not count.
pub fn nearest<'a>(given: &str, valid: &[&'a str]) -> Option<&'a str> {
    let given = folded(prefix(given, LONGEST_COMPARED));
    valid
        .iter()
        .filter_map(|&name| {
            let known = folded(name);
            let distance = strsim::osa_distance(&given, &known);
            let is_part = given.len().min(known.len()) >= 3 && (holds(&known, &given) || holds(&given, &known));
            (is_part || distance * 2 <= known.len()).then_some((distance, name))
        })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}
