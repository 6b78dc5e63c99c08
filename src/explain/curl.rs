//! Reads what `curl -i` printed.

use super::input::Answer;
use crate::read::text::{cut, replaced, split};
use crate::read::value::is_token;

/// The final answer, after any interim ones, redirects, challenges and proxies' greetings.
pub fn last_answer(output: &str) -> Result<Answer, String> {
    let output = without_styles(output.trim_start_matches('\u{feff}'));
    let output = replaced(&replaced(&output, "\r\n", "\n"), "\r", "\n");
    let mut lines = output.lines().peekable();
    // A shell's prompt or curl's progress meter may come first.
    let mut status = lines
        .find_map(status_of)
        .ok_or("no HTTP response was found: expected a line such as \"HTTP/1.1 429\", as curl -i prints")?;
    let mut redirected = false;
    loop {
        let mut headers = String::new();
        while let Some(line) = lines.next_if(|line| status_of(line).is_none() && is_of_head(line)) {
            // A line without a name of its own continues the one before.
            headers.push(if has_name(line) { '\n' } else { ' ' });
            headers.push_str(line.trim());
        }
        while lines.next_if(|line| line.trim().is_empty()).is_some() {}
        match lines.peek().copied().and_then(status_of) {
            Some(next) => {
                redirected |= (300..400).contains(&status);
                status = next;
                lines.next();
            }
            None if status < 200 => return Err(format!("the output ends at an interim response, {status}")),
            None => return Ok(Answer { status, headers, body: lines.collect::<Vec<_>>().join("\n"), redirected }),
        }
    }
}

/// On a terminal curl prints the names of headers in bold, which a recording of the session keeps.
fn without_styles(output: &str) -> String {
    let mut pieces = split(output, b'\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain += piece.strip_prefix('[').and_then(|style| cut(style, b'm')).map_or(piece, |(_, rest)| rest);
    }
    plain
}

fn status_of(line: &str) -> Option<u16> {
    let mut words = line.split_whitespace();
    let is_http = words.next()?.get(..5)?.eq_ignore_ascii_case("HTTP/");
    words.next()?.parse().ok().filter(|status| is_http && (100..1000).contains(status))
}

fn has_name(line: &str) -> bool {
    line.split_once(':').is_some_and(|(name, _)| is_token(name.trim()) && !name.contains(['{', '[']))
}

/// The empty line that ends a head is sometimes lost in pasting.
fn is_of_head(line: &str) -> bool {
    !line.trim().is_empty()
        && !line.trim_start().starts_with(['{', '[', '<'])
        && (has_name(line) || line.starts_with([' ', '\t']))
}
