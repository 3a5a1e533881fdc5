//! Writes YAML byte for byte as Terraform does.

use crate::functions::call::Call;
use crate::value::check_length;
use crate::{Eval, Kind, Members, Type, Value};

/// The column after which a quoted string is folded.
const WIDTH: usize = 80;
/// The longest key that Terraform writes as `"key": value`, and not in the `? key` form.
const MAX_KEY_BYTES: usize = 128;
const INDENT: usize = 2;

pub(super) fn yamlencode(call: &Call<'_>) -> Eval {
    if !is_supported(&call[0]) {
        return Ok(call.unknown_because(
            "`yamlencode` is given an unusual key or line break",
            Type::String,
        ));
    }
    let mut writer = Writer::default();
    writer.node(&call[0], 0)?;
    writer.new_line(0);
    if matches!(
        call[0].kind(),
        Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)
    ) {
        writer.push("...\n");
    }
    Ok(writer.text.into())
}

/// Whether [`Writer`] can write `value` as Terraform does. It lacks the forms for long or
/// multi-line keys, Unicode line breaks, and a leading byte order mark.
fn is_supported(value: &Value) -> bool {
    let is_plain = |text: &str| {
        !text.contains(['\u{85}', '\u{2028}', '\u{2029}']) && !text.starts_with('\u{feff}')
    };
    let mut keys = value.as_mapping().into_iter().flat_map(Members::keys);
    value.as_str().is_none_or(is_plain)
        && keys
            .all(|key| key.len() <= MAX_KEY_BYTES && is_plain(key) && !key.contains(['\n', '\r']))
        && value.members().all(is_supported)
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

#[derive(Default)]
struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    /// Writes `value` from the current column on, and any further lines of it at `indent`.
    fn node(&mut self, value: &Value, indent: usize) -> Eval<()> {
        let is_empty = value.members().len() == 0;
        match (value.kind(), value.as_mapping()) {
            (Kind::Null(_), _) => self.push("null"),
            (Kind::Bool(flag), _) => self.push(&flag.to_string()),
            (Kind::Number(number), _) => self.push(&number.to_string()),
            (Kind::String(text), _) => self.string(text, indent.max(INDENT))?,
            (_, Some(_)) if is_empty => self.push("{}"),
            (_, None) if is_empty => self.push("[]"),
            (_, Some(members)) => self.mapping(members, indent)?,
            (_, None) => {
                for (index, member) in value.members().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.push("- ");
                    self.node(member, indent + INDENT)?;
                }
            }
        }
        check_length(self.text.len())
    }

    fn mapping(&mut self, members: &Members, indent: usize) -> Eval<()> {
        for (index, (key, member)) in members.iter().enumerate() {
            if index > 0 {
                self.new_line(indent);
            }
            self.quoted(key, None)?;
            self.push(":");
            let is_block = member.members().len() > 0;
            let inner = if member.as_sequence().is_some() {
                indent
            } else {
                indent + INDENT
            };
            if is_block {
                self.new_line(inner);
            } else {
                self.push(" ");
            }
            self.node(member, inner)?;
        }
        Ok(())
    }

    fn string(&mut self, text: &str, indent: usize) -> Eval<()> {
        let has_trailing_space = text.ends_with(' ') || text.contains(" \n");
        if !text.contains('\n') || has_trailing_space || !text.chars().all(is_printable) {
            return self.quoted(text, Some(indent));
        }
        self.push(if text.starts_with([' ', '\n']) {
            "|2"
        } else {
            "|"
        });
        self.push(match text.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_inclusive('\n') {
            self.new_line(if line == "\n" { 0 } else { indent });
            self.push(line);
            check_length(self.text.len())?;
        }
        Ok(())
    }

    /// Writes `text` in double quotes, folding long lines to `indent` if there is one.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Eval<()> {
        self.push("\"");
        for (at, character) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
            let folds = character == ' ' && self.column > WIDTH && !before.ends_with(' ');
            match indent.filter(|_| folds && !before.is_empty() && !after.is_empty()) {
                Some(indent) => {
                    self.new_line(indent);
                    self.push(if after.starts_with(' ') { "\\" } else { "" });
                    check_length(self.text.len())?;
                }
                None => self.escaped(character),
            }
        }
        self.push("\"");
        Ok(())
    }

    fn escaped(&mut self, character: char) {
        let code = u32::from(character);
        let letter = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\".find(character);
        match letter.and_then(|index| "0abtnvfre\"\\".get(index..=index)) {
            Some(letter) => self.push(&format!("\\{letter}")),
            None if is_printable(character) => self.push(character.encode_utf8(&mut [0; 4])),
            None if code <= 0xFF => self.push(&format!("\\x{code:02X}")),
            None if code <= 0xFFFF => self.push(&format!("\\u{code:04X}")),
            None => self.push(&format!("\\U{code:08X}")),
        }
    }

    /// Ends the line, unless it is empty, and indents the next.
    fn new_line(&mut self, indent: usize) {
        self.push(if self.column > 0 { "\n" } else { "" });
        self.push(&" ".repeat(indent));
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column = if text.ends_with('\n') {
            0
        } else {
            self.column + text.chars().count()
        };
    }
}
