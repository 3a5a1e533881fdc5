//! `[[environments]]`

use std::collections::HashSet;

use akslint_eval::{Members, Number, Value};
use akslint_parser::Environment;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::Document;
use super::format;
use super::values::At;
use crate::Error;

/// Reads `entries`. Their variables come from `tree`, which has the place of each nested value.
pub(super) fn read(
    document: &Document<'_>,
    entries: &[At<format::Environment>],
    tree: &DeTable<'_>,
) -> Result<Vec<Environment>, Error> {
    let mut seen = HashSet::new();
    let environment = |(index, entry): (usize, &At<format::Environment>)| {
        let root = entry.root.as_ref().map(|it| document.folder_at(it));
        let root = root
            .transpose()?
            .unwrap_or_else(|| document.folder.to_owned());
        let name = entry.name.trim();
        if name.is_empty() || !seen.insert((root.clone(), name.to_lowercase())) {
            let message = "each environment of a root needs a name of its own";
            return Err(document.error(&entry.name, message));
        }
        let variables = || {
            tree.get("environments")?
                .get_ref()
                .get(index)?
                .get_ref()
                .get("variables")
        };
        let variables = variables().and_then(|it| it.get_ref().as_table());
        Ok(Environment {
            name: name.to_owned(),
            root,
            var_files: (entry.var_files.iter().map(|it| document.file_at(it)))
                .collect::<Result<_, _>>()?,
            variables: variables.map_or(Ok(Members::new()), |it| members(document, it))?,
            workspace: entry.workspace.clone(),
            location: document.place(entry.root.as_ref().unwrap_or(&entry.name)),
        })
    };
    entries.iter().enumerate().map(environment).collect()
}

fn members(document: &Document<'_>, table: &DeTable<'_>) -> Result<Members, Error> {
    let each = table.iter();
    each.map(|(key, it)| Ok((key.get_ref().as_ref().into(), value(document, it)?)))
        .collect()
}

fn value(document: &Document<'_>, written: &Spanned<DeValue<'_>>) -> Result<Value, Error> {
    let place = document.span(written.span());
    let value = match written.get_ref() {
        DeValue::String(text) => Some(text.as_ref().into()),
        DeValue::Boolean(flag) => Some((*flag).into()),
        DeValue::Integer(it) => i64::from_str_radix(it.as_str(), it.radix())
            .ok()
            .map(Value::from),
        DeValue::Float(it) => Number::parse(it.as_str()).map(Value::from),
        DeValue::Datetime(_) => Some(place.text().into()),
        DeValue::Array(list) => {
            let list = list.iter().map(|it| value(document, it));
            Some(Value::tuple(list.collect::<Result<_, _>>()?))
        }
        DeValue::Table(table) => Some(Value::object(members(document, table)?)),
    };
    match value {
        Some(value) => Ok(value.written_at(place)),
        None => Err(Error::invalid(&place, "this number is out of range")),
    }
}
