//! The files that `generate` blocks write beside a unit's module.

use std::path::Path;
use std::sync::Arc;

use akslint_eval::syntax::{self, File};
use akslint_eval::{Members, Value};
use akslint_model::{FileKind, SourceFile, Unknown};

use super::config::member;
use super::context::UnitContext;
use super::references::is_bool;
use crate::fs::{FileRole, is_json};

pub(super) struct GeneratedFile {
    pub(super) name: String,
    /// Whether it replaces a file of that name.
    pub(super) overwrites: bool,
    pub(super) contents: GeneratedContents,
}

pub(super) enum GeneratedContents {
    Configuration(Arc<File>),
    /// Configuration that is partly unknown or does not parse, and that declares a cluster or a
    /// pool.
    UnreadableAks(Arc<Unknown>),
    /// A var file, as an object.
    Values(Value),
}

impl UnitContext<'_, '_> {
    /// The configuration and var files that the `generate` `blocks` write.
    pub(super) fn generated(&self, blocks: &Members) -> Vec<GeneratedFile> {
        let generated = |block: &Value| {
            let name = member(block, "path")?.as_str()?.trim_start_matches("./");
            if member(block, "disable").is_some_and(|disable| is_bool(disable, true)) {
                return None;
            }
            Some(GeneratedFile {
                name: name.to_owned(),
                overwrites: member(block, "if_exists").and_then(Value::as_str) != Some("skip"),
                contents: self.contents(name, member(block, "contents")?)?,
            })
        };
        blocks.values().filter_map(generated).collect()
    }

    fn contents(&self, name: &str, text: &Value) -> Option<GeneratedContents> {
        let role = FileRole::of(name.as_ref()).filter(|_| !name.contains('/'))?;
        if let Some(object) = text.encoded().filter(|_| role.is_var_file()) {
            return Some(GeneratedContents::Values(object.clone().taken_from(text)));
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
                GeneratedContents::Values(self.evaluator.evaluate_var_file(&file))
            }
            Ok(file) => GeneratedContents::Configuration(file.into()),
            Err(unknown) if role.is_var_file() => GeneratedContents::Values(unknown),
            Err(unknown) => {
                let unknown = unknown.as_unknown()?;
                let parts = unknown
                    .parts()
                    .iter()
                    .filter_map(akslint_eval::Part::as_known);
                let mut known = parts.chain(text.as_str());
                let is_aks = known.any(|part| part.contains("resource \"azurerm_kubernetes_"));
                is_aks.then(|| GeneratedContents::UnreadableAks(Arc::clone(&unknown.cause)))?
            }
        })
    }

    fn parse(&self, name: &str, text: &str, role: FileRole) -> Option<File> {
        let display_path = self.repository.display_path(&self.folder.join(name));
        // `FileKind::Values`, because the contents may have a secret interpolated.
        let source = SourceFile::new(display_path, FileKind::Values, text);
        let parsed = match (is_json(Path::new(name)), role.is_var_file()) {
            (false, _) => syntax::parse_file(source),
            (true, true) => syntax::parse_json_values(source),
            (true, false) => syntax::parse_json_configuration(source),
        };
        parsed.ok()
    }
}
