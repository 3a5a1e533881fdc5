//! One instance of a module, a resource or a nested block.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use akslint_model::{self as model, Location};

use super::memo::Memo;
use super::scope::{Namespace, Scope};
use super::{Argument, Expansion};
use crate::syntax::{Block, File, Span};
use crate::{Declaration, InstanceId, Module, Root, Text, Value};

/// The arguments of a top-level block that are for Terraform itself.
const META_ARGUMENTS: [&str; 8] = [
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "provider",
    "providers",
    "provisioner",
];

/// One instance of a module, a resource or a nested block.
pub struct Instance<'w> {
    pub(super) definition: Definition<'w>,
    /// The module instance in which its block is written; a root's is itself.
    pub(super) owner: InstanceId,
    pub(super) root: InstanceId,
    pub(super) address: String,
    pub(super) repetition: Repetition,
    /// The evaluated attributes and nested blocks of its block, by name.
    pub(super) arguments: Memo<Option<Argument>>,
    /// A resource's attributes as references see them, or a module's outputs.
    pub(super) members: Memo<Value>,
    /// Caches its [fingerprint](crate::Evaluator::fingerprint).
    pub(super) fingerprint: Cell<Option<u64>>,
    /// Set only for a module instance.
    pub(super) module_state: Option<Box<ModuleState<'w>>>,
}

