//! From the text of an answer to facts: numbers, times, limits, codes. Nothing here passes a verdict.

pub mod body;
pub mod date;
pub mod evidence;
pub mod fields;
pub mod head;
mod limits;
pub mod memo;
mod name;
mod prose;
pub mod text;
pub mod time;
pub mod value;
pub mod words;
