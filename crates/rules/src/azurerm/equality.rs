//! Whether two values differ, as the provider compares them.

use std::sync::Arc;

use akslint_model::{Argument, Arguments, Outline, Setting, Unknown, Value};

use super::difference::members;
use crate::arithmetic::Verdict;

/// What does not count as a difference.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tolerance {
    /// The order of a list's members.
    pub(super) is_set: bool,
    /// The way a number or a bool is written, and whether zero or `false` is written at all.
    pub(super) is_scalar: bool,
    pub(super) spelling: Spelling,
}

/// Which ways of writing a text count as the same.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Spelling {
    #[default]
    Exact,
    AnyCase,
    /// Any case, with or without spaces: `West Europe` is `westeurope`.
    Region,
}

/// Whether two values of any type differ.
pub(crate) fn differs(old: &Argument, new: &Argument) -> Verdict {
    Tolerance::default().differs(old, new)
}

impl Tolerance {
    pub(super) fn differs(self, old: &Argument, new: &Argument) -> Verdict {
        use Setting::{Known, Unknown, Unset};
        match (old, new) {
            (Unknown(old), Unknown(new)) if is_same_unknown(old, new) => Verdict::No,
            (other, Unknown(unknown)) | (Unknown(unknown), other) => {
                if is_ruled_out(unknown, other) {
                    Verdict::Yes
                } else {
                    Verdict::Maybe(Arc::clone(unknown))
                }
            }
            (Known(Value::List(_), _), _) | (_, Known(Value::List(_), _)) => {
                self.lists_differ(members(old), members(new))
            }
            (Known(Value::Object(old), _), Known(Value::Object(new), _)) => {
                objects_differ(old, new)
            }
            (Known(Value::Object(only), _), Unset) | (Unset, Known(Value::Object(only), _)) => {
                objects_differ(only, Arguments::EMPTY)
            }
            _ => (self.normalised(old) != self.normalised(new)).into(),
        }
    }

    /// A string, a number or a bool as the provider stores it. That is empty for an unset one.
    pub(super) fn normalised(self, argument: &Argument) -> Option<String> {
        let text = match argument {
            Setting::Known(Value::Primitive(text), _) => &**text,
            Setting::Unset => "",
            _ => return None,
        };
        let number = text.parse::<f64>().ok().filter(|_| self.is_scalar);
        Some(match number {
            Some(0.0) => String::new(),
            Some(number) => number.to_string(),
            None if self.is_scalar && text == "false" => String::new(),
            None => match self.spelling {
                Spelling::Exact => text.to_owned(),
                Spelling::AnyCase => text.to_lowercase(),
                Spelling::Region => text.replace(' ', "").to_lowercase(),
            },
        })
    }

    fn lists_differ(self, old: &[Argument], new: &[Argument]) -> Verdict {
        let pairs = old.iter().zip(new).map(|(old, new)| self.differs(old, new));
        let in_order = pairs.fold((old.len() != new.len()).into(), Verdict::or);
        if !self.is_set || in_order == Verdict::No {
            return in_order;
        }
        // Whether `one` has a member that `other` lacks.
        let has_more = |one: &[Argument], other: &[Argument]| {
            let is_missing = |member| {
                let each = other.iter().map(|other| self.differs(member, other));
                each.fold(Verdict::Yes, Verdict::and)
            };
            one.iter().map(is_missing).fold(Verdict::No, Verdict::or)
        };
        has_more(old, new).or(has_more(new, old))
    }
}

fn objects_differ(old: &Arguments, new: &Arguments) -> Verdict {
    let added = new.names().filter(|name| old.get(name).is_unset());
    let each = old
        .names()
        .chain(added)
        .map(|name| differs(old.get(name), new.get(name)));
    each.fold(Verdict::No, Verdict::or)
}

/// Whether the same operations make both from the same inputs. An unknown that the evaluator did not
/// make, such as a pipeline's placeholder, goes by its reason and its text.
fn is_same_unknown(old: &Unknown, new: &Unknown) -> bool {
    match (old.outline(), new.outline()) {
        (Some(old), Some(new)) => old.fingerprint == new.fingerprint,
        _ => old.reason == new.reason && old.location.text() == new.location.text(),
    }
}

/// Whether what is known of `unknown` shows that it is not `other`.
fn is_ruled_out(unknown: &Unknown, other: &Argument) -> bool {
    let Some(Outline {
        is_set,
        prefix,
        suffix,
        ..
    }) = unknown.outline()
    else {
        return false;
    };
    let (other_prefix, other_suffix) = match other {
        Setting::Unset => return *is_set,
        Setting::Known(Value::Primitive(text), _) => (&**text, &**text),
        Setting::Unknown(other) => match other.outline() {
            Some(outline) => (&*outline.prefix, &*outline.suffix),
            None => return false,
        },
        Setting::Known(..) => return false,
    };
    let clash = |(one, other): (u8, u8)| !one.eq_ignore_ascii_case(&other);
    prefix.bytes().zip(other_prefix.bytes()).any(clash)
        || suffix
            .bytes()
            .rev()
            .zip(other_suffix.bytes().rev())
            .any(clash)
}
