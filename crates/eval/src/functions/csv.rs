//! `csvdecode`, which is stricter about quotes than most readers of CSV.

use rustc_hash::FxHashSet;

use super::call::{Call, invalid};
use super::document::Document;
use super::scan::{take, take_quoted, take_while};
use super::signature::{ANY, Function, STRING, function};
use crate::value::check_weight;
use crate::{AttributeType, Eval, Text, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[function("csvdecode", &[STRING], ANY, csvdecode)];

fn csvdecode(call: &Call<'_>) -> Eval {
    let document = Document::of(&call[0]);
    let mut reader = Reader {
        document,
        rest: document.text.strip_suffix('\r').unwrap_or(document.text),
    };
    let Some(header) = reader.record()? else {
        return invalid("the CSV has no header line");
    };
    let names: Vec<Text> = header
        .iter()
        .filter_map(Value::as_str)
        .map(Text::from)
        .collect();
    if names.iter().collect::<FxHashSet<_>>().len() < names.len() {
        return invalid("the CSV names a column twice");
    }
    let mut rows = Vec::new();
    while let Some(record) = reader.record()? {
        if record.len() != names.len() {
            return invalid("a line of the CSV has the wrong number of fields");
        }
        rows.push(Value::object(names.iter().cloned().zip(record).collect()));
        check_weight(rows.len() * names.len())?;
    }
    let fields = names
        .into_iter()
        .map(|name| (name, AttributeType::from(Type::String)));
    let element = Type::with_attributes(fields.collect());
    Ok(Value::list(element, rows).taken_from(&call[0]))
}

struct Reader<'a> {
    document: Document<'a>,
    rest: &'a str,
}

impl Reader<'_> {
    fn record(&mut self) -> Eval<Option<Vec<Value>>> {
        while self.line_break() {}
        if self.rest.is_empty() {
            return Ok(None);
        }
        let mut fields = vec![self.field()?];
        while take(&mut self.rest, ',') {
            fields.push(self.field()?);
            check_weight(fields.len())?;
        }
        if self.line_break() || self.rest.is_empty() {
            Ok(Some(fields))
        } else {
            invalid("the CSV has a stray quote")
        }
    }

    fn line_break(&mut self) -> bool {
        self.rest = self
            .rest
            .strip_prefix('\r')
            .filter(|after| after.starts_with('\n'))
            .unwrap_or(self.rest);
        take(&mut self.rest, '\n')
    }

    fn field(&mut self) -> Eval {
        let start = self.offset();
        let (value, end) = if take(&mut self.rest, '"') {
            let Some(text) = take_quoted(&mut self.rest, '"') else {
                return invalid("the CSV lacks a closing quote");
            };
            (text.replace("\r\n", "\n").into(), self.offset())
        } else {
            let text = take_while(&mut self.rest, |character| {
                !matches!(character, ',' | '\n' | '"')
            });
            let text = text
                .strip_suffix('\r')
                .filter(|_| self.rest.starts_with('\n'))
                .unwrap_or(text);
            (text.into(), start + text.len())
        };
        Ok(self.document.locate(value, start..end))
    }

    fn offset(&self) -> usize {
        self.rest.as_ptr().addr() - self.document.text.as_ptr().addr()
    }
}
