//! The names that an expression can see.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use crate::syntax::Span;
use crate::{InstanceId, Marks, Names, Text, Unknown, Value};

/// What `try` has to know of an argument besides its outcome.
#[derive(Default)]
pub(super) struct Doubt {
    /// Set when an operation on this unknown may or may not have failed.
    pub(super) about: OnceCell<Arc<Unknown>>,
    /// The marks of whatever made it fail.
    pub(super) marks: Cell<Marks>,
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) file: &'s Arc<SourceFile>,
    pub(super) context: Context<'s>,
    /// `each`, `count`, the iterators of `dynamic` blocks, or the variables of a template.
    pub(super) fixed: &'s [(Text, Value)],
    pub(super) innermost: Option<&'s Binding<'s>>,
    /// Whether only the bound names may be used, as in a template file.
    pub(super) is_closed: bool,
    /// Present inside `try` and `can`. Elsewhere an error ends Terraform's run, so nothing can
    /// observe it, and it becomes an unknown on the spot that spoils as little as possible.
    pub(super) doubt: Option<&'s Doubt>,
}

/// What resolves the names that nothing binds.
#[derive(Clone, Copy)]
pub(super) enum Context<'s> {
    /// Nothing does: a var file or a default.
    Constant,
    Module(InstanceId),
    Foreign(&'s dyn Names),
}

/// A variable of a `for`.
pub(super) struct Binding<'s> {
    pub(super) name: &'s str,
    pub(super) value: Value,
    pub(super) outer: Option<&'s Binding<'s>>,
}

impl<'s> Scope<'s> {
    pub(super) fn new(file: &'s Arc<SourceFile>, context: Context<'s>) -> Self {
        Self {
            file,
            context,
            fixed: &[],
            innermost: None,
            is_closed: matches!(context, Context::Constant),
            doubt: None,
        }
    }

    /// Notes that `cause` made an operation fail, which it might not in another workspace.
    pub(super) fn blame(self, cause: &Value) {
        if let Some(doubt) = self.doubt {
            let marks = cause.marks().without(Marks::SENSITIVE);
            doubt.marks.set(doubt.marks.get() | marks);
        }
    }

    pub(super) fn catching(self, doubt: &'s Doubt) -> Self {
        let doubt = Some(doubt);
        Self { doubt, ..self }
    }

    pub(super) fn with(self, binding: &'s Binding<'s>) -> Self {
        let innermost = Some(binding);
        Self { innermost, ..self }
    }

    pub(super) fn locate(self, span: Span) -> Location {
        span.locate(self.file)
    }

    pub(super) fn bound(self, name: &str) -> Option<&'s Value> {
        let loops = std::iter::successors(self.innermost, |binding| binding.outer);
        let fixed = self.fixed.iter().rev();
        loops
            .map(|binding| (binding.name, &binding.value))
            .chain(fixed.map(|(name, value)| (&**name, value)))
            .find_map(|(bound, value)| (bound == name).then_some(value))
    }

    /// Notes that the operation just done fails for some values of `unknown`.
    pub(super) fn doubt_about(self, unknown: &Arc<Unknown>) {
        if let Some(doubt) = self.doubt {
            doubt.about.get_or_init(|| Arc::clone(unknown));
        }
    }
}
