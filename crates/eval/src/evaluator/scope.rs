//! The names that an expression can see.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use crate::syntax::Span;
use crate::{InstanceId, Marks, Names, Text, Unknown, Value};

/// What `try` has to know of an argument besides its outcome.
#[derive(Default)]
pub(super) struct TryState {
    /// Set when an operation on this unknown may or may not have failed.
    pub(super) may_fail_on: OnceCell<Arc<Unknown>>,
    /// The marks of whatever made it fail.
    pub(super) failure_marks: Cell<Marks>,
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) file: &'s Arc<SourceFile>,
    pub(super) namespace: Namespace<'s>,
    /// `each`, `count`, the iterators of `dynamic` blocks, or the variables of a template.
    pub(super) bindings: &'s [(Text, Value)],
    pub(super) innermost_for_variable: Option<&'s ForVariable<'s>>,
    /// Whether only the bound names may be used, as in a template file.
    pub(super) bindings_only: bool,
    /// Present inside `try` and `can`. Elsewhere an error ends Terraform's run, so nothing can
    /// observe it, and it becomes an unknown on the spot that spoils as little as possible.
    pub(super) try_state: Option<&'s TryState>,
}

/// What resolves the names that nothing binds.
#[derive(Clone, Copy)]
pub(super) enum Namespace<'s> {
    /// Nothing does: a var file or a default.
    Constant,
    Module(InstanceId),
    External(&'s dyn Names),
}

/// A variable of a `for`.
pub(super) struct ForVariable<'s> {
    pub(super) name: &'s str,
    pub(super) value: Value,
    pub(super) outer: Option<&'s ForVariable<'s>>,
}

impl<'s> Scope<'s> {
    pub(super) fn new(file: &'s Arc<SourceFile>, namespace: Namespace<'s>) -> Self {
        Self {
            file,
            namespace,
            bindings: &[],
            innermost_for_variable: None,
            bindings_only: matches!(namespace, Namespace::Constant),
            try_state: None,
        }
    }

    /// Notes that `cause` made an operation fail, which it might not in another workspace.
    pub(super) fn note_failure_marks(self, cause: &Value) {
        if let Some(try_state) = self.try_state {
            let marks = cause.marks().without(Marks::SENSITIVE);
            try_state
                .failure_marks
                .set(try_state.failure_marks.get() | marks);
        }
    }

    pub(super) fn inside_try(self, try_state: &'s TryState) -> Self {
        let try_state = Some(try_state);
        Self { try_state, ..self }
    }

    pub(super) fn with_for_variable(self, variable: &'s ForVariable<'s>) -> Self {
        let innermost_for_variable = Some(variable);
        Self {
            innermost_for_variable,
            ..self
        }
    }

    pub(super) fn locate(self, span: Span) -> Location {
        span.locate(self.file)
    }

    pub(super) fn lookup(self, name: &str) -> Option<&'s Value> {
        let loops = std::iter::successors(self.innermost_for_variable, |variable| variable.outer);
        let bindings = self.bindings.iter().rev();
        loops
            .map(|variable| (variable.name, &variable.value))
            .chain(bindings.map(|(name, value)| (&**name, value)))
            .find_map(|(bound, value)| (bound == name).then_some(value))
    }

    /// Notes that the operation just done fails for some values of `unknown`.
    pub(super) fn note_may_fail(self, unknown: &Arc<Unknown>) {
        if let Some(try_state) = self.try_state {
            try_state.may_fail_on.get_or_init(|| Arc::clone(unknown));
        }
    }
}
