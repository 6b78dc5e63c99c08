//! The words in which APIs speak of limits. Phrases are parted by `|`, and `*` ends a stem.

use crate::read::body::without_namespace;
use crate::read::value::is_token;
use crate::read::words::{Words, is_among};

const THROTTLE_CODES: &str = "rate limit*|ratelimit*|throttl*|too many requests|toomanyrequests|too many calls|\
    too many api|too many concurrent|too many write*|too many read*|slow down|slowdown|rate exceeded|request limit|requests limit|call limit|\
    calls limit|api limit|query limit|throughput exceeded|qps|request rate|spike arrest|too frequent*|too fast|\
    concurrency limit|frequency limit|flood wait|over rate|over query limit";
/// What may follow such a phrase in a code that reports a refusal. `rate_limit_not_found` reports none.
const THROTTLE_ENDINGS: &str = "exceeded|exceed|reached|hit|error|exception|violation|fault|user|api|global|requests|\
    request|calls|per|second|minute|hour|day|daily|month|monthly|rate|limit|limited|quota|exhausted|operations|429";
const THROTTLE_MESSAGES: &str = "too many requests|too many calls|too many api|too many concurrent|rate limited|\
    ratelimited|throttled|slow down|rate exceeded|too frequent*|too quickly|too fast|over rate limit|too much request*";
const LIMITS_ON_CALLS: &str = "rate limit*|ratelimit*|request limit*|requests limit*|call limit*|calls limit*|\
    api limit*|request rate|requests per|calls per|queries per|qps|throttl*";
const EXCEEDED: &str = "exceed*|reached|hit|surpassed|triggered|exhausted";
/// The limit is somebody else's or is not on calls, or the error is about a setting that is named after one.
const OTHER_MATTERS: &str = "invalid|must|upstream|downstream|backend|provider|partial*|exchange|interest|tax|\
    shipping|heart|frame|bit|sample|field|parameter|config*|setting*|not found";

const LONG_PERIODS: &str = "daily|day|days|for today|requests today|calls today|today s|tomorrow|24 hour*|24h|\
    weekly|week|monthly|month|yearly|annual*|billing cycle|billing period|lifetime|total requests limit";
const SHORT_PERIODS: &str = "second|minute|per sec|per min|secondly|minutely|burst|qps|rpm|tpm|rps|concurren*";
const ALLOWANCES: &str = "limit*|quota*|allowance|requests|calls|usage|cap|credits";
const MONEY_CODES: &str = "billing|credit|credits|balance|payment|budget|spend|spending|funds|insufficient quota";
const MONEY_MESSAGES: &str = "insufficient credit*|insufficient quota|insufficient balance|insufficient funds|\
    out of credit*|out of api credits|no credit*|no more credits|enough credit*|credit balance|credits exhausted|\
    credits are depleted|credits remaining|available credits|your credits|spend limit|spending limit|spending cap|\
    budget|hard limit|billing limit|payment required|top up|recharge";

const IN_PROGRESS: &str = "in progress|outstanding|processing|being processed|in flight|concurrent*|still|\
    key in use|pending|locked";
const MISMATCH: &str = "different|mismatch*|match|reuse*";
/// Words that only repeat the status, and so explain nothing.
const EMPTY_WORDS: &str = "error|fail|failed|false|forbidden|bad|request|service|temporarily|unavailable|conflict|about|\
    blank|400|403|409|503";

/// The codes and messages of one error.
pub struct Sayings {
    codes: Vec<Words>,
    messages: Vec<Words>,
    labels: Vec<Words>,
}

impl Sayings {
    pub fn new(codes: &[&str], messages: &[&str], labels: &[&str]) -> Self {
        const MOST_OF_EACH: usize = 24;
        let words = |texts: &[&str]| texts.iter().take(MOST_OF_EACH).map(|text| Words::of(text)).collect();
        // A sentence where a code belongs is a message, unless it is as short as a code.
        let is_code = |code: &&str| is_token(code) || code.split_ascii_whitespace().count() <= 4;
        let codes: Vec<&str> = codes.iter().copied().filter(is_code).map(without_namespace).collect();
        Sayings { codes: words(&codes), messages: words(messages), labels: words(labels) }
    }

