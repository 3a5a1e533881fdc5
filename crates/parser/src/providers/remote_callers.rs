//! Moves places inside a remote module, which nobody can edit, to the call that brings it in.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use akslint_eval::{Evaluator, InstanceId, Module};
use akslint_model::{Location, Origin, OriginKind, Resource, Unknown};
use rustc_hash::FxHashMap;

use crate::modules::{inputs, is_remote};

/// For each module instance of a run, the user's call of the remote module that it is part of.
#[derive(Default)]
pub(super) struct RemoteCallers<'w>(RefCell<FxHashMap<InstanceId, Option<Rc<RemoteCaller<'w>>>>>);

/// The user's call of a remote module.
pub(super) struct RemoteCaller<'w> {
    pub(super) header: Location,
    module: &'w Module,
    inputs: OnceCell<Vec<&'w str>>,
}

impl<'w> RemoteCallers<'w> {
    /// Makes `source`, of a Terragrunt unit, the call of the root module instance `root`.
    pub(super) fn enter(&self, evaluator: &Evaluator<'w>, root: InstanceId, source: Location) {
        let module = evaluator.instance(root).module().and_then(Result::ok);
        let caller = module.and_then(|module| RemoteCaller::new(source, module));
        self.0.borrow_mut().insert(root, caller);
    }

    /// The call of the remote module in which the block of `id` is written, if it is in one.
    pub(super) fn of(
        &self,
        evaluator: &Evaluator<'w>,
        id: InstanceId,
    ) -> Option<Rc<RemoteCaller<'w>>> {
        // A unit's own files join those of its source.
        let block = Some(evaluator.instance(id)).filter(|it| is_remote(&it.header()))?;
        let owner = block.owner();
        if let Some(known) = self.0.borrow().get(&owner) {
            return known.clone();
        }
        let instance = evaluator.instance(owner);
        let caller = instance.declaration().and_then(|call| {
            let outer = self.of(evaluator, owner);
            outer.or_else(|| RemoteCaller::new(call.header(), instance.module()?.ok()?))
        });
        self.0.borrow_mut().insert(owner, caller.clone());
        caller
    }
}

impl<'w> RemoteCaller<'w> {
    fn new(header: Location, module: &'w Module) -> Option<Rc<Self>> {
        let mut starts = module
            .files()
            .iter()
            .map(|it| Location::new(&it.source, 0..0));
        let inputs = OnceCell::new();
        (starts.any(|it| is_remote(&it)) && !is_remote(&header)).then(|| {
            Rc::new(Self {
                header,
                module,
                inputs,
            })
        })
    }

    pub(super) fn adopt_resource(&self, resource: &mut Resource) {
        resource.location = self.header.clone();
        resource.calls.retain(|call| !is_remote(call));
        resource.uncertain = resource
            .uncertain
            .as_ref()
            .map(|it| relocated(it, &self.header));
    }

    /// What the module chooses by itself is implied by the call, and goes by its input's name.
    pub(super) fn adopt_origin(&self, origin: &mut Origin) {
        if let Some(attribute) = origin.provider_attribute {
            let (inner, outer): (Vec<_>, Vec<_>) =
                origin.arguments.iter().partition(|it| is_remote(it));
            let way = inner
                .into_iter()
                .chain(&origin.receiver)
                .flat_map(names_read);
            let way = way.chain(outer.last().and_then(|it| identifiers(it.text()).next()));
            if let Some(input) = self.input(attribute, way) {
                origin.attribute = Some(Cow::Owned(input.to_owned()));
            }
        }
        origin.arguments.retain(|it| !is_remote(it));
        let argument = origin.arguments.pop();
        if !leave_remote(origin) {
            (origin.location, origin.choice) = match (&argument, origin.choice) {
                (Some(argument), OriginKind::Computed) => (argument.clone(), OriginKind::Computed),
                _ => (self.header.clone(), OriginKind::Implied),
            };
        }
        origin.receiver = argument.filter(|_| origin.choice != OriginKind::Implied);
    }

    /// The input that feeds `attribute`, which stands at `receiver`.
    pub(super) fn input_at(&self, attribute: &str, receiver: &Location) -> Option<&'w str> {
        self.input(attribute, names_read(receiver))
    }

    /// The input that feeds `attribute`: the first that is named on the value's `way`, or else one
    /// that is spelled alike.
    fn input<'a>(
        &self,
        attribute: &str,
        mut way: impl Iterator<Item = &'a str>,
    ) -> Option<&'w str> {
        let inputs = self.inputs.get_or_init(|| plain_inputs(self.module));
        let letters = |name: &str| name.replace('_', "").to_ascii_lowercase();
        let named = way.find_map(|name| inputs.iter().find(|input| **input == name));
        let attribute = letters(attribute);
        named
            .or_else(|| inputs.iter().find(|input| letters(input) == attribute))
            .copied()
    }
}

/// `cause` at `place`, if it starts in a remote module.
pub(super) fn relocated(cause: &Arc<Unknown>, place: &Location) -> Arc<Unknown> {
    let mut cause = Arc::clone(cause);
    if is_remote(&cause.location) {
        Arc::make_mut(&mut cause).location = place.clone();
    }
    cause
}

/// Makes a value that a remote module hands out one that the user's `receiver` computes.
pub(super) fn adopt_output(origin: &mut Origin, receiver: &Location) {
    origin.arguments.retain(|it| !is_remote(it));
    if !leave_remote(origin) {
        (origin.location, origin.choice) = (receiver.clone(), OriginKind::Computed);
    }
}

/// Takes `origin` back to the user's value that a remote module computes it from, and says whether
/// it is now in the user's files.
fn leave_remote(origin: &mut Origin) -> bool {
    origin.inputs.retain(|it| !is_remote(it));
    if is_remote(&origin.location) && !origin.inputs.is_empty() {
        origin.location = origin.inputs.remove(0);
    }
    !is_remote(&origin.location)
}

/// The variables, and the fields of their types, that take one value. `{ id = … }` counts as one.
fn plain_inputs(module: &Module) -> Vec<&str> {
    let mut inputs = Vec::new();
    for variable in module.variables() {
        let fields = || inputs::fields_of(variable).filter(|(name, _)| *name != "id");
        let plain = fields().filter(|(_, ty)| inputs::fields(ty).all(|(name, _)| name == "id"));
        inputs.extend(plain.map(|(name, _)| name));
        inputs.extend(fields().next().is_none().then(|| variable.key()));
    }
    inputs
}

/// The names on the right of `a = b.c`, last first.
fn names_read(attribute: &Location) -> impl Iterator<Item = &str> {
    let value = attribute.text().split_once('=');
    identifiers(value.map_or("", |(_, value)| value)).rev()
}

fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}
