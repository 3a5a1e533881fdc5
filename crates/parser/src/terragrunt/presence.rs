//! Whether a unit is deployed at all: its `exclude` block, and `enabled` in its stack.

use std::sync::Arc;

use akslint_eval::{Kind, Marks, Value};
use akslint_model::{Location, Unknown};

use super::config::FileScope;
use super::functions::COMMAND;

#[derive(Clone, Debug, Default)]
pub(crate) enum Presence {
    #[default]
    Present,
    Absent,
    /// It depends on this unknown.
    Uncertain(Arc<Unknown>),
}

impl Presence {
    /// What the `exclude` block of the configuration at `unit` does to `terragrunt run --all apply`.
    /// The strongest block decides, but one with no `actions` inherits them.
    pub(super) fn of_unit(unit: FileScope<'_, '_>) -> Self {
        let setting = |name| {
            let blocks = unit
                .merged()
                .filter_map(|scope| Some((scope, scope.blocks("exclude").next()?)));
            blocks.filter_map(move |(scope, block)| {
                let attribute = block.body.attribute(name)?;
                Some((
                    scope.evaluate(&attribute.value),
                    scope.locate(attribute.span),
                ))
            })
        };
        let is_given = |(actions, _): &(Value, _)| !matches!(actions.as_sequence(), Some([]));
        let (Some((condition, location)), Some((actions, _))) =
            (setting("if").next(), setting("actions").find(is_given))
        else {
            return Self::Present;
        };
        let actions = actions
            .as_sequence()
            .unwrap_or(std::slice::from_ref(&actions));
        let covers_apply = |action: &str| {
            matches!(action, "all" | "all_except_output") || action.eq_ignore_ascii_case(COMMAND)
        };
        let presence = Self::unless(&condition, true, &location);
        if actions.iter().filter_map(Value::as_str).any(covers_apply) {
            return presence;
        }
        match (presence, actions.iter().find_map(Value::as_unknown)) {
            (Self::Present, _) | (_, None) => Self::Present,
            (_, Some(unknown)) => Self::Uncertain(Arc::clone(&unknown.cause)),
        }
    }

    /// The presence of something that is left out if `flag`, which is set at `location`, is `off`.
    pub(super) fn unless(flag: &Value, off: bool, location: &Location) -> Self {
        let uncertain = |reason| Self::Uncertain(Unknown::new(reason, location.clone()).into());
        let given = match flag.kind() {
            Kind::Unknown(unknown) => return Self::Uncertain(Arc::clone(&unknown.cause)),
            Kind::Bool(given) => Some(*given),
            Kind::String(text) => text.parse().ok(),
            _ => None,
        };
        match given {
            None => uncertain("this condition is neither true nor false"),
            Some(given) if given != off => Self::Present,
            Some(_) if flag.marks().has(Marks::ENVIRONMENT) => {
                uncertain("whether this is deployed depends on an environment variable")
            }
            Some(_) => Self::Absent,
        }
    }

    /// The presence of something that needs both.
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Present, other) | (_, other @ Self::Absent) => other,
            (own, _) => own,
        }
    }

    pub(crate) fn uncertainty(&self) -> Option<&Arc<Unknown>> {
        match self {
            Self::Uncertain(cause) => Some(cause),
            Self::Present | Self::Absent => None,
        }
    }
}