/// The block that an instance is made from.
pub(super) enum Definition<'w> {
    Root(Root<'w>),
    Declared(&'w Declaration),
    /// A resource from [`Evaluator::add_resource`](crate::Evaluator::add_resource), with the
    /// location to report as its header.
    Added(&'w Declaration, Location),
    /// A nested block, or the `content` of a `dynamic` one, with the span to report as its header.
    Nested(&'w File, &'w Block, Span),
}

/// What distinguishes one instance of a block with `count`, `for_each` or `dynamic`.
#[derive(Clone, Default)]
pub(super) struct Repetition {
    /// The values of `count`, `each` and the iterators of enclosing `dynamic` blocks.
    pub(super) bindings: Vec<(Text, Value)>,
    /// See [`Instance::uncertain`].
    pub(super) uncertain: Option<Arc<model::Unknown>>,
    /// How many of its block and those around it have an unknown number of instances.
    pub(super) uncertain_levels: usize,
}

impl Repetition {
    /// Says that it stands for a number of instances within `count`, because of `cause`.
    pub(super) fn make_uncertain(
        &mut self,
        cause: &model::Unknown,
        count: Option<RangeInclusive<i64>>,
    ) {
        let natural = |end: i64| match end {
            i64::MAX => u64::MAX,
            _ => u64::try_from(end).unwrap_or(0),
        };
        let (least, most) = count.map_or((0, i64::MAX), RangeInclusive::into_inner);
        self.uncertain = Some(
            cause
                .clone()
                .with_instances(natural(least)..=natural(most))
                .into(),
        );
        self.uncertain_levels = 1;
    }

    /// Puts it inside a block whose repetition is `outer`.
    fn nest_in(&mut self, outer: &Self) {
        let Some(cause) = &outer.uncertain else {
            return;
        };
        self.uncertain = Some(match &self.uncertain {
            Some(own) => Arc::new(
                (**cause)
                    .clone()
                    .with_instances(product(&own.instances(), &cause.instances())),
            ),
            None => Arc::clone(cause),
        });
        self.uncertain_levels += outer.uncertain_levels;
    }
}

fn product(a: &RangeInclusive<u64>, b: &RangeInclusive<u64>) -> RangeInclusive<u64> {
    a.start().saturating_mul(*b.start())..=a.end().saturating_mul(*b.end())
}

/// The state that only a module instance has: its module, and the values evaluated in it so far.
pub(super) struct ModuleState<'w> {
    pub(super) module: Result<&'w Module, Arc<model::Unknown>>,
    /// The labels of the `module` blocks from the root down to this instance.
    pub(super) calls: Vec<&'w str>,
    pub(super) variables: Memo<Value>,
    pub(super) locals: Memo<Value>,
    /// Why its defaults cannot be trusted, if its call has an argument that it does not declare.
    pub(super) stray_argument: OnceCell<Option<Arc<model::Unknown>>>,
    pub(super) expansions: Memo<Rc<Expansion>>,
}

impl<'w> ModuleState<'w> {
    pub(super) fn new(
        module: Result<&'w Module, Arc<model::Unknown>>,
        calls: Vec<&'w str>,
    ) -> Box<Self> {
        Box::new(Self {
            module,
            calls,
            variables: Memo::default(),
            locals: Memo::default(),
            stray_argument: OnceCell::new(),
            expansions: Memo::default(),
        })
    }
}

impl<'w> Instance<'w> {
    pub(super) fn root(id: InstanceId, root: Root<'w>) -> Self {
        Self {
            module_state: Some(ModuleState::new(Ok(root.module), Vec::new())),
            repetition: Repetition {
                bindings: Vec::new(),
                uncertain: root.uncertain.clone(),
                uncertain_levels: root.uncertain.iter().count(),
            },
            definition: Definition::Root(root),
            owner: id,
            root: id,
            address: String::new(),
            arguments: Memo::default(),
            members: Memo::default(),
            fingerprint: Cell::new(None),
        }
    }

    /// Makes an instance whose address is `name` below this one's. Its block is written in the
    /// module instance `owner`.
    pub(super) fn child(
        &self,
        owner: InstanceId,
        definition: Definition<'w>,
        name: fmt::Arguments<'_>,
        mut repetition: Repetition,
    ) -> Self {
        repetition.nest_in(&self.repetition);
        Self {
            definition,
            owner,
            root: self.root,
            address: self.reference(name),
            repetition,
            arguments: Memo::default(),
            members: Memo::default(),
            fingerprint: Cell::new(None),
            module_state: None,
        }
    }

    /// Its address from its root, as Terraform prints it; empty for the root itself.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// This instance's address with `.name` appended.
    pub(super) fn reference(&self, name: impl fmt::Display) -> String {
        let dot = if self.address.is_empty() { "" } else { "." };
        format!("{}{dot}{name}", self.address)
    }

    /// The module instance in which its block is written; a root's is itself.
    pub fn owner(&self) -> InstanceId {
        self.owner
    }

    /// The root module instance above it.
    pub fn root_id(&self) -> InstanceId {
        self.root
    }

    /// Its top-level block; `None` for a root or a nested block.
    pub fn declaration(&self) -> Option<&'w Declaration> {
        match self.definition {
            Definition::Declared(declaration) | Definition::Added(declaration, _) => {
                Some(declaration)
            }
            _ => None,
        }
    }

    /// For a module instance: its module, or why that cannot be read.
    pub fn module(&self) -> Option<Result<&'w Module, &Arc<model::Unknown>>> {
        Some(self.module_state.as_ref()?.module.as_ref().copied())
    }

    /// The cause, if this block or a module call above it has an unknown `count`, `for_each` or
    /// `enabled`. The instance then represents any number of instances, perhaps none.
    pub fn uncertain(&self) -> Option<&Arc<model::Unknown>> {
        self.repetition.uncertain.as_ref()
    }

    /// Whether `value` differs between any two of the instances that this one stands for.
    pub fn is_told_apart_by(&self, value: &Value) -> bool {
        let is_per_instance = value
            .as_unknown()
            .is_some_and(|it| matches!(it.shape, crate::Shape::PerInstance));
        is_per_instance && self.repetition.uncertain_levels == 1
    }

    /// The header of its block.
    pub fn header(&self) -> Location {
        match &self.definition {
            Definition::Root(root) => match root.module.files().first() {
                Some(file) => Location::new(&file.source, 0..0),
                None => Location::default(),
            },
            Definition::Declared(declaration) => declaration.header(),
            Definition::Added(_, header) => header.clone(),
            Definition::Nested(file, _, header) => header.locate(&file.source),
        }
    }

    /// The blocks that override its block, last first, and then the block itself.
    pub(super) fn layers(&self) -> impl Iterator<Item = (&'w File, &'w Block)> + use<'w> {
        let nested = match self.definition {
            Definition::Nested(file, block, _) => Some((file, block)),
            _ => None,
        };
        let declared = self.declaration().into_iter();
        declared.flat_map(Declaration::layers).chain(nested)
    }

    /// The names of the attributes and nested blocks that its block sets, meta-arguments aside.
    pub(super) fn argument_names(&self) -> BTreeSet<Text> {
        let names = self.layers().flat_map(|(_, block)| {
            let nested = block
                .body
                .blocks
                .iter()
                .map(|nested| match &*nested.labels {
                    [label] if &*nested.kind == "dynamic" => label,
                    _ => &nested.kind,
                });
            nested.chain(block.body.attributes.iter().map(|it| &it.name))
        });
        let is_meta = |name: &str| self.declaration().is_some() && META_ARGUMENTS.contains(&name);
        names.filter(|name| !is_meta(name)).cloned().collect()
    }

    /// The scope of the expressions in its block, in `file`.
    pub(super) fn scope<'s>(&'s self, file: &'s File) -> Scope<'s> {
        Scope {
            bindings: &self.repetition.bindings,
            ..Scope::new(&file.source, Namespace::Module(self.owner))
        }
    }
}

impl fmt::Debug for Instance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Instance").field(&self.address).finish()
    }
}
