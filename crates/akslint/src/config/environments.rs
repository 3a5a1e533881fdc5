//! `[[environments]]`

use std::collections::HashSet;

use akslint_eval::{Members, Number, Value};
use akslint_parser::Environment;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::Document;
use super::format;
use super::glob::{self, Match, is_glob};
use super::values::Located;
use crate::Error;

/// Stands for the stem of the file that an entry's glob matched.
const STEM: &str = "{stem}";

/// Reads `entries`. Their variables come from `tree`, which has the span of each nested value.
pub(super) fn read(
    document: &Document<'_>,
    entries: &[Located<format::Environment>],
    tree: &DeTable<'_>,
) -> Result<Vec<Environment>, Error> {
    let (mut environments, mut seen) = (Vec::new(), HashSet::new());
    for (index, entry) in entries.iter().enumerate() {
        let variables = || {
            tree.get("environments")?
                .get_ref()
                .get(index)?
                .get_ref()
                .get("variables")
        };
        let variables = variables().and_then(|variables| variables.get_ref().as_table());
        let mut globs = entry.var_files.iter().filter(|file| is_glob(file));
        let glob = globs.next();
        if let Some(second) = globs.next() {
            let message = format!("only one var file may be a glob; write `{STEM}` in the others");
            return Err(document.error(second, message));
        }
        let Some(name) = entry.name.as_ref().or(glob) else {
            return Err(document.error(entry, "missing key `name`"));
        };
        let matches = glob.map(|glob| glob::files(document, glob)).transpose()?;
        let each = matches.iter().flatten().map(Some);
        for matched in each.chain(glob.is_none().then_some(None)) {
            let environment = Instance { document, matched }.read(entry, name, variables)?;
            let key = (environment.root.clone(), environment.name.to_lowercase());
            if environment.name.is_empty() || !seen.insert(key) {
                let hint = glob.map_or(String::new(), |_| {
                    format!(
                        ", and `{}` is taken; `{STEM}` gives each file's",
                        environment.name
                    )
                });
                let message = format!("each environment of a root needs a name of its own{hint}");
                return Err(document.error(name, message));
            }
            environments.push(environment);
        }
    }
    Ok(environments)
}

/// One environment of an entry.
struct Instance<'i> {
    document: &'i Document<'i>,
    /// Its var file, if the entry has a glob.
    matched: Option<&'i Match>,
}

impl Instance<'_> {
    /// `name` is the text that gives its name.
    fn read(
        &self,
        entry: &format::Environment,
        name: &Located<String>,
        variables: Option<&DeTable<'_>>,
    ) -> Result<Environment, Error> {
        let document = self.document;
        let root = entry.root.as_ref().map(|root| document.folder_at(root));
        let var_file = |file: &Located<String>| match self.matched {
            Some(matched) if is_glob(file) => document.file(&matched.path, file),
            _ => document.file(&self.text(file), file),
        };
        Ok(Environment {
            name: self.text(entry.name.as_ref().map_or(STEM, |name| name.trim())),
            root: root
                .transpose()?
                .unwrap_or_else(|| document.folder.to_owned()),
            var_files: entry
                .var_files
                .iter()
                .map(var_file)
                .collect::<Result<_, _>>()?,
            variables: variables.map_or(Ok(Members::new()), |table| self.members(table))?,
            workspace: entry.workspace.as_deref().map(|name| self.text(name)),
            location: document.place(entry.root.as_ref().unwrap_or(name)),
        })
    }

    fn text(&self, written: &str) -> String {
        match self.matched {
            Some(matched) => written.replace(STEM, &matched.stem),
            None => written.to_owned(),
        }
    }

    fn members(&self, table: &DeTable<'_>) -> Result<Members, Error> {
        let each = table.iter();
        each.map(|(key, member)| Ok((key.get_ref().as_ref().into(), self.value(member)?)))
            .collect()
    }

    fn value(&self, written: &Spanned<DeValue<'_>>) -> Result<Value, Error> {
        let place = self.document.span(written.span());
        let value = match written.get_ref() {
            DeValue::String(text) => Some(self.text(text).into()),
            DeValue::Boolean(flag) => Some((*flag).into()),
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .map(Value::from),
            DeValue::Float(float) => Number::parse(float.as_str()).map(Value::from),
            DeValue::Datetime(_) => Some(place.text().into()),
            DeValue::Array(list) => {
                let list = list.iter().map(|item| self.value(item));
                Some(Value::tuple(list.collect::<Result<_, _>>()?))
            }
            DeValue::Table(table) => Some(Value::object(self.members(table)?)),
        };
        match value {
            Some(value) => Ok(value.written_at(place)),
            None => Err(Error::invalid(&place, "this number is out of range")),
        }
    }
}
