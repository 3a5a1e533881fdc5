//! A finding as a miette diagnostic.

use std::fmt;

use akslint_model::{Finding, Severity};
use miette::{LabeledSpan, SourceCode};

use crate::describe::finding::{help_lines, scope};
use crate::quote::Quotation;
use crate::text::escape::{defuse_commands, inline_owned};
use crate::text::terminal::DEFAULT_WIDTH;

/// A [`Finding`] that any miette handler can render, with its locations in every file.
///
/// It owns the few lines that it quotes. They are escaped, clipped, and stripped of whatever may be
/// secret, so the offsets of its labels refer to its own source code and not to the files.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    rule: String,
    severity: miette::Severity,
    message: String,
    help: String,
    quotation: Quotation,
}

impl From<&Finding> for Diagnostic {
    fn from(finding: &Finding) -> Self {
        let quotation = Quotation::new(finding, DEFAULT_WIDTH, true);
        let scope = scope(finding, &finding.root, inline_owned);
        let mut help: Vec<_> = help_lines(finding)
            .map(|(_, line)| line.into_owned())
            .collect();
        help.extend(
            quotation
                .unquoted
                .iter()
                .map(|location| format!("at {location}")),
        );
        help.extend((!scope.is_empty()).then(|| format!("in {scope}")));
        Self {
            rule: defuse_commands(&inline_owned(&finding.rule)),
            severity: match finding.severity {
                Severity::Error => miette::Severity::Error,
                Severity::Warning => miette::Severity::Warning,
                _ => miette::Severity::Advice,
            },
            message: defuse_commands(&inline_owned(&finding.message)),
            help: defuse_commands(&help.join("\n")),
            quotation,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn code<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(&self.rule))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(self.severity)
    }

    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        (!self.help.is_empty()).then(|| Box::new(&self.help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.quotation.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.quotation.source.labels()))
    }
}
