//! Gathers limits from the headers that each state a part of one.

mod member;

use std::rc::Rc;

use self::member::Member;
use super::name::{Figure, Name};
use super::text::prefix;
use super::time::{SECOND_MS, delay, moment, unit_ms};
use super::value::{is_token, pieces};
use super::words::Words;
use crate::reading::{Moment, StatedLimit, Unit};

const MOST_LIMITS: usize = 16;
const MOST_HEADERS: usize = 64;
const LONGEST_NAME: usize = 48;

/// The limits of one answer, while its headers are read.
#[derive(Default)]
pub struct Limits<'a> {
    drafts: Vec<Draft<'a>>,
    policies: Vec<Member<'a>>,
    /// How many members each header had. One that is sent again goes on with its list.
    lengths: Vec<(&'a str, usize)>,
}

struct Draft<'a> {
    /// The first header that spoke of it.
    header: Rc<Name>,
    /// Its place in that header's list.
    index: usize,
    figures: Member<'a>,
}

impl<'a> Limits<'a> {
    /// Takes in one header. False if nothing in its value could be read.
    pub fn add(&mut self, name: &'a str, header: &Rc<Name>, figure: Figure, value: &'a str) -> bool {
        let earlier = self.lengths.iter().rfind(|(earlier, _)| earlier.eq_ignore_ascii_case(name));
        let mut index = earlier.map_or(0, |&(_, length)| length);
        let any = self.add_list(header, figure, value, &mut index);
        if self.lengths.len() < MOST_HEADERS {
            self.lengths.push((name, index));
        }
        any
    }

    fn add_list(&mut self, header: &Rc<Name>, figure: Figure, value: &'a str, index: &mut usize) -> bool {
        // A date has a comma of its own.
        if figure == Figure::Reset
            && let Some(reset) = moment(value, header.time_unit_ms)
            && (reset.absolute || !value.contains(','))
        {
            *index += 1;
            return self.add_member(header, *index - 1, Member { reset: Some(reset), ..Member::default() });
        }
        let mut any = false;
        for text in pieces(value, b',').take(MOST_LIMITS) {
            let member = Member::read(text, figure, header.time_unit_ms);
            let is_policy = member.has_window_parameter && member.limit.is_some() && member.remaining.is_none();
            if (is_policy || figure == Figure::Policy) && self.policies.len() < MOST_LIMITS {
                self.policies.push(member);
                any |= member.limit.is_some();
            }
            if figure != Figure::Policy && !(is_policy && *index > 0) {
                any |= self.add_member(header, *index, member);
            }
            *index += usize::from(!member.is_dictionary_entry);
        }
        any
    }

    fn add_member(&mut self, header: &Rc<Name>, index: usize, member: Member<'a>) -> bool {
        if member.is_empty() {
            return false;
        }
        let is_same = |draft: &&mut Draft| {
            draft.header.label == header.label
                && draft.header.is_standard == header.is_standard
                && draft.figures.name == member.name
                && (draft.index == index || !member.name.is_empty())
        };
        if let Some(draft) = self.drafts.iter_mut().find(is_same) {
            draft.figures.absorb(&member);
        } else if self.drafts.len() < MOST_LIMITS {
            self.drafts.push(Draft { header: Rc::clone(header), index, figures: member });
        }
        true
    }

    /// The limits that the headers came to.
    #[inline(never)]
    pub fn finish(mut self) -> Vec<StatedLimit> {
        for draft in &mut self.drafts {
            draft.complete(&self.policies);
        }
        while let Some((extra, home)) = self.find_restatement() {
            let figures = self.drafts[extra].figures;
            self.drafts[home].figures.absorb(&figures);
            self.drafts.remove(extra);
        }
        let mut limits: Vec<StatedLimit> = Vec::with_capacity(self.drafts.len());
        for draft in self.drafts.iter().filter(|draft| draft.figures.is_a_limit() && !draft.is_bare_size()) {
            let mut limit = draft.stated(self.policies.len() > 1);
            if limits.iter().any(|other| other.name == limit.name) {
                limit.name = format!("{}#{}", limit.name, limits.len() + 1);
            }
            limits.push(limit);
        }
        limits
    }

