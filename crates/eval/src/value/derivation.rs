//! How an unknown was computed, so that it can be compared with an unknown of another revision.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Kind, Value};

/// One application of an operator, a function or a traversal step.
#[derive(Debug)]
pub(crate) struct Operation {
    /// A hash of what was applied, such as the function's name.
    pub(crate) operator: u64,
    pub(crate) operands: Vec<Value>,
    pub(crate) fingerprint: OnceLock<u64>,
}

/// Where an unknown came from.
#[derive(Clone, Debug)]
pub(crate) struct Derivation {
    pub(crate) operation: Arc<Operation>,
    /// A hash of its position in the result, which may be a collection.
    pub(crate) position: u64,
}

/// What a collection caches about the derivations of its members.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    /// Whether each unknown in it has one.
    is_complete: AtomicBool,
    pub(crate) fingerprint: OnceLock<u64>,
}

pub(crate) fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Value {
    /// Whether it holds an unknown that has no [`Derivation`] yet.
    pub(crate) fn is_untraced(&self) -> bool {
        if let Some(unknown) = self.as_unknown() {
            return unknown.derivation.get().is_none();
        }
        let Some(trace) = self.trace().filter(|_| !self.is_wholly_known()) else {
            return false;
        };
        let is_complete =
            trace.is_complete.load(Ordering::Relaxed) || !self.members().any(Self::is_untraced);
        trace.is_complete.store(is_complete, Ordering::Relaxed);
        !is_complete
    }

    /// Records that its untraced unknowns are the result of `operator` on `operands`.
    pub(crate) fn derived_by(&self, operator: impl Hash, operands: impl IntoIterator<Item = Self>) {
        let operands: Vec<_> = operands.into_iter().collect();
        // An unknown that passes through is then traced already, and cannot become its own operand.
        operands.iter().for_each(Self::underived);
        let operation = Operation::new(hash(operator), operands);
        self.each_untraced(0, &mut |_, position| Derivation {
            operation: Arc::clone(&operation),
            position,
        });
    }

    /// If it is the unknown result of `operator`, the operands.
    pub(crate) fn operands_of(&self, operator: impl Hash) -> Option<&[Self]> {
        let operation = &self.as_unknown()?.derivation.get()?.operation;
        (operation.operator == hash(operator)).then_some(&operation.operands)
    }

    /// Records that its untraced unknowns are inputs, which their names tell apart.
    pub(crate) fn underived(&self) {
        self.each_untraced(0, &mut |unknown, _| {
            let name = unknown.reference.as_deref();
            Derivation {
                operation: Operation::new(hash(name.unwrap_or(&unknown.cause.reason)), Vec::new()),
                position: 0,
            }
        });
    }

    fn each_untraced(
        &self,
        position: u64,
        derivation: &mut impl FnMut(&super::Unknown, u64) -> Derivation,
    ) {
        if !self.is_untraced() {
            return;
        }
        if let Some(unknown) = self.as_unknown() {
            unknown
                .derivation
                .get_or_init(|| derivation(unknown, position));
        }
        for (name, member) in self.possible_members().into_iter().flatten() {
            member.each_untraced(hash((position, name)), derivation);
        }
        for (index, member) in self.as_sequence().into_iter().flatten().enumerate() {
            member.each_untraced(hash((position, index)), derivation);
        }
    }

    /// The cache of a collection.
    pub(crate) fn trace(&self) -> Option<&Trace> {
        match self.kind() {
            Kind::Tuple(items) | Kind::List(items) | Kind::Set(items) => Some(&items.trace),
            Kind::Object(items) | Kind::Map(items) => Some(&items.trace),
            _ => None,
        }
    }
}

impl Operation {
    fn new(operator: u64, operands: Vec<Value>) -> Arc<Self> {
        Arc::new(Self {
            operator,
            operands,
            fingerprint: OnceLock::new(),
        })
    }
}
