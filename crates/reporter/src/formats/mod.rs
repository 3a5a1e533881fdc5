//! One module for each format, each with a `render` function.

pub(crate) mod azure;
pub(crate) mod compact;
pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod sarif;