    /// A draft that only repeats or completes another, and that other.
    fn find_restatement(&self) -> Option<(usize, usize)> {
        let counted = self.drafts.iter().filter(|draft| draft.figures.has_counts()).count();
        self.drafts.iter().enumerate().find_map(|(at, extra)| {
            let is_home = |home: &Draft| {
                let (ours, theirs) = (&extra.figures, &home.figures);
                if !ours.has_counts() {
                    // One reset among several limits is that of the limit that ran out.
                    let is_meant = counted == 1 || (ours.reset.is_some() && theirs.remaining == Some(0.0));
                    theirs.has_counts() && theirs.reset.is_none() && is_meant
                } else if ours.is_size_of(theirs) {
                    let named_alike =
                        extra.header.label.rsplit_once('-').map_or("", |(start, _)| start) == home.header.label;
                    extra.header.unit == home.header.unit && (counted == 2 || named_alike)
                } else {
                    extra.header.is_standard && !home.header.is_standard && ours.agrees(theirs)
                }
            };
            Some((at, self.drafts.iter().position(is_home)?))
        })
    }
}

impl<'a> Draft<'a> {
    fn complete(&mut self, policies: &[Member<'a>]) {
        let own = &mut self.figures;
        let policy = match own.limit {
            _ if !own.name.is_empty() => policies.iter().find(|policy| policy.name == own.name),
            Some(_) => policies.iter().find(|policy| policy.limit == own.limit),
            None => policies.get(self.index).filter(|_| self.header.label.is_empty()),
        };
        if let Some(policy) = policy {
            own.absorb(policy);
        }
        own.window_ms = own.window_ms.or(self.header.window_ms);
        if let (None, Some(limit), Some(used)) = (own.remaining, own.limit, own.used) {
            own.remaining = Some((limit - used).max(0.0));
        }
    }

    /// A lone number under words of its own, as in `x-ratelimit-tier`, is no limit unless it completes one.
    fn is_bare_size(&self) -> bool {
        let figures = &self.figures;
        !self.header.label.is_empty()
            && self.header.unit == Unit::Requests
            && figures.reset.is_none()
            && figures.remaining.or(figures.window_ms).is_none()
    }

    fn stated(&self, has_several_policies: bool) -> StatedLimit {
        let figures = &self.figures;
        let named_window = || Words::of(figures.name).iter().find(|word| word.len() > 2).and_then(unit_ms);
        let window_ms =
            if figures.name.is_empty() { figures.window_ms } else { figures.window_ms.or_else(named_window) };
        StatedLimit {
            name: self.name(window_ms.filter(|_| has_several_policies)),
            unit: match figures.unit {
                "" | "requests" => self.header.unit.clone(),
                "concurrent-requests" => Unit::Concurrency,
                unit if is_token(unit) => Unit::Other(prefix(unit, LONGEST_NAME).to_ascii_lowercase()),
                _ => Unit::Other("units".to_owned()),
            },
            limit: figures.limit,
            remaining: figures.remaining,
            reset: figures.reset.map(|reset| within_window(reset, window_ms)),
            window_ms,
            refill_per_second: figures.refill.map(|units| units * SECOND_MS / figures.window_ms.unwrap_or(SECOND_MS)),
            cost: figures.cost,
        }
    }

    /// Where one set of headers speaks for whichever of several policies is nearest, the window tells them apart.
    fn name(&self, telling_window_ms: Option<f64>) -> String {
        let (label, given) = (&self.header.label, self.figures.name);
        let own = match telling_window_ms {
            _ if !given.is_empty() => prefix(given, LONGEST_NAME)
                .replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-"),
            Some(ms) if label.is_empty() => format!("{}s", (ms / SECOND_MS) as u64),
            _ if self.index > 0 => (self.index + 1).to_string(),
            _ => return label.clone(),
        };
        if label.is_empty() { own } else { format!("{label}-{own}") }
    }
}

/// A delay that is many windows long in seconds, and fits the window in milliseconds, was milliseconds.
fn within_window(reset: Moment, window_ms: Option<f64>) -> Moment {
    match window_ms {
        Some(window_ms) if !reset.absolute && reset.ms > 100.0 * window_ms && reset.ms <= SECOND_MS * window_ms => {
            delay(reset.ms / SECOND_MS, 1.0)
        }
        _ => reset,
    }
}
