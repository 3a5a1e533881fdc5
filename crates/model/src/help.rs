//! How to supply a missing input: a sentence, and the lines to paste into `akslint.toml`.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::ConfigSnippet;

/// How to supply a missing input.
///
/// It displays as the text of [`Unknown::help`](crate::Unknown::help): the advice on the first
/// line, then the snippets with a blank line between them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Help {
    /// One sentence. It ends in a colon if snippets follow.
    pub advice: String,
    /// Lines to add to `akslint.toml`.
    pub snippets: Vec<ConfigSnippet>,
}

impl Help {
    /// The advice for a value that only `terraform plan` can work out.
    pub const CHECK_A_PLAN: &str = "Check a plan with --plan.";

    /// `advice`, followed by `snippet`.
    pub fn new(advice: impl Into<String>, snippet: ConfigSnippet) -> Self {
        Self {
            advice: advice.into(),
            snippets: vec![snippet],
        }
    }

    /// The [`Help`] for the public `help` field `text`. That is `typed` if it displays as `text`.
    /// Otherwise a caller of the library has set the field, and `text` is parsed.
    pub(crate) fn from_field<'h>(text: &str, typed: Option<&'h Arc<Self>>) -> Cow<'h, Self> {
        if let Some(help) = typed.filter(|help| help.to_string() == text) {
            return Cow::Borrowed(help);
        }
        let (advice, lines) = text.split_once('\n').unzip();
        let paragraphs = lines.into_iter().flat_map(|lines| lines.split("\n\n"));
        Cow::Owned(Self {
            advice: advice.unwrap_or(text).to_owned(),
            snippets: paragraphs
                .map(|paragraph| ConfigSnippet::Verbatim(paragraph.into()))
                .collect(),
        })
    }
}

/// Advice with no lines to paste.
impl From<&str> for Help {
    fn from(advice: &str) -> Self {
        Self {
            advice: advice.to_owned(),
            snippets: Vec::new(),
        }
    }
}

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.advice)?;
        for (index, snippet) in self.snippets.iter().enumerate() {
            let gap = if index == 0 { "\n" } else { "\n\n" };
            write!(f, "{gap}{snippet}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Location, Unknown};

    use super::*;

    #[test]
    fn text_that_a_caller_writes_wins() {
        let help = Help::new("Add:", ConfigSnippet::Workspace);
        let mut unknown = Unknown::new("", Location::default()).with_typed_help(help.clone());
        assert_eq!(unknown.typed_help().as_deref(), Some(&help));

        let text = "Paste:\na = 1\nb = 2\n\nc = 3";
        unknown.help = Some(text.to_owned());
        let own = unknown.typed_help().unwrap();
        assert_eq!((&*own.advice, own.snippets.len()), ("Paste:", 2));
        assert_eq!(own.to_string(), text);
    }
}
