//! Cutting and comparing short texts, in fewer steps than the standard library takes in wasm.

/// The text before and after the first `separator`, which is ASCII.
pub fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = find(text.as_bytes(), separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// As `str::split_once`, for a short `part` that is not empty. The standard search adds a kilobyte to the wasm.
pub fn cut_out<'a>(text: &'a str, part: &str) -> Option<(&'a str, &'a str)> {
    let at = text.as_bytes().windows(part.len()).position(|bytes| bytes == part.as_bytes())?;
    Some((&text[..at], &text[at + part.len()..]))
}

/// As `str::contains`, by [`cut_out`].
pub fn holds(text: &str, part: &str) -> bool {
    cut_out(text, part).is_some()
}

/// As `str::replace`, by [`cut_out`].
pub fn replaced(mut text: &str, part: &str, by: &str) -> String {
    let mut done = String::new();
    while let Some((before, after)) = cut_out(text, part) {
        done = done + before + by;
        text = after;
    }
    done + text
}

/// As `str::split`, by [`cut`].
pub fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let piece;
        (piece, rest) = cut(text, separator).unzip();
        Some(piece.unwrap_or(text))
    })
}

/// Looks at eight bytes at a time, as `memchr` does where there are no vector instructions.
fn find(bytes: &[u8], wanted: u8) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, rest) = bytes.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        // The wanted bytes become zeros, and the first zero is the first to borrow its top bit.
        let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(wanted));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return Some(8 * index + zeros.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + rest.iter().position(|&byte| byte == wanted)?)
}

/// At most the first `most_bytes` of a text.
pub fn prefix(text: &str, most_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(most_bytes)]
}

/// As `==`, eight bytes at a time.
pub fn are_equal(one: &[u8], other: &[u8]) -> bool {
    let ((ours, our_rest), (theirs, their_rest)) = (one.as_chunks::<8>(), other.as_chunks::<8>());
    one.len() == other.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours == theirs) && our_rest == their_rest
}

/// Whether it is a letter of a common script, and so no space, punctuation or control. Unicode's own table is 2 kB.
pub fn is_letter(letter: char) -> bool {
    matches!(letter, 'a'..='z' | 'A'..='Z' | 'µ' | 'À'..='\u{5ff}' | '\u{620}'..='\u{1fff}' | '\u{3040}'..='\u{d7ff}')
}
