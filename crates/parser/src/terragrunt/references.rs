//! Resolves the references `local`, `include`, `dependency`, `feature` and `values`.

use std::path::Path;

use akslint_eval::syntax::Block;
use akslint_eval::{Eval, ExternalScope, Fault, Kind, Members, Text, Value};
use akslint_model::sort::StableSort;
use akslint_model::{Location, Unknown};

use super::config::{FileScope, MergeStrategy, label, member};
use super::context::VALUES_FILE;
use super::functions::Functions;
use super::inputs::{UnitInputs, deep_merge};
use crate::fs::EntryKind;

/// The members that `include.NAME` and `read_terragrunt_config` always have, besides the file's
/// attributes.
const SECTIONS: [&str; 4] = ["locals", "inputs", "dependency", "generate"];

/// The members that they have only if the configuration has that block.
const OPTIONAL_SECTIONS: [&str; 2] = ["terraform", "remote_state"];

/// A value, and how many of a reference's members were used to reach it.
type Resolved = Eval<(Value, usize)>;

impl ExternalScope for FileScope<'_, '_> {
    fn directory(&self) -> &Path {
        &self.config_file.directory
    }

    fn reference(&self, root: &str, members: &[&str], location: &Location) -> Resolved {
        // Only `dependency` is left for the unit to resolve, in an `autoinclude` block.
        if let Some(names) = self
            .config_file
            .stack_names
            .filter(|_| root != "dependency")
        {
            let missing = || Fault::invalid(format!("the stack has no `{root}`"));
            return Ok((names.get(root).ok_or_else(missing)?.clone(), 0));
        }
        if root != "local" {
            self.config.own().charge_for_search()?;
        }
        match root {
            "local" => self.section("locals", members, location),
            "include" => self.exposed(members, location),
            "values" => Ok((self.stack_values(location)?, 0)),
            "feature" => match members.first() {
                Some(name) => Ok((self.feature(name, location)?, 1)),
                None => Ok((
                    Value::unknown("features are read one by one", location.clone()),
                    0,
                )),
            },
            // An included file sees the dependencies of the file that includes it.
            "dependency" => {
                let (own, name) = (self.config.own(), members.first());
                let is_merged = own.config_file.file.is_ok()
                    && name.is_some_and(|name| own.dependency_blocks(name).count() > 0);
                if is_merged { own } else { *self }.section(root, members, location)
            }
            _ => Err(Fault::invalid(format!("Terragrunt has no `{root}`"))),
        }
    }

    fn call(&self, name: &str, arguments: &[Value], location: &Location) -> Option<Eval> {
        Functions(*self).call(name, arguments, location)
    }
}

