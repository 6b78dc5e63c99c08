//! Numbers, lists and labels, as header values spell them.

/// Where counts saturate: exact as a float, and a safe integer in every host.
const LARGEST_NUMBER: f64 = 1e15;

/// A plain decimal that is not negative: `12`, `0.493`, `2.0`. Anything else, such as `1e3` or `12abc`, is None.
pub fn number(text: &str) -> Option<f64> {
    decimal(text).map(|number| number.min(LARGEST_NUMBER))
}

/// Like [`number`], but large enough for epoch nanoseconds.
pub fn decimal(text: &str) -> Option<f64> {
    let (mut digits, mut divisor, mut in_fraction) = (None, 1.0, false);
    for byte in text.bytes() {
        match byte {
            b'.' if !in_fraction => in_fraction = true,
            b'0'..=b'9' if divisor >= 1e9 => {}
            b'0'..=b'9' => {
                digits = Some(digits.unwrap_or(0.0) * 10.0 + f64::from(byte - b'0'));
                divisor *= if in_fraction { 10.0 } else { 1.0 };
            }
            _ => return None,
        }
    }
    Some(f64::min(digits?, 1e30) / divisor)
}

/// A number as [`number`] reads it, rounded up to a millionth. A full float printer would add 12 kB to the wasm.
pub fn spelled(number: f64) -> String {
    let size = number.abs();
    let millionths = ((size.fract() * 1e6 - 0.25).ceil() as u64).min(999_999);
    let sign = if number < 0.0 { "-" } else { "" };
    format!("{sign}{}.{millionths:06}", size as u64).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `true` or `false`, in any letter case.
pub fn flag(text: &str) -> Option<bool> {
    [true, false].into_iter().find(|&flag| text.eq_ignore_ascii_case(if flag { "true" } else { "false" }))
}

/// The pieces of a list, without the space around them. A separator between double quotes parts nothing.
///
/// The IETF's fields go through this too, since servers send them in forms that a strict RFC 8941 parser refuses.
pub fn pieces(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let mut quoted = false;
        let end = text.bytes().position(|byte| {
            quoted ^= byte == b'"';
            byte == separator && !quoted
        });
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim_ascii())
    })
}

/// The text between a pair of double quotes, or all of it if it has none.
pub fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

/// Whether a text is one short printable word, and so fit for a log line.
pub fn is_token(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'' | b'<' | b'>' | b'\\' | b'`');
    (1..=128).contains(&text.len()) && text.bytes().all(is_plain)
}
