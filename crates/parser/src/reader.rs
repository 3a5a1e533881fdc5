//! Turns the instances of one run into resources, names and references.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use akslint_eval::{Evaluator, InstanceId, Kind, Marks, Part, Shape, Unknown, Value};
use akslint_model::{Dialect, Location, Release, Resource, RunId};
use rustc_hash::FxHashMap;

use crate::azure_id::{AzureId, HOLE, LONGEST_TEXT, is_known};
use crate::dialects;
use crate::discovery::RunSpec;
use crate::draft::Target;
use crate::node::Node;
use crate::producers::Producers;
use crate::remote::Callers;

/// An id is built on its parent's. No Azure id that akslint reads has more parents than this.
const MAX_PARENTS: usize = 6;

pub(crate) struct Reader<'w> {
    pub(crate) evaluator: Rc<Evaluator<'w>>,
    /// The run's own root, if the evaluator has others too.
    entry: Option<Entry<'w>>,
    pub(crate) callers: Callers<'w>,
    /// The release of azurerm that the root uses.
    pub(crate) azurerm: Release,
    /// Whether to read the attributes that matter only when they change.
    pub(crate) is_compared: bool,
    run: RunId,
    /// Numbers each unknown that is part of a name, and keeps its address from being reused.
    holes: RefCell<FxHashMap<*const Unknown, (usize, Arc<Unknown>)>>,
    workspace_use: OnceCell<Location>,
    environment_use: OnceCell<Location>,
}

struct Entry<'w> {
    root: InstanceId,
    producers: &'w Producers<'w>,
    /// The `source` of a unit, which is a call.
    call: Option<Location>,
}

impl<'w> Reader<'w> {
    pub(crate) fn new(evaluator: impl Into<Rc<Evaluator<'w>>>, run: RunId) -> Self {
        Self {
            evaluator: evaluator.into(),
            entry: None,
            callers: Callers::default(),
            azurerm: Release::LATEST,
            is_compared: true,
            run,
            holes: RefCell::default(),
            workspace_use: OnceCell::new(),
            environment_use: OnceCell::new(),
        }
    }

    /// Makes `root`, one of `producers`, the run's own. A unit brings it in by a `call`.
    pub(crate) fn enter(
        &mut self,
        producers: &'w Producers<'w>,
        root: InstanceId,
        call: Option<Location>,
    ) {
        if let Some(call) = &call {
            self.callers.enter(&self.evaluator, root, call.clone());
        }
        self.entry = Some(Entry {
            root,
            producers,
            call,
        });
    }

    /// The run that `instance` is part of, if that is not this one.
    fn producer_of(&self, instance: InstanceId) -> Option<Arc<RunSpec>> {
        let root = self.evaluator.instance(instance).root_id();
        let entry = self.entry.as_ref().filter(|it| it.root != root)?;
        entry.producers.run_of(root)
    }

    pub(crate) fn dialect(&self, id: InstanceId) -> Dialect {
        match self.evaluator.instance(id).declaration() {
            Some(block) if block.label().starts_with("azapi_") => Dialect::Arm,
            _ => Dialect::Azurerm,
        }
    }

    pub(crate) fn resource(&self, id: InstanceId) -> Resource {
        let instance = self.evaluator.instance(id);
        let mut resource = Resource::new(self.run, instance.address());
        resource.location = instance.header();
        resource.dialect = self.dialect(id);
        resource.uncertain = instance.uncertain().cloned();
        let owner = |id: InstanceId| self.evaluator.instance(id).owner();
        let owners = std::iter::successors(Some(owner(id)), |&id| Some(owner(id)));
        let calls = owners.map_while(|id| self.evaluator.instance(id).declaration());
        resource.calls = calls.map(akslint_eval::Declaration::header).collect();
        resource
            .calls
            .extend(self.entry.as_ref().and_then(|it| it.call.clone()));
        resource.calls.reverse();
        if let Some(caller) = self.callers.of(&self.evaluator, id) {
            caller.adopt_resource(&mut resource);
        }
        resource
    }

