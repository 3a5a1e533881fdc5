//! Where the configuration at hand has, or would have, an instance of the plan.

use std::cell::{OnceCell, RefCell};

use akslint_eval::{Declaration, Evaluator, InstanceId, Module};
use akslint_model::{Address, FileKind, Location, Step};
use rustc_hash::FxHashMap;

use crate::modules::is_remote;
use crate::plan::Plan;
use crate::plan::address::{ResourceAddress, of_module};

#[derive(Clone)]
pub(super) struct Place {
    /// The instance itself if there is one, and otherwise the nearest module instance around it.
    pub(super) instance: InstanceId,
    /// Whether `instance` is the one that was asked for.
    pub(super) is_exact: bool,
    /// The header of the nearest block that makes it.
    pub(super) header: Location,
    /// Whether the configuration certainly does not make it.
    pub(super) is_ruled_out: bool,
}

/// Whether `location` is in a file that can be shown and edited.
pub(in crate::plan) fn is_editable(location: &Location) -> bool {
    location.file().kind() != FileKind::Opaque && !is_remote(location)
}

/// Maps the addresses of a plan to the instances of an evaluator.
pub(crate) struct Places<'p> {
    plan: &'p Plan,
    /// The root module that the plan is of. The evaluator may hold upstream roots too.
    pub(super) root: OnceCell<InstanceId>,
    /// The empty blocks that were added for the resources which the configuration lacks.
    placeholders: RefCell<FxHashMap<&'p str, InstanceId>>,
    by_address: RefCell<FxHashMap<String, Place>>,
}

impl<'p> Places<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        Self {
            plan,
            root: OnceCell::new(),
            placeholders: RefCell::default(),
            by_address: RefCell::default(),
        }
    }

    /// Says which root the plan is of. Call it before anything in that root is evaluated.
    pub(crate) fn set_root(&self, root: InstanceId) {
        self.root.get_or_init(|| root);
    }

    /// Whether `id` is part of the root that the plan is of.
    pub(in crate::plan) fn owns(&self, evaluator: &Evaluator<'_>, id: InstanceId) -> bool {
        self.root.get() == Some(&evaluator.instance(id).root_id())
    }

    /// An empty block that stands for the instance at `address`; `None` past the limit.
    pub(super) fn placeholder<'w>(
        &'w self,
        evaluator: &Evaluator<'w>,
        address: &str,
    ) -> Option<InstanceId> {
        if let Some(&id) = self.placeholders.borrow().get(address) {
            return Some(id);
        }
        let (address, entry) = self.plan.entries.get(address)?;
        let block = self.plan.blocks.by_address(&entry.block_address())?;
        let place = self.place(evaluator, address)?;
        let nearest = evaluator.instance(place.instance);
        let owner = if place.is_exact {
            nearest.owner()
        } else {
            place.instance
        };
        let id = evaluator.add_resource(owner, block, address, place.header)?;
        self.placeholders.borrow_mut().insert(address, id);
        Some(id)
    }

    pub(super) fn is_placeholder(&self, evaluator: &Evaluator<'_>, id: InstanceId) -> bool {
        self.placeholders
            .borrow()
            .get(evaluator.instance(id).address())
            == Some(&id)
    }

    /// The place of the resource at `address`.
    pub(super) fn place(&self, evaluator: &Evaluator<'_>, address: &str) -> Option<Place> {
        let parts = ResourceAddress::parse(address);
        let module = self.module_place(evaluator, &parts.calls)?;
        Some(self.place_in(evaluator, module, &parts.block, address))
    }

    /// The place of the module instance that `calls` lead to.
    pub(super) fn module_place(
        &self,
        evaluator: &Evaluator<'_>,
        calls: &[Step<'_>],
    ) -> Option<Place> {
        let mut place = Place {
            instance: *self.root.get()?,
            is_exact: true,
            header: self.plan.location.clone(),
            is_ruled_out: false,
        };
        for (depth, call) in calls.iter().enumerate() {
            if !place.is_exact {
                break;
            }
            let (block, address) = (format!("module.{}", call.name), of_module(&calls[..=depth]));
            place = self.place_in(evaluator, place, &block, &address);
        }
        Some(place)
    }

    /// The place of the instance at `address`, which `block` in the module at `outer` would make.
    fn place_in(
        &self,
        evaluator: &Evaluator<'_>,
        outer: Place,
        block: &str,
        address: &str,
    ) -> Place {
        let owner = evaluator.instance(outer.instance);
        let module = owner.module().and_then(Result::ok);
        let module =
            module.filter(|it| outer.is_exact && !std::ptr::eq(*it, &raw const self.plan.blocks));
        let Some(declaration) = module.and_then(|module| module.by_address(block)) else {
            return Place {
                is_exact: false,
                is_ruled_out: outer.is_ruled_out || module.is_some_and(Module::is_complete),
                ..outer
            };
        };
        // Another instance of the block may have been asked for: its expansion is then listed.
        let listed = Address::new(owner.address()).join(format_args!("{block}[*]"));
        if !self.by_address.borrow().contains_key(&listed) {
            self.list(evaluator, &outer, declaration, listed.clone());
        }
        let places = self.by_address.borrow();
        let found = places.get(address).or_else(|| places.get(&listed));
        found.cloned().unwrap_or(outer)
    }

    /// Notes the place of each instance of `declaration`, and that of any other under `otherwise`.
    fn list<'w>(
        &self,
        evaluator: &Evaluator<'w>,
        outer: &Place,
        declaration: &'w Declaration,
        otherwise: String,
    ) {
        let expansion = evaluator.expand(outer.instance, declaration);
        let is_own = is_editable(&declaration.header());
        let header = if is_own {
            declaration.header()
        } else {
            outer.header.clone()
        };
        let mut places = self.by_address.borrow_mut();
        for &instance in &expansion.instances {
            let place = Place {
                instance,
                is_exact: true,
                header: header.clone(),
                is_ruled_out: false,
            };
            places.insert(evaluator.instance(instance).address().to_owned(), place);
        }
        let place = Place {
            instance: outer.instance,
            is_exact: false,
            header,
            is_ruled_out: is_own && expansion.value.as_unknown().is_none(),
        };
        places.insert(otherwise, place);
    }
}
