//! Moves locations inside a remote module, which the user cannot edit, to the user's `module`
//! block.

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
    /// Registers the `terraform.source` of a Terragrunt unit as the call of the root module `root`.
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
        // Go by the block's file, because a unit's module mixes remote files with the unit's own.
        let block =
            Some(evaluator.instance(id)).filter(|instance| is_remote(&instance.header()))?;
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
            .map(|file| Location::new(&file.source, 0..0));
        let inputs = OnceCell::new();
        (starts.any(|start| is_remote(&start)) && !is_remote(&header)).then(|| {
            Rc::new(Self {
                header,
                module,
                inputs,
            })
        })
    }

    /// Points `resource` at the user's `module` block.
    pub(super) fn relocate_resource(&self, resource: &mut Resource) {
        resource.location = self.header.clone();
        resource.calls.retain(|call| !is_remote(call));
        resource.uncertain = resource
            .uncertain
            .as_ref()
            .map(|cause| relocated(cause, &self.header));
    }

    /// Points `origin` at the user's files, and names it after the module's input, such as
    /// `agents_max_pods`. A value that the module chooses by itself becomes
    /// [`OriginKind::Implied`], at the `module` block.
    fn relocate_origin(&self, origin: &mut Origin) {
        if let Some(attribute) = origin.attribute.as_deref() {
            let (inner, outer): (Vec<_>, Vec<_>) = origin
                .arguments
                .iter()
                .partition(|argument| is_remote(argument));
            let names = inner
                .into_iter()
                .chain(&origin.receiver)
                .flat_map(names_read);
            let names = names.chain(
                outer
                    .last()
                    .and_then(|argument| identifiers(argument.text()).next()),
            );
            if let Some(input) = self.input(attribute, names) {
                origin.attribute = Some(Cow::Owned(input.to_owned()));
            }
        }
        origin.arguments.retain(|argument| !is_remote(argument));
        let argument = origin.arguments.pop();
        if !leave_remote(origin) {
            (origin.location, origin.choice) = match (&argument, origin.choice) {
                (Some(argument), OriginKind::Computed) => (argument.clone(), OriginKind::Computed),
                _ => (self.header.clone(), OriginKind::Implied),
            };
        }
        origin.receiver = argument.filter(|_| origin.choice != OriginKind::Implied);
    }

    /// The module's input that sets `attribute`, which is written at `receiver`.
    pub(super) fn input_at(&self, attribute: &str, receiver: &Location) -> Option<&'w str> {
        self.input(attribute, names_read(receiver))
    }

    /// The module's input that sets `attribute`. It is the first input among `names`, the
    /// identifiers that the value passed through. Failing that, it is one whose name equals
    /// `attribute`, ignoring case and underscores.
    fn input<'a>(
        &self,
        attribute: &str,
        mut names: impl Iterator<Item = &'a str>,
    ) -> Option<&'w str> {
        let inputs = self.inputs.get_or_init(|| scalar_inputs(self.module));
        let is_alike = |input: &&&str| letters(input).eq(letters(attribute));
        let on_path = names.find_map(|name| inputs.iter().find(|input| **input == name));
        on_path.or_else(|| inputs.iter().find(is_alike)).copied()
    }
}

/// `name` in lower case, without its underscores.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    let letters = name.bytes().filter(|&byte| byte != b'_');
    letters.map(|letter| letter.to_ascii_lowercase())
}

/// `cause`, moved to `place` if its location is in a remote module.
pub(super) fn relocated(cause: &Arc<Unknown>, place: &Location) -> Arc<Unknown> {
    let mut cause = Arc::clone(cause);
    if is_remote(&cause.location) {
        Arc::make_mut(&mut cause).location = place.clone();
    }
    cause
}

/// Records that the attribute at `receiver` takes the value, and moves the locations of `origin`
/// out of any remote module. `caller` is the call of the one that `receiver` is in.
pub(super) fn relocate(
    origin: &mut Origin,
    receiver: &Location,
    caller: Option<&RemoteCaller<'_>>,
) {
    origin.receiver = Some(receiver.clone());
    match caller {
        Some(caller) => caller.relocate_origin(origin),
        None => relocate_output(origin, receiver),
    }
}

/// For a value that comes from a remote module's output: points `origin` at the user's own input,
/// or else at the `receiver` that reads the output.
fn relocate_output(origin: &mut Origin, receiver: &Location) {
    origin.arguments.retain(|argument| !is_remote(argument));
    if !leave_remote(origin) {
        (origin.location, origin.choice) = (receiver.clone(), OriginKind::Computed);
    }
}

/// If `origin` is in a remote module, moves it to the first of the user's values that it is
/// computed from. Returns whether it is now in the user's files.
fn leave_remote(origin: &mut Origin) -> bool {
    origin.inputs.retain(|input| !is_remote(input));
    if is_remote(&origin.location) && !origin.inputs.is_empty() {
        origin.location = origin.inputs.remove(0);
    }
    !is_remote(&origin.location)
}

/// The names of the module's scalar inputs: its variables, and the attributes of its object
/// variables. An object with only an `id` counts as a scalar.
fn scalar_inputs(module: &Module) -> Vec<&str> {
    let mut inputs = Vec::new();
    for variable in module.variables() {
        let fields = || inputs::fields_of(variable).filter(|(name, _)| *name != "id");
        let plain = fields().filter(|(_, ty)| inputs::fields(ty).all(|(name, _)| name == "id"));
        inputs.extend(plain.map(|(name, _)| name));
        inputs.extend(fields().next().is_none().then(|| variable.key()));
    }
    inputs
}

/// The identifiers on the right of an attribute, last first: `c` and `b` for `a = b.c`.
fn names_read(attribute: &Location) -> impl Iterator<Item = &str> {
    let value = attribute.text().split_once('=');
    identifiers(value.map_or("", |(_, value)| value)).rev()
}

fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}
