//! One member of a limit header's list: `100`, `32/40`, `100;w=60`, `remaining=3`, `"day";r=3;t=60`.

use crate::read::name::Figure;
use crate::read::text::{cut, cut_out};
use crate::read::time::{SECOND_MS, duration, moment, window_ms};
use crate::read::value::{number, pieces, unquoted};
use crate::reading::Moment;

/// The figures that a member gave.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member<'a> {
    /// The policy that it names.
    pub name: &'a str,
    pub unit: &'a str,
    pub limit: Option<f64>,
    pub remaining: Option<f64>,
    pub used: Option<f64>,
    pub reset: Option<Moment>,
    pub window_ms: Option<f64>,
    pub cost: Option<f64>,
    /// Units regained in each window, or each second if it has none.
    pub refill: Option<f64>,
    pub has_window_parameter: bool,
    /// It is one `key=value` of several that describe the same limit.
    pub is_dictionary_entry: bool,
}

impl<'a> Member<'a> {
    /// Reads a member of a header whose bare values are a `figure`.
    pub fn read(text: &'a str, figure: Figure, time_unit_ms: f64) -> Self {
        let mut member = Member::default();
        for (at, part) in pieces(text, b';').enumerate() {
            let Some((key, value)) = cut(part, b'=').filter(|_| !part.starts_with('"')) else {
                if !member.set(figure, unquoted(part), time_unit_ms) && text.contains('=') {
                    member.name = unquoted(part);
                }
                continue;
            };
            let (key, value) = (key.trim_ascii(), unquoted(value.trim_ascii()));
            if let Some(figure) = Figure::of_key(key) {
                member.set(figure, value, SECOND_MS);
                member.has_window_parameter |= figure == Figure::Window && at > 0;
                member.is_dictionary_entry |= text.len() == part.len();
            } else if key == "qu" {
                member.unit = value;
            } else if at == 0 && value.contains('/') && member.set(figure, value, time_unit_ms) {
                member.name = key;
            }
        }
        member
    }

    /// False if the text is no value for this figure.
    fn set(&mut self, figure: Figure, text: &str, time_unit_ms: f64) -> bool {
        let (slot, value) = match figure {
            Figure::Reset => {
                self.reset = moment(text, time_unit_ms);
                return self.reset.is_some();
            }
            Figure::Window => (&mut self.window_ms, window_ms(text, time_unit_ms)),
            Figure::Cost => (&mut self.cost, number(text)),
            Figure::Refill => (&mut self.refill, number(text).filter(|&units| units > 0.0)),
            Figure::Limit | Figure::Policy => (&mut self.limit, number(text)),
            Figure::Remaining => (&mut self.remaining, number(text)),
            Figure::Used => (&mut self.used, number(text)),
        };
        if value.is_none() && matches!(figure, Figure::Limit | Figure::Policy | Figure::Remaining | Figure::Used) {
            return self.set_pair(figure, text).is_some();
        }
        *slot = value;
        value.is_some()
    }

    /// A count with its limit (`32/40`) or its window (`100/min`, `100 per hour`, `100:120`), or a window alone.
    #[inline(never)]
    fn set_pair(&mut self, figure: Figure, text: &str) -> Option<()> {
        let Some((count, of)) = cut(text, b'/').or_else(|| cut(text, b':')).or_else(|| cut_out(text, " per ")) else {
            self.window_ms = Some(duration(text).filter(|window| figure == Figure::Limit && window.ms > 0.0)?.ms);
            return Some(());
        };
        let (count, of) = (Some(number(count.trim_ascii())?), of.trim_ascii());
        let limit = number(of).filter(|_| text.contains('/'));
        match limit {
            Some(_) => self.limit = limit,
            None => self.window_ms = Some(window_ms(of, SECOND_MS)?),
        }
        match figure {
            Figure::Remaining => self.remaining = count,
            Figure::Limit | Figure::Policy if limit.is_none() => self.limit = count,
            _ => self.used = count,
        }
        Some(())
    }

    /// Fills what is missing from another statement of the same limit.
    pub fn absorb(&mut self, other: &Member<'a>) {
        self.limit = self.limit.or(other.limit);
        self.remaining = self.remaining.or(other.remaining);
        self.used = self.used.or(other.used);
        self.window_ms = self.window_ms.or(other.window_ms);
        self.cost = self.cost.or(other.cost);
        self.refill = self.refill.or(other.refill);
        if self.unit.is_empty() {
            self.unit = other.unit;
        }
        // Of two spellings of one reset, the finer is better, and then the one that needs no clock.
        let flaws = |reset: Moment| (reset.grain_ms, reset.absolute);
        if other.reset.is_some_and(|theirs| self.reset.is_none_or(|ours| flaws(theirs) < flaws(ours))) {
            self.reset = other.reset;
        }
    }

    pub fn agrees(&self, other: &Member) -> bool {
        self.remaining == other.remaining && (self.limit.is_none() || self.limit == other.limit)
    }

    /// Whether this is only a size, and the other only a count that fits it.
    pub fn is_size_of(&self, other: &Member) -> bool {
        (self.remaining, other.limit) == (None, None)
            && self.reset.is_none()
            && other.remaining.is_some_and(|left| Some(left) <= self.limit)
            && self.window_ms.zip(other.window_ms).is_none_or(|(ours, theirs)| ours == theirs)
    }

    pub fn has_counts(&self) -> bool {
        self.limit.is_some() || self.remaining.is_some()
    }

    pub fn is_a_limit(&self) -> bool {
        self.has_counts() || self.reset.is_some()
    }

    pub fn is_empty(&self) -> bool {
        !self.is_a_limit() && self.used.or(self.window_ms).or(self.cost).or(self.refill).is_none()
    }
}