    fn any(&self, test: fn(&Words) -> bool) -> bool {
        self.codes.iter().chain(&self.messages).any(test)
    }

    fn mention(&self, phrases: &str) -> bool {
        self.codes.iter().chain(&self.messages).chain(&self.labels).any(|words| words.has(phrases))
    }

    /// A code says that a limit on calls refused this one.
    pub fn have_throttle_code(&self) -> bool {
        self.codes.iter().any(|code| {
            let ends_well = |rest: &str| rest.split_ascii_whitespace().all(|word| is_among(word, THROTTLE_ENDINGS));
            code.after(THROTTLE_CODES).is_some_and(ends_well) && !code.has(OTHER_MATTERS)
        })
    }

    /// A message reads like a refusal by a limit on calls.
    pub fn sound_throttled(&self) -> bool {
        self.any(|words| {
            (words.has(THROTTLE_MESSAGES) || (words.has(LIMITS_ON_CALLS) && words.has(EXCEEDED)))
                && !words.has(OTHER_MATTERS)
        })
    }

    /// They name some cause of the error that is not a limit.
    pub fn give_another_cause(&self) -> bool {
        !self.say_nothing()
            && !self.any(|words| words.has("limit*|quota*|throttl*|too many") && !words.has(OTHER_MATTERS))
    }

    pub fn say_nothing(&self) -> bool {
        !self.any(|words| !words.are_all(EMPTY_WORDS))
    }

    /// The limit that was hit lasts a day or more. A message may list every limit, so codes and labels outrank it.
    pub fn name_long_period(&self) -> bool {
        let is_long = |words: &Words| words.has(LONG_PERIODS) && words.has(ALLOWANCES);
        if self.codes.iter().chain(&self.labels).any(|words| words.has(SHORT_PERIODS)) {
            return false;
        }
        self.labels.iter().any(|label| label.has(LONG_PERIODS))
            || self.codes.iter().any(is_long)
            || (self.messages.iter().any(is_long) && !self.mention(SHORT_PERIODS))
    }

    /// A code says that a daily or monthly allowance of calls is used up.
    pub fn have_long_period_code(&self) -> bool {
        self.codes.iter().any(|code| {
            code.has(LONG_PERIODS)
                && code.has(ALLOWANCES)
                && code.are_all(
                    "daily|monthly|day|month|per|api|request|requests|call|calls|usage|limit|quota|exceeded|reached",
                )
        })
    }

    /// Credit or a budget has run out. A throttle's message often points to a billing page too, which is not enough.
    pub fn name_money(&self) -> bool {
        let is_named =
            self.codes.iter().any(|code| code.has(MONEY_CODES)) || self.any(|words| words.has(MONEY_MESSAGES));
        is_named && !self.mention(SHORT_PERIODS)
    }

    pub fn name_credit_or_quota(&self) -> bool {
        self.any(|words| words.has("credit|credits|quota|billing|budget") && !words.has("card|invalid|must|project"))
    }

    pub fn name_quota(&self) -> bool {
        self.mention("quota*")
    }

    pub fn name_concurrency(&self) -> bool {
        self.mention("concurren*|simultaneous*|parallel")
    }

    pub fn name_locked_object(&self) -> bool {
        self.codes.iter().any(|code| code.has("lock timeout|object locked|resource locked"))
    }

    /// The call alone is larger than the limit.
    pub fn say_too_large(&self) -> bool {
        self.any(|words| words.has("request too large|request is too large"))
    }

    /// The first request with the same idempotency key has not ended.
    pub fn say_in_progress(&self) -> bool {
        self.mention("idempoten*|request") && self.mention(IN_PROGRESS) && !self.mention(MISMATCH)
    }
}
