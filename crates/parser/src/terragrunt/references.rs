//! `local`, `include`, `dependency`, `feature` and `values`, and a configuration as an object.

use std::path::Path;

use akslint_eval::syntax::Block;
use akslint_eval::{Eval, ExternalScope, Fault, Kind, Members, Text, Value};
use akslint_model::Location;

use super::config::{Scope, label, member};
use super::functions::Functions;
use super::inputs::UnitInputs;
use super::session::Usage;
use crate::fs::EntryKind;

/// What `include.NAME` and `read_terragrunt_config` always show, besides the plain attributes.
const SECTIONS: [&str; 4] = ["locals", "inputs", "dependency", "generate"];

/// What they show only if the configuration has it.
const OPTIONAL_SECTIONS: [&str; 2] = ["terraform", "remote_state"];

/// A value, and how many of a reference's members led to it.
type Found = Eval<(Value, usize)>;

impl ExternalScope for Scope<'_, '_> {
    fn directory(&self) -> &Path {
        &self.part.directory
    }

    fn reference(&self, root: &str, members: &[&str], location: &Location) -> Found {
        if root != "local" {
            self.config.own().pay_for_search()?;
        }
        match root {
            "local" => self.section("locals", members, location),
            "include" => self.exposed(members, location),
            "values" => Ok((self.stack_values(location), 0)),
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
                let is_merged = name.is_some_and(|it| own.dependency_blocks(it).count() > 0);
                if is_merged { own } else { *self }.section(root, members, location)
            }
            _ => Err(Fault::invalid(format!("Terragrunt has no `{root}`"))),
        }
    }

    fn call(&self, name: &str, arguments: &[Value], location: &Location) -> Option<Eval> {
        Functions(*self).call(name, arguments, location)
    }
}

