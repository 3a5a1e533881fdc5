//! The places where a field of one resource can be given a value.
//!
//! A literal can always be replaced. But it may be shared, as a variable's `default` is, or there
//! may be none. So this also follows the field's expression outwards, to where the user would set
//! it: `var.max_pods` in the module call or the var file, and `each.value.max_pods` in the object
//! that holds the pool's other values.

use akslint_eval::syntax::Expr;
use akslint_model::sort::StableSort;
use akslint_model::{Dialect, Field, Literal, Origin, OriginKind, Resource, Run, Setting, Slot};

use crate::change::{Change, Parent};
use crate::syntax::Syntax;
use crate::tree::{Container, Files, is_literal, reference};

/// Finds the setters of one resource's fields.
pub(crate) struct Setters<'a, 'f> {
    pub(crate) files: &'f dyn Files,
    pub(crate) run: &'a Run,
    pub(crate) resource: &'a Resource,
    /// All of the resource's values.
    pub(crate) slots: &'a [Slot<'a>],
}

impl<'f> Setters<'_, 'f> {
    /// The changes that may give `slot` this `value`: first of its literal, if it has one, and then
    /// of places that override that.
    pub(crate) fn of(&self, slot: &Slot<'_>, value: &Literal) -> Vec<Change<'f>> {
        let literal = match &slot.setting {
            Setting::Known(_, origin) if origin.sensitive => return Vec::new(),
            Setting::Known(_, origin) => match origin.choice {
                OriginKind::Written => Some(&origin.location),
                OriginKind::Implied => None,
                _ => return Vec::new(),
            },
            Setting::Unset => None,
            Setting::Unknown(_) => return Vec::new(),
        };
        let replaced = literal.map(|place| Change::replace(place, value));
        // A `--var` flag, for one, overrides whatever could be written.
        if matches!(replaced, Some(None)) {
            return Vec::new();
        }
        let overrides = self.overrides(slot, value).unwrap_or_default();
        replaced.flatten().into_iter().chain(overrides).collect()
    }

    fn overrides(&self, slot: &Slot<'_>, value: &Literal) -> Option<Vec<Change<'f>>> {
        let (field, dialect) = (slot.field, self.resource.dialect);
        let origin = slot.setting.origin();
        let Some(block) = self.block() else {
            // The resource is in a remote module, and only its inputs can be set.
            let input = origin.and_then(|origin| origin.attribute.as_deref());
            let input = input.unwrap_or(self.resource.name_of(field));
            let call = Container::block_at(self.files, &self.resource.location);
            let mut changes = self.beside_siblings(&[input], value);
            changes.extend(self.input(
                call,
                self.resource.calls.len().saturating_sub(1),
                input,
                value,
            ));
            return Some(changes);
        };
        let name = origin.and_then(|origin| origin.provider_attribute);
        let path = [
            field.parents(dialect),
            &[name.unwrap_or(field.name(dialect))],
        ]
        .concat();
        let (name, parents) = path.split_last()?;
        let parent = parents
            .iter()
            .try_fold(block, |outer, name| outer.child(name));
        match parent
            .and_then(|parent| parent.get(name))
            .filter(|old| !is_literal(old))
        {
            Some(expression) => Some(self.behind(expression, self.resource.calls.len(), value)),
            None => Some(vec![Change::set(Parent::Parsed(block), &path, value)?]),
        }
    }

    /// The resource's own block, or the `properties` of its ARM body.
    pub(crate) fn block(&self) -> Option<Container<'f>> {
        let block = Container::block_at(self.files, &self.resource.location)?;
        if matches!(block, Container::Block(_, block) if &*block.kind == "module") {
            return None;
        }
        if self.resource.dialect == Dialect::Azurerm {
            return Some(block.content());
        }
        let is_pool = self.slots.iter().any(|slot| slot.field == Field::VmSize);
        let key = if is_pool { "vmSize" } else { "networkProfile" };
        block.descendants().find(|object| object.get(key).is_some())
    }

    /// The setters of what `expression` refers to. It is written `depth` module calls below the root.
    fn behind(&self, expression: &Expr, depth: usize, value: &Literal) -> Vec<Change<'f>> {
        match reference(expression).as_deref() {
            Some(["var", name]) => {
                let header = depth
                    .checked_sub(1)
                    .and_then(|at| self.resource.calls.get(at));
                let call = header.and_then(|header| Container::block_at(self.files, header));
                let mut changes = self.input(call, depth.saturating_sub(1), name, value);
                changes.extend(self.default_of(name, depth, value));
                changes
            }
            Some([.., outer, key]) => {
                let mut changes = self.beside_siblings(&[key], value);
                changes.extend(
                    self.beside_siblings(&[outer, key], value)
                        .into_iter()
                        .take(1),
                );
                changes
            }
            _ => Vec::new(),
        }
    }

    /// The setters of the variable `name` in the module `call`, which is written `depth` calls
    /// below the root. With no call, it is a variable of the root.
    fn input(
        &self,
        call: Option<Container<'f>>,
        depth: usize,
        name: &str,
        value: &Literal,
    ) -> Vec<Change<'f>> {
        let Some(parent) = call.or_else(|| self.root_inputs()) else {
            return self.beside_siblings(&[name], value);
        };
        match parent.get(name).filter(|old| !is_literal(old)) {
            Some(passed) if call.is_some() => self.behind(passed, depth, value),
            _ => Change::set(Parent::Parsed(parent), &[name], value)
                .into_iter()
                .collect(),
        }
    }

    /// Where the run sets the root's variables: its last var file, or its unit's `inputs`.
    fn root_inputs(&self) -> Option<Container<'f>> {
        let var_file = self
            .run
            .var_files
            .last()
            .and_then(|path| self.files.parsed(path));
        var_file.map(Container::File).or_else(|| {
            let unit = self
                .files
                .parsed(&format!("{}/terragrunt.hcl", self.run.root))?;
            Container::File(unit).child("inputs")
        })
    }

    /// The change of the `default` of the variable `name`, in the module at `depth`.
    fn default_of(&self, name: &str, depth: usize, value: &Literal) -> Option<Change<'f>> {
        let in_module = self
            .resource
            .calls
            .get(depth)
            .unwrap_or(&self.resource.location);
        self.files
            .module_of(in_module.path())
            .into_iter()
            .find_map(|file| {
                let mut variables = file.body.blocks_of("variable");
                let variable =
                    variables.find(|block| block.labels.iter().any(|label| &**label == name))?;
                let default = Some(&variable.body.attribute("default")?.value)
                    .filter(|old| is_literal(old))?;
                Change::replace(&default.span.locate(&file.source), value)
            })
    }

    /// The changes that set `path` in each object that holds other values of the resource.
    fn beside_siblings(&self, path: &[&str], value: &Literal) -> Vec<Change<'f>> {
        let origins = self.slots.iter().filter_map(|slot| slot.setting.origin());
        let parents = origins.filter_map(|origin| self.parent_of(origin));
        let mut files = Vec::new();
        let one_for_each_file = parents.filter(|(path, _)| {
            !files.contains(path) && {
                files.push(path.clone());
                true
            }
        });
        let mut found: Vec<_> = one_for_each_file.collect();
        // A var file is more likely this cluster's alone than Terraform is.
        found.stable_sort_by_key(|(path, _)| !self.run.var_files.contains(path));
        found
            .into_iter()
            .filter_map(|(_, parent)| Change::set(parent, path, value))
            .collect()
    }

    fn parent_of(&self, origin: &Origin) -> Option<(String, Parent<'f>)> {
        let place = Some(&origin.location).filter(|_| origin.choice == OriginKind::Written)?;
        let parent = match Container::holding(self.files, place) {
            Some((object @ Container::Object(..), _)) => Parent::Parsed(object),
            None if matches!(
                Syntax::of(place.file())?,
                Syntax::Json | Syntax::Yaml | Syntax::Toml
            ) =>
            {
                Parent::Of(place.clone())
            }
            _ => return None,
        };
        Some((place.path().to_owned(), parent))
    }
}
