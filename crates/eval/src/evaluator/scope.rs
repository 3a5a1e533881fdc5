//! The names that an expression can see.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use super::tracing::Operands;
use crate::syntax::Span;
use crate::{ExternalScope, InstanceId, Marks, Text, Unknown, Value};

/// What `try` and `can` need to know about an argument besides its value or error.
#[derive(Default)]
pub(super) struct TryState {
    /// The first unknown on which an operation might fail once it is known. For
    /// `try(var.unknown.name, 1)` this is `var.unknown`, so the result is unknown too.
    pub(super) may_fail_on: OnceCell<Arc<Unknown>>,
    /// The marks of the values that made the argument fail; see [`Scope::note_failure_marks`].
    pub(super) failure_marks: Cell<Marks>,
}

/// Everything that the evaluation of an expression depends on, besides the evaluator.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) file: &'s Arc<SourceFile>,
    pub(super) namespace: Namespace<'s>,
    /// `each`, `count`, the iterators of `dynamic` blocks, or the variables of a template.
    pub(super) bindings: &'s [(Text, Value)],
    pub(super) innermost_for_variable: Option<&'s ForVariable<'s>>,
    /// Whether only `bindings` and `for` variables may be referred to, as in a template file.
    pub(super) bindings_only: bool,
    /// Set inside `try` and `can`, where errors must propagate to be caught. Elsewhere an error
    /// would stop Terraform, so no expression can depend on it, and the innermost failing
    /// expression becomes an unknown.
    pub(super) try_state: Option<&'s TryState>,
    /// Collects the operands of the enclosing expression, while unknowns are traced.
    pub(super) operands: Option<&'s Operands>,
}

/// What resolves a reference that is neither a binding nor a `for` variable.
#[derive(Clone, Copy)]
pub(super) enum Namespace<'s> {
    /// Nothing: references are not allowed, as in a var file or a variable's `default`.
    Constant,
    /// The variables, locals, resources and module calls of this module instance.
    Module(InstanceId),
    /// Another language, such as Terragrunt's.
    External(&'s dyn ExternalScope),
}

/// A variable of a `for` expression or directive, linked to the enclosing ones.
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
            operands: None,
        }
    }

    /// Records the marks of `cause`, a value that made an operation fail, for `try` to put on its
    /// result. In `try(local.sizes[terraform.workspace], 1)`, the `1` depends on the workspace.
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

    pub(super) fn recording(self, operands: &'s Operands) -> Self {
        let operands = Some(operands);
        Self { operands, ..self }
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

    /// The value of the innermost `for` variable or binding called `name`.
    pub(super) fn lookup(self, name: &str) -> Option<&'s Value> {
        let loops = std::iter::successors(self.innermost_for_variable, |variable| variable.outer);
        let bindings = self.bindings.iter().rev();
        loops
            .map(|variable| (variable.name, &variable.value))
            .chain(bindings.map(|(name, value)| (&**name, value)))
            .find_map(|(bound, value)| (bound == name).then_some(value))
    }

    /// Tells an enclosing `try` or `can` that the current operation would fail for some values of
    /// `unknown`.
    pub(super) fn note_may_fail(self, unknown: &Arc<Unknown>) {
        if let Some(try_state) = self.try_state {
            try_state.may_fail_on.get_or_init(|| Arc::clone(unknown));
        }
    }
}