impl<'s> Scope<'s, '_> {
    /// The whole configuration, as `read_terragrunt_config` gives it.
    pub(super) fn object(self, location: &Location) -> Eval {
        if let Err(unknown) = &self.part.file {
            return Ok(unknown.clone());
        }
        let files = self.merged().filter_map(|it| it.part.file.as_ref().ok());
        let attributes = files.flat_map(|file| &file.body.attributes);
        let names = SECTIONS.into_iter().chain(OPTIONAL_SECTIONS);
        let mut members = Members::new();
        for name in names.chain(attributes.map(|it| &*it.name)) {
            match self.section(name, &[], location) {
                Ok((value, _)) => drop(members.insert(name.into(), value)),
                Err(Fault::Invalid(_)) => {}
                Err(limit) => return Err(limit),
            }
        }
        Ok(Value::object(members))
    }

    /// One member of [`Self::object`]. Only as much of it is evaluated as `members` asks for, since
    /// the rest may well depend on the asker.
    pub(super) fn section(self, name: &str, members: &[&str], location: &Location) -> Found {
        if let Err(unknown) = &self.part.file {
            return Ok((unknown.clone(), 0));
        }
        if name != "locals" {
            self.pay_for_search()?;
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
                let mut names: Vec<_> = self.part.locals.keys().map(|&it| it.into()).collect();
                names.sort_unstable();
                whole(&mut names.into_iter())
            }
            ("dependency", []) => {
                let blocks = self.merged().flat_map(|it| it.blocks("dependency"));
                whole(&mut blocks.map(label))
            }
            _ => self.remembered(name, location, || match name {
                "inputs" => Ok(UnitInputs::read(self).into_value()),
                "generate" => Ok(Value::object(self.generate())),
                "remote_state" => self.remote_state().ok_or_else(missing),
                "terraform" => {
                    let (source, _) = self.source().ok_or_else(missing)?;
                    Ok(Value::object([("source".into(), source)].into()))
                }
                _ => self
                    .merged()
                    .find_map(|it| Some(it.evaluate(&it.attribute(name)?.value)))
                    .ok_or_else(missing),
            }),
        };
        Ok((value?, 0))
    }

    /// Blocks and attributes are looked for one by one, which a huge file must not make endless.
    fn pay_for_search(self) -> Eval<()> {
        let files = self.merged().filter_map(|it| it.part.file.as_ref().ok());
        let items = files.map(|it| it.body.blocks.len() + it.body.attributes.len());
        self.session().evaluator.spend(items.sum::<usize>() / 4)
    }

    fn remembered(self, name: &str, location: &Location, compute: impl FnOnce() -> Eval) -> Eval {
        let found = self.part.results.get(name, compute)?;
        Ok(found.unwrap_or_else(|| {
            Value::unknown(format!("`{name}` depends on itself"), location.clone())
        }))
    }

    fn local(self, name: &str, location: &Location) -> Eval {
        self.remembered(&format!("local.{name}"), location, || {
            let missing = || Fault::invalid(format!("there is no local `{name}`"));
            Ok(self.evaluate(self.part.locals.get(name).ok_or_else(missing)?))
        })
    }

    /// `include.NAME`, or `include` by itself where the only block has no label.
    fn exposed(self, members: &[&str], location: &Location) -> Found {
        let labelled = |label: &str| {
            let mut includes = self.config.includes();
            includes.find(|it| it.part.label.as_deref() == Some(label))
        };
        let (included, used) = match (labelled(""), members.first()) {
            (Some(bare), _) => (Some(bare), 0),
            (None, Some(label)) => (labelled(label), 1),
            (None, None) => {
                let one = |it: Self| {
                    Ok((
                        it.part.label.clone().unwrap_or_default(),
                        it.exposed_object(location)?,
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
        self.remembered("include", location, || self.object(location))
    }

    /// The `dependency` blocks called `name`, strongest first.
    fn dependency_blocks(self, name: &str) -> impl Iterator<Item = (Self, &'s Block)> {
        let blocks = self.merged();
        let blocks = blocks.flat_map(|it| it.blocks("dependency").map(move |block| (it, block)));
        blocks.filter(move |(_, block)| &*label(block) == name)
    }

    /// A flag at its default. Terragrunt gives a file no usable value for that of another.
    fn feature(self, name: &str, location: &Location) -> Eval {
        self.remembered(&format!("feature.{name}"), location, || {
            let block = self.blocks("feature").find(|it| &*label(it) == name);
            let Some(default) = block.and_then(|it| it.body.attribute("default")) else {
                let reason = format!("this file gives feature `{name}` no default");
                return Ok(Value::unknown(reason, location.clone()));
            };
            Ok(Value::object(
                [("value".into(), self.evaluate(&default.value))].into(),
            ))
        })
    }

    /// The real unit's outputs. Mocks are never evaluated.
    fn dependency(self, name: &str, location: &Location) -> Eval {
        self.remembered(&format!("dependency.{name}"), location, || {
            let mut blocks: Vec<_> = self.dependency_blocks(name).collect();
            let has_path = |(_, it): &(_, &Block)| it.body.attribute("config_path").is_some();
            let Some(last) = blocks.iter().position(has_path) else {
                // A file that cannot be read may have it.
                let unread = self.merged().find_map(|it| it.part.file.clone().err());
                return unread
                    .ok_or_else(|| Fault::invalid(format!("there is no dependency `{name}`")));
            };
            // Only a deep merge lets a block leave its path to a weaker one.
            blocks.truncate(last + 1);
            let setting = |name| {
                let mut blocks = blocks.iter();
                blocks.find_map(|(it, block)| Some(it.evaluate(&block.body.attribute(name)?.value)))
            };
            let is = |name, on| setting(name).is_some_and(|it| is_bool(&it, on));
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
        let session = self.session();
        session.depends_on_unit();
        let Some(text) = path.as_str() else {
            let cause = path.as_unknown().map(|it| it.cause.clone());
            let unknown_path = cause.map(|cause| akslint_eval::Unknown::new(cause).into());
            return unknown_path
                .unwrap_or_else(|| Value::unknown("`config_path` is no string", header.clone()));
        };
        let folder = match session.repository.target(&self.config.resolve(text)) {
            Ok((folder, EntryKind::Folder)) => folder,
            Ok((file, _)) => file.parent().unwrap_or(file),
            Err(why) => {
                return Value::unknown(
                    format!("the unit of this dependency {why}"),
                    header.clone(),
                );
            }
        };
        (session.outputs)(folder, header).marked(path.marks())
    }

    /// `dependency.NAME.inputs`, which older versions of Terragrunt offer.
    fn dependency_inputs(self, name: &str, location: &Location) -> Eval {
        let dependency = self.dependency(name, location)?;
        let path = member(&dependency, "config_path").unwrap_or(&dependency);
        let config = Functions(self).read_config(path, None, location)?;
        Ok(member(&config, "inputs").unwrap_or(&config).clone())
    }

    /// What a stack has written beside the unit.
    fn stack_values(self, location: &Location) -> Value {
        let (session, path) = (self.session(), self.config.resolve("terragrunt.values.hcl"));
        match session.parsed(&path, Usage::Parsed, location) {
            Ok(file) => session.evaluator.evaluate_var_file(file),
            Err(unknown) => unknown,
        }
    }
}

pub(super) fn is_bool(value: &Value, on: bool) -> bool {
    matches!(value.kind(), Kind::Bool(it) if *it == on)
}