impl<'s> FileScope<'s, '_> {
    /// The whole configuration, as `read_terragrunt_config` gives it.
    pub(super) fn object(self, location: &Location) -> Eval {
        if let Err(unknown) = &self.config_file.file {
            return Ok(unknown.clone());
        }
        let files = self
            .merged()
            .filter_map(|scope| scope.config_file.file.as_ref().ok());
        let attributes = files.flat_map(|file| &file.body.attributes);
        let names = SECTIONS.into_iter().chain(OPTIONAL_SECTIONS);
        let mut members = Members::new();
        for name in names.chain(attributes.map(|attribute| &*attribute.name)) {
            match self.section(name, &[], location) {
                Ok((value, _)) => drop(members.insert(name.into(), value)),
                Err(Fault::Invalid(_)) => {}
                Err(limit) => return Err(limit),
            }
        }
        Ok(Value::object(members))
    }

    /// One member of [`Self::object`]. Only the part that `members` leads to is evaluated, because
    /// the rest may refer back to the expression that is asking.
    pub(super) fn section(self, name: &str, members: &[&str], location: &Location) -> Resolved {
        if let Err(unknown) = &self.config_file.file {
            return Ok((unknown.clone(), 0));
        }
        if name != "locals" {
            self.charge_for_search()?;
        }
        let whole = |names: &mut dyn Iterator<Item = Text>| {
            let one = |key: Text| Ok((key.clone(), self.section(name, &[&key], location)?.0));
            Ok(Value::object(names.map(one).collect::<Eval<_>>()?))
        };
        let missing = || Fault::invalid(format!("the configuration has no `{name}`"));
        let value = match (name, members) {
            ("locals", [key, ..]) => return Ok((self.local(key, location)?, 1)),
            ("dependency", [key, "inputs", ..]) => {
                return Ok((self.dependency_inputs(key, location)?, 2));
            }
            ("dependency", [key, ..]) => return Ok((self.dependency(key, location)?, 1)),
            ("locals", []) => {
                let mut names: Vec<_> = self
                    .config_file
                    .locals
                    .keys()
                    .map(|&name| name.into())
                    .collect();
                names.stable_sort();
                whole(&mut names.into_iter())
            }
            ("dependency", []) => {
                let blocks = self.merged().flat_map(|scope| scope.blocks("dependency"));
                whole(&mut blocks.map(label))
            }
            _ => self.memoized(name, location, || match name {
                "inputs" => Ok(UnitInputs::read(self).into_value()),
                "generate" => Ok(Value::object(self.generate())),
                "remote_state" => self.remote_state().ok_or_else(missing),
                "terraform" => {
                    let (source, _) = self.source().ok_or_else(missing)?;
                    Ok(Value::object([("source".into(), source)].into()))
                }
                _ => self
                    .merged()
                    .find_map(|scope| Some(scope.evaluate(&scope.attribute(name)?.value)))
                    .ok_or_else(missing),
            }),
        };
        Ok((value?, 0))
    }

    /// Charges the evaluator for a linear search of the blocks and attributes, so that a huge file
    /// hits the step limit.
    fn charge_for_search(self) -> Eval<()> {
        let files = self
            .merged()
            .filter_map(|scope| scope.config_file.file.as_ref().ok());
        let items = files.map(|file| file.body.blocks.len() + file.body.attributes.len());
        self.context().evaluator.spend(items.sum::<usize>() / 4)
    }

    fn memoized(self, name: &str, location: &Location, compute: impl FnOnce() -> Eval) -> Eval {
        let found = self.config_file.results.get(name, compute)?;
        Ok(found.unwrap_or_else(|| {
            Value::unknown(format!("`{name}` depends on itself"), location.clone())
        }))
    }

    fn local(self, name: &str, location: &Location) -> Eval {
        self.memoized(&format!("local.{name}"), location, || {
            let missing = || Fault::invalid(format!("there is no local `{name}`"));
            Ok(self.evaluate(self.config_file.locals.get(name).ok_or_else(missing)?))
        })
    }

    /// `include.NAME`, or `include` by itself where the only block has no label.
    fn exposed(self, members: &[&str], location: &Location) -> Resolved {
        let labelled = |label: &str| {
            let mut includes = self.config.includes();
            includes.find(|scope| scope.config_file.label.as_deref() == Some(label))
        };
        let (included, used) = match (labelled(""), members.first()) {
            (Some(bare), _) => (Some(bare), 0),
            (None, Some(label)) => (labelled(label), 1),
            (None, None) => {
                let one = |scope: Self| {
                    Ok((
                        scope.config_file.label.clone().unwrap_or_default(),
                        scope.exposed_object(location)?,
                    ))
                };
                let all = self.config.includes().map(one).collect::<Eval<_>>()?;
                return Ok((Value::object(all), 0));
            }
        };
        let included = included.ok_or_else(|| Fault::invalid("there is no such `include`"))?;
        let Some((section, rest)) = members[used..].split_first() else {
            return Ok((included.exposed_object(location)?, used));
        };
        let (value, more) = included.section(section, rest, location)?;
        Ok((value, used + 1 + more))
    }

    fn exposed_object(self, location: &Location) -> Eval {
        self.memoized("include", location, || self.object(location))
    }

    /// The `dependency` blocks called `name`. Earlier ones override later ones.
    fn dependency_blocks(self, name: &str) -> impl Iterator<Item = (Self, &'s Block)> {
        let blocks = self.merged();
        let blocks =
            blocks.flat_map(|scope| scope.blocks("dependency").map(move |block| (scope, block)));
        blocks.filter(move |(_, block)| &*label(block) == name)
    }

    /// `feature.NAME`, with its default. A unit's default overrides those of its includes, but an
    /// included file that declares the flag keeps its own.
    fn feature(self, name: &str, location: &Location) -> Eval {
        let default = |scope: Self| match &scope.config_file.file {
            Ok(_) => {
                let block = scope.blocks("feature").find(|block| &*label(block) == name);
                Some(scope.evaluate(&block?.body.attribute("default")?.value))
            }
            Err(unknown) => Some(unknown.clone()),
        };
        self.memoized(&format!("feature.{name}"), location, || {
            let merged = |top: Self| {
                top.with_includes()
                    .fold(None, |stronger, scope| match stronger {
                        None => default(scope),
                        Some(stronger) if scope.config_file.merge != MergeStrategy::Deep => {
                            Some(stronger)
                        }
                        Some(stronger) => Some(match default(scope) {
                            Some(weaker) => deep_merge(self.context(), weaker, stronger),
                            None => stronger,
                        }),
                    })
            };
            let Some(value) = merged(self).or_else(|| merged(self.config.own())) else {
                let reason = format!("no `feature` block gives `{name}` a default");
                return Ok(Value::unknown(reason, location.clone()));
            };
            let members = [("name".into(), name.into()), ("value".into(), value)];
            Ok(Value::object(members.into()))
        })
    }

    /// `dependency.NAME`, with the outputs of the real unit. `mock_outputs` is never evaluated.
    fn dependency(self, name: &str, location: &Location) -> Eval {
        self.memoized(&format!("dependency.{name}"), location, || {
            let mut blocks: Vec<_> = self.dependency_blocks(name).collect();
            let has_path = |(_, block): &(_, &Block)| block.body.attribute("config_path").is_some();
            let Some(last) = blocks.iter().position(has_path) else {
                // The block may be in an included file that cannot be read.
                let unreadable = self
                    .merged()
                    .find_map(|scope| scope.config_file.file.clone().err());
                return unreadable
                    .ok_or_else(|| Fault::invalid(format!("there is no dependency `{name}`")));
            };
            // Under a deep merge, a block with no `config_path` inherits it from an included one.
            blocks.truncate(last + 1);
            let setting = |name| {
                let mut blocks = blocks.iter();
                blocks.find_map(|(scope, block)| {
                    Some(scope.evaluate(&block.body.attribute(name)?.value))
                })
            };
            let is = |name, on| setting(name).is_some_and(|value| is_bool(&value, on));
            let header = blocks[last].0.locate(blocks[last].1.header);
            let path = setting("config_path").unwrap_or_else(Value::null);
            let outputs = if is("enabled", false) || is("skip_outputs", true) {
                Value::unknown(
                    format!("dependency `{name}` is turned off, and has only mocks"),
                    header.clone(),
                )
            } else {
                self.outputs_at(&path, &header)
            };
            let members = [("config_path".into(), path), ("outputs".into(), outputs)];
            Ok(Value::object(members.into()))
        })
    }

    fn outputs_at(self, path: &Value, header: &Location) -> Value {
        let context = self.context();
        context.depends_on_unit();
        let Some(text) = path.as_str() else {
            let cause = path.as_unknown().map(|unknown| unknown.cause.clone());
            let unknown_path = cause.map(|cause| akslint_eval::Unknown::new(cause).into());
            return unknown_path
                .unwrap_or_else(|| Value::unknown("`config_path` is no string", header.clone()));
        };
        let named = self.config.own().resolve(text);
        let found = match context.repository.target(&named) {
            Ok((_, EntryKind::File)) => context.repository.target(named.parent().unwrap_or(&named)),
            found => found,
        };
        let folder = match found {
            Ok((folder, _)) => folder,
            Err(why) => {
                return Value::unknown(
                    format!("the unit of this dependency {why}"),
                    header.clone(),
                );
            }
        };
        let outputs = |unit: &Path| (context.outputs)(unit, header);
        // A stack has the outputs of its units, by their names.
        let outputs = match context.stacks.units_of(folder) {
            Some(units) => {
                let each = units
                    .iter()
                    .map(|(name, unit)| (name.clone(), outputs(unit)));
                Value::object(each.collect())
            }
            None => outputs(folder),
        };
        outputs.marked(path.marks())
    }

    /// `dependency.NAME.inputs`, which older versions of Terragrunt offer.
    fn dependency_inputs(self, name: &str, location: &Location) -> Eval {
        let dependency = self.dependency(name, location)?;
        let path = member(&dependency, "config_path").unwrap_or(&dependency);
        let config = Functions(self).read_config(path, None, location)?;
        Ok(member(&config, "inputs").unwrap_or(&config).clone())
    }

    /// `values`: what a stack gives the unit or the nested stack in this file's folder. An included
    /// file does not see those of the unit.
    pub(super) fn stack_values(self, location: &Location) -> Eval {
        let (context, folder) = (self.context(), &*self.config_file.directory);
        let path = folder.join(VALUES_FILE);
        match context.file(&path) {
            Ok(_) => context.read(&path, location),
            Err(_) if context.stacks.is_generated(self.here()) => {
                Err(Fault::invalid("the stack gives this no `values`"))
            }
            // Some stack that akslint cannot see may use the folder as its source.
            Err(_) => {
                let cause = Unknown::new("no stack gives this its `values`", location.clone());
                let help =
                    "If only the stacks of other repositories use it, exclude it in akslint.toml.";
                Ok(akslint_eval::Unknown::new(cause.with_help(help)).into())
            }
        }
    }

    /// A values file, as an object of its attributes.
    pub(super) fn values_object(self) -> Value {
        match &self.config_file.file {
            Ok(file) => {
                let attributes = file.body.attributes.iter();
                let members = attributes.map(|it| (it.name.clone(), self.evaluate(&it.value)));
                Value::object(members.collect())
            }
            Err(unknown) => unknown.clone(),
        }
    }

    /// A stack file, as `read_terragrunt_config` gives it. Only its locals are known.
    pub(super) fn stack_object(self, location: &Location) -> Eval {
        let unknown = Value::unknown("only the locals of a stack file are read", location.clone());
        let members = [
            ("local".into(), self.section("locals", &[], location)?.0),
            ("stack".into(), unknown.clone()),
            ("unit".into(), unknown),
        ];
        Ok(Value::object(members.into()))
    }
}

pub(super) fn is_bool(value: &Value, on: bool) -> bool {
    matches!(value.kind(), Kind::Bool(flag) if *flag == on)
}
