//! A fixed window of which others take another part each time. What they leave is a new quota in each window, so calls
//! go until one is refused, and then wait for the edge.

use super::guess::LARGEST_QUOTA;

/// A closure that ended before its window did speaks against it as much as so many changes speak for it.
const BREACH: f64 = 3.0;
/// One change may be a new limit, so it counts for so much less.
const FIRST_CHANGE: f64 = 0.7;
/// The next quota may lie outside the known ones by this part of their range, and by so many calls.
const MARGIN: (f64, f64) = (0.3, 0.5);
/// Where quotas are tried, as parts of their range.
const PARTS: [f64; 4] = [0.125, 0.375, 0.625, 0.875];

#[derive(Clone, Copy, Debug)]
pub struct Leftovers {
    /// The chance that the limit is such a window.
    pub chance: f64,
    /// The least and the most that was served before a refusal.
    least: f64,
    most: f64,
}

impl Default for Leftovers {
    fn default() -> Self {
        Self { chance: 0.0, least: LARGEST_QUOTA, most: 0.0 }
    }
}

impl Leftovers {
    pub fn refused_at(&mut self, load: f64) {
        (self.least, self.most) = (self.least.min(load - 1.0), self.most.max(load - 1.0));
    }

    /// Sets its chance, by how often the quota changed, was passed within a window, and has been the same since.
    pub fn weigh(&mut self, changes: f64, breaches: f64, agreed: f64) {
        let signs = (changes - BREACH * breaches - FIRST_CHANGE).max(0.0);
        self.chance = signs / (signs + agreed + 0.3);
    }

    /// Quotas that are equally likely for a window that has served `load` so far.
    pub fn quotas(&self, load: f64) -> [f64; 4] {
        let margin = MARGIN.0 * (self.most - self.least) + MARGIN.1;
        let (from, to) = (load.max(self.least - margin), load.max(self.most) + margin + 1.0);
        PARTS.map(|part| (from + part * (to - from)).floor().max(1.0))
    }
}
