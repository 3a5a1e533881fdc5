//! `[[environments]]`

use std::collections::HashSet;

use akslint_eval::{Members, Number, Value};
use akslint_parser::Environment;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::Document;
use super::format;
use super::values::Located;
use crate::Error;

/// Reads `entries`. Their variables come from `tree`, which has the span of each nested value.
pub(super) fn read(
    document: &Document<'_>,
    entries: &[Located<format::Environment>],
    tree: &DeTable<'_>,
) -> Result<Vec<Environment>, Error> {
    let mut seen = HashSet::new();
    let environment = |(index, entry): (usize, &Located<format::Environment>)| {
        let root = entry.root.as_ref().map(|root| document.folder_at(root));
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
        let variables = variables().and_then(|variables| variables.get_ref().as_table());
        Ok(Environment {
            name: name.to_owned(),
            root,
            var_files: (entry.var_files.iter().map(|file| document.file_at(file)))
                .collect::<Result<_, _>>()?,
            variables: variables.map_or(Ok(Members::new()), |table| members(document, table))?,
            workspace: entry.workspace.clone(),
            location: document.place(entry.root.as_ref().unwrap_or(&entry.name)),
        })
    };
    entries.iter().enumerate().map(environment).collect()
}

fn members(document: &Document<'_>, table: &DeTable<'_>) -> Result<Members, Error> {
    let each = table.iter();
    each.map(|(key, member)| Ok((key.get_ref().as_ref().into(), value(document, member)?)))
        .collect()
}

fn value(document: &Document<'_>, written: &Spanned<DeValue<'_>>) -> Result<Value, Error> {
    let place = document.span(written.span());
    let value = match written.get_ref() {
        DeValue::String(text) => Some(text.as_ref().into()),
        DeValue::Boolean(flag) => Some((*flag).into()),
        DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
            .ok()
            .map(Value::from),
        DeValue::Float(float) => Number::parse(float.as_str()).map(Value::from),
        DeValue::Datetime(_) => Some(place.text().into()),
        DeValue::Array(list) => {
            let list = list.iter().map(|item| value(document, item));
            Some(Value::tuple(list.collect::<Result<_, _>>()?))
        }
        DeValue::Table(table) => Some(Value::object(members(document, table)?)),
    };
    match value {
        Some(value) => Ok(value.written_at(place)),
        None => Err(Error::invalid(&place, "this number is out of range")),
    }
}