    /// The resource that the id `value`, at `location`, names.
    pub(crate) fn target_of(&self, value: &Value, location: &Location) -> Option<Target> {
        let (id, mut via) = match value.as_unknown().map(|unknown| &unknown.shape) {
            Some(&Shape::Id(instance)) if dialects::creates(&self.evaluator, instance) => {
                let address = dialects::address(&self.evaluator, instance);
                return Some(match self.producer_of(instance) {
                    Some(producer) => Target::Foreign(producer, address),
                    None => Target::Declared(address),
                });
            }
            Some(&Shape::Id(instance)) => (self.azure_id(instance)?, self.resource(instance)),
            _ => {
                let id = AzureId::parse(&self.id_text(value, 0)?)?;
                let via = self.unnamed(&id, location, value.marks().has(Marks::SENSITIVE));
                (id, via)
            }
        };
        via.external = true;
        Some(Target::Named(id, Box::new(via)))
    }

    /// The stand-in for a resource that no block declares or looks up.
    pub(crate) fn unnamed(&self, id: &AzureId, location: &Location, is_secret: bool) -> Resource {
        let names = [&id.path.parent, &id.path.name]
            .into_iter()
            .filter(|name| !name.is_empty());
        let names = names.map(|name| {
            if is_known(name) && !is_secret {
                name
            } else {
                "?"
            }
        });
        let kind = format!("{:?}", id.path.kind).to_lowercase();
        let mut resource = Resource::new(
            self.run,
            format!("{kind} {}", names.collect::<Vec<_>>().join("/")),
        );
        resource.location = location.clone();
        resource.external = true;
        resource
    }

    /// The names of a resource or data source.
    pub(crate) fn azure_id(&self, instance: InstanceId) -> Option<AzureId> {
        AzureId::parse(&dialects::id_text(self, instance, 0)?)
    }

    /// An id as text, with the id that it starts with spelled out, `depth` parents down.
    pub(crate) fn id_text(&self, value: &Value, depth: usize) -> Option<String> {
        let spelled = |unknown: &Unknown| match unknown.shape {
            Shape::Id(instance) if depth < MAX_PARENTS => {
                dialects::id_text(self, instance, depth + 1)
            }
            _ => None,
        };
        let start = value.as_unknown().and_then(|unknown| match &unknown.shape {
            Shape::Text(parts) => match parts.split_first()? {
                (Part::Hole(first), rest) => Some(spelled(first)? + &self.join(rest)),
                _ => None,
            },
            _ => spelled(unknown),
        });
        start.or_else(|| self.text_of(value))
    }

    /// A name as text, with a hole for each part that is unknown.
    pub(crate) fn name_text(&self, node: &Node<'_, '_>) -> Option<String> {
        self.text_of(node.value()?)
    }

    fn text_of(&self, value: &Value) -> Option<String> {
        match value.kind() {
            _ if value.weight() * Value::BYTES_PER_WEIGHT > LONGEST_TEXT => None,
            Kind::String(text) => Some(text.to_string()),
            Kind::Number(number) => Some(number.to_string()),
            Kind::Unknown(unknown) => Some(match &unknown.shape {
                Shape::Text(parts) => self.join(parts),
                _ => self.hole(unknown),
            }),
            _ => None,
        }
    }

    fn join(&self, parts: &[Part]) -> String {
        let text = |part: &Part| match part {
            Part::Known(text) => text.to_string(),
            Part::Hole(unknown) => self.hole(unknown),
        };
        parts.iter().map(text).collect()
    }

    fn hole(&self, unknown: &Arc<Unknown>) -> String {
        let mut holes = self.holes.borrow_mut();
        let next = holes.len();
        let entry = holes.entry(Arc::as_ptr(unknown));
        let (number, _) = entry.or_insert_with(|| (next, Arc::clone(unknown)));
        format!("{HOLE}{}.{number}{HOLE}", self.run.index())
    }

    /// Notes what the figure at `location`, which has `marks`, takes for granted.
    pub(crate) fn rests_on(&self, marks: Marks, location: &Location) {
        for (mark, first) in [
            (Marks::WORKSPACE, &self.workspace_use),
            (Marks::ENVIRONMENT, &self.environment_use),
        ] {
            if marks.has(mark) {
                first.get_or_init(|| location.clone());
            }
        }
    }

    /// The first figure that would differ if an environment variable were set.
    pub(crate) fn environment_use(&self) -> Option<&Location> {
        self.environment_use.get()
    }

    /// The first figure that would differ in another workspace.
    pub(crate) fn workspace_use(&self) -> Option<&Location> {
        self.workspace_use.get()
    }
}
