//! The files that `generate` blocks write beside a unit's module.

use std::path::Path;
use std::sync::Arc;

use akslint_eval::syntax::{self, File};
use akslint_eval::{Members, Value};
use akslint_model::{FileKind, SourceFile, Unknown};

use super::config::member;
use super::references::is_bool;
use super::session::Session;
use crate::fs::{FileRole, is_json};

pub(super) struct Generated {
    pub(super) name: String,
    /// Whether it replaces a file of that name.
    pub(super) overwrites: bool,
    pub(super) contents: Contents,
}

pub(super) enum Contents {
    Configuration(Arc<File>),
    /// Configuration that is unknown or malformed, and that mentions a cluster or a pool.
    HiddenAks(Arc<Unknown>),
    /// A var file, as an object.
    Values(Value),
}

impl Session<'_, '_> {
    /// The files of `blocks` that matter to Terraform.
    pub(super) fn generated(&self, blocks: &Members) -> Vec<Generated> {
        let generated = |block: &Value| {
            let name = member(block, "path")?.as_str()?.trim_start_matches("./");
            if member(block, "disable").is_some_and(|it| is_bool(it, true)) {
                return None;
            }
            Some(Generated {
                name: name.to_owned(),
                overwrites: member(block, "if_exists").and_then(Value::as_str) != Some("skip"),
                contents: self.contents(name, member(block, "contents")?)?,
            })
        };
        blocks.values().filter_map(generated).collect()
    }

    fn contents(&self, name: &str, text: &Value) -> Option<Contents> {
        let role = FileRole::of(name.as_ref()).filter(|_| !name.contains('/'))?;
        if let Some(object) = text.encoded().filter(|_| role.is_var_file()) {
            return Some(Contents::Values(object.clone().taken_from(text)));
        }
        let parsed = match text.as_str() {
            Some(source) => self.parse(name, source, role).ok_or_else(|| {
                let location = text.location().cloned().unwrap_or_default();
                Value::unknown(
                    format!("the generated {name} does not parse"),
                    location.clone(),
                )
            }),
            None => Err(text.clone()),
        };
        Some(match parsed {
            Ok(file) if role.is_var_file() => {
                Contents::Values(self.evaluator.evaluate_var_file(&file))
            }
            Ok(file) => Contents::Configuration(file.into()),
            Err(unknown) if role.is_var_file() => Contents::Values(unknown),
            Err(unknown) => {
                let unknown = unknown.as_unknown()?;
                let parts = unknown
                    .parts()
                    .iter()
                    .filter_map(akslint_eval::Part::as_known);
                let mut known = parts.chain(text.as_str());
                let is_aks = known.any(|it| it.contains("resource \"azurerm_kubernetes_"));
                is_aks.then(|| Contents::HiddenAks(Arc::clone(&unknown.cause)))?
            }
        })
    }

    fn parse(&self, name: &str, text: &str, role: FileRole) -> Option<File> {
        let shown = self.repository.display_path(&self.folder.join(name));
        // It may hold whatever secret was put into it.
        let source = SourceFile::new(shown, FileKind::Values, text);
        let parsed = match (is_json(Path::new(name)), role.is_var_file()) {
            (false, _) => syntax::parse_file(source),
            (true, true) => syntax::parse_json_values(source),
            (true, false) => syntax::parse_json_configuration(source),
        };
        parsed.ok()
    }
}
