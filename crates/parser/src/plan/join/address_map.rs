//! Maps the addresses of a plan to the instances and blocks of the configuration.

use std::cell::{OnceCell, RefCell};

use akslint_eval::{Declaration, Evaluator, InstanceId, Module};
use akslint_model::{Address, FileKind, Location, Step};
use rustc_hash::FxHashMap;

use crate::modules::is_remote;
use crate::plan::Plan;
use crate::plan::address::{ResourceAddress, of_module};

/// The configuration's closest match for an address of the plan.
#[derive(Clone)]
pub(super) struct NearestInstance {
    /// The instance itself if there is one, and otherwise the nearest module instance around it.
    pub(super) instance: InstanceId,
    /// Whether `instance` is the one that was asked for.
    pub(super) is_exact: bool,
    /// The header of the nearest editable block that creates it.
    pub(super) header: Location,
    /// Whether the configuration certainly does not create it.
    pub(super) is_ruled_out: bool,
}

/// Whether `location` is in a file that can be shown and edited.
pub(in crate::plan) fn is_editable(location: &Location) -> bool {
    location.file().kind() != FileKind::Opaque && !is_remote(location)
}

/// Maps the addresses of a plan to the instances of an evaluator.
pub(crate) struct AddressMap<'p> {
    plan: &'p Plan,
    /// The root module that the plan was made from. The evaluator may hold upstream roots too.
    pub(super) root: OnceCell<InstanceId>,
    /// The empty blocks that were added for the resources which the configuration lacks.
    placeholders: RefCell<FxHashMap<&'p str, InstanceId>>,
    by_address: RefCell<FxHashMap<String, NearestInstance>>,
}

impl<'p> AddressMap<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        Self {
            plan,
            root: OnceCell::new(),
            placeholders: RefCell::default(),
            by_address: RefCell::default(),
        }
    }

    /// Sets the root that the plan was made from. Call it before anything in that root is
    /// evaluated.
    pub(crate) fn set_root(&self, root: InstanceId) {
        self.root.get_or_init(|| root);
    }

    /// Whether `id` is part of the root that the plan was made from.
    pub(in crate::plan) fn owns(&self, evaluator: &Evaluator<'_>, id: InstanceId) -> bool {
        self.root.get() == Some(&evaluator.instance(id).root_id())
    }

    /// Adds an empty block for the plan's instance at `address`, so that `providers` can read it.
    /// `None` if the evaluator's limit on instances is reached.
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
        let found = self.resource(evaluator, address)?;
        let nearest = evaluator.instance(found.instance);
        let owner = if found.is_exact {
            nearest.owner()
        } else {
            found.instance
        };
        let id = evaluator.add_resource(owner, block, address, found.header)?;
        self.placeholders.borrow_mut().insert(address, id);
        Some(id)
    }

    pub(super) fn is_placeholder(&self, evaluator: &Evaluator<'_>, id: InstanceId) -> bool {
        self.placeholders
            .borrow()
            .get(evaluator.instance(id).address())
            == Some(&id)
    }

    /// The closest match for the resource at `address`.
    pub(super) fn resource(
        &self,
        evaluator: &Evaluator<'_>,
        address: &str,
    ) -> Option<NearestInstance> {
        let parts = ResourceAddress::parse(address);
        let module = self.module(evaluator, &parts.calls)?;
        Some(self.in_module(evaluator, module, &parts.block, address))
    }

    /// The closest match for the module instance that `calls` lead to.
    pub(super) fn module(
        &self,
        evaluator: &Evaluator<'_>,
        calls: &[Step<'_>],
    ) -> Option<NearestInstance> {
        let mut nearest = NearestInstance {
            instance: *self.root.get()?,
            is_exact: true,
            header: self.plan.location.clone(),
            is_ruled_out: false,
        };
        for (depth, call) in calls.iter().enumerate() {
            if !nearest.is_exact {
                break;
            }
            let (block, address) = (format!("module.{}", call.name), of_module(&calls[..=depth]));
            nearest = self.in_module(evaluator, nearest, &block, &address);
        }
        Some(nearest)
    }

    /// The closest match for `address`, which would be an instance of `block` in the module
    /// `outer`.
    fn in_module(
        &self,
        evaluator: &Evaluator<'_>,
        outer: NearestInstance,
        block: &str,
        address: &str,
    ) -> NearestInstance {
        let owner = evaluator.instance(outer.instance);
        let module = owner.module().and_then(Result::ok);
        let module = module
            .filter(|module| outer.is_exact && !std::ptr::eq(*module, &raw const self.plan.blocks));
        let Some(declaration) = module.and_then(|module| module.by_address(block)) else {
            return NearestInstance {
                is_exact: false,
                is_ruled_out: outer.is_ruled_out || module.is_some_and(Module::is_complete),
                ..outer
            };
        };
        // The key `block[*]` records that the block's instances are already in `by_address`.
        let listed = Address::new(owner.address()).join(format_args!("{block}[*]"));
        if !self.by_address.borrow().contains_key(&listed) {
            self.list(evaluator, &outer, declaration, listed.clone());
        }
        let by_address = self.by_address.borrow();
        let found = by_address.get(address).or_else(|| by_address.get(&listed));
        found.cloned().unwrap_or(outer)
    }

    /// Records each instance of `declaration`. The match for any other instance key goes under the
    /// key `otherwise`.
    fn list<'w>(
        &self,
        evaluator: &Evaluator<'w>,
        outer: &NearestInstance,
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
        let mut by_address = self.by_address.borrow_mut();
        for &instance in &expansion.instances {
            let nearest = NearestInstance {
                instance,
                is_exact: true,
                header: header.clone(),
                is_ruled_out: false,
            };
            by_address.insert(evaluator.instance(instance).address().to_owned(), nearest);
        }
        let nearest = NearestInstance {
            instance: outer.instance,
            is_exact: false,
            header,
            is_ruled_out: is_own && expansion.value.as_unknown().is_none(),
        };
        by_address.insert(otherwise, nearest);
    }
}
