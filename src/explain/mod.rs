//! The verdict on a first attempt, for people and tests.

use serde::Serialize;
use serde_json::Value;

/// What holdoff would do after this answer.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {}

/// Judges one attempt.
pub fn explain(_input: &Value) -> Result<Explanation, String> {
    Err("explain is not implemented yet".to_owned())
}
