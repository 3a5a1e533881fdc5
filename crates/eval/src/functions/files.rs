//! Functions on files, paths and templates.

use std::sync::Arc;

use akslint_model::{FileKind, SourceFile};
use globset::{GlobBuilder, GlobSetBuilder};

use super::call::{Call, invalid};
use super::encodings::base64;
use super::signature::{ANY, BOOL, Function, SET, STRING, ValueSpec, function};
use crate::{Eval, FileRead, Limit, Members, Type, Value};

const PATH: &[ValueSpec] = &[STRING];
const TEMPLATE: &[ValueSpec] = &[STRING, ANY.shallow().instance_as_object()];
/// The characters that make a segment of a path a pattern.
const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

pub(super) const FUNCTIONS: &[Function] = &[
    function("abspath", PATH, STRING, |call| {
        Ok(call.context.absolute_path(call.text(0)).into())
    }),
    function("basename", PATH, STRING, |call| {
        Ok(basename(call.text(0)).into())
    }),
    function("dirname", PATH, STRING, |call| {
        Ok(dirname(call.text(0)).into())
    }),
    function("file", PATH, STRING, |call| {
        with_text(call, |file| Ok(Value::contents_of(file)))
    }),
    function("filebase64", PATH, STRING, |call| with_bytes(call, base64)),
    function("fileexists", PATH, BOOL, fileexists),
    function("fileset", &[STRING, STRING], SET, fileset),
    function("templatefile", TEMPLATE, ANY.nullable(), templatefile),
    function("templatestring", TEMPLATE, STRING, templatestring),
];

fn read(call: &Call<'_>) -> Eval<FileRead> {
    if call.text(0).starts_with('~') {
        return Ok(FileRead::OutOfReach(
            "the file is in a home directory".into(),
        ));
    }
    let read = call.context.read_file(call.text(0));
    let bytes = match &read {
        FileRead::Text(file) => file.text().len(),
        FileRead::Binary(bytes) => bytes.len(),
        FileRead::Missing | FileRead::OutOfReach(_) => 0,
    };
    call.context
        .spend(Limit::FILE_ACCESS + bytes / Value::BYTES_PER_WEIGHT)
        .map(|()| read)
}

/// Applies `digest` to the bytes of the file that the first argument names.
pub(super) fn with_bytes(call: &Call<'_>, digest: fn(&[u8]) -> Value) -> Eval {
    match read(call)? {
        FileRead::Text(file) => Ok(digest(file.text().as_bytes())),
        FileRead::Binary(bytes) => Ok(digest(&bytes)),
        other => unreadable(call, other),
    }
}

fn with_text(call: &Call<'_>, run: impl FnOnce(&Arc<SourceFile>) -> Eval) -> Eval {
    match read(call)? {
        FileRead::Text(file) => run(&file),
        other => unreadable(call, other),
    }
}

fn unreadable(call: &Call<'_>, read: FileRead) -> Eval {
    match read {
        FileRead::OutOfReach(reason) => Ok(call.unknown_because(reason, Type::Any)),
        FileRead::Missing => invalid("there is no such file"),
        FileRead::Text(_) | FileRead::Binary(_) => invalid("the file is not UTF-8"),
    }
}

fn fileexists(call: &Call<'_>) -> Eval {
    Ok(match read(call)? {
        FileRead::OutOfReach(reason) => call.unknown_because(reason, Type::Bool),
        read => (!matches!(read, FileRead::Missing)).into(),
    })
}

fn fileset(call: &Call<'_>) -> Eval {
    let unknown = |reason: &str| Ok(call.unknown_because(reason, Type::Set(Type::String.into())));
    call.context.spend(Limit::GLOB_STEPS * call[1].weight())?;
    let pattern = clean(call.text(1).trim_start_matches('/'));
    // List only the folder in the pattern's literal prefix: `../pools/` for `../pools/*.yaml`. As
    // there, it may be outside the folder in the first argument.
    let literal = &pattern[..pattern.find(WILDCARDS).unwrap_or(pattern.len())];
    let (prefix, glob) = pattern.split_at(literal.rfind('/').map_or(0, |slash| slash + 1));
    let base = if call.text(0).is_empty() {
        "."
    } else {
        call.text(0)
    };
    let Ok(glob) = GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()
    else {
        return unknown("the pattern of `fileset` is not one that akslint can read");
    };
    let Ok(matcher) = GlobSetBuilder::new().add(glob).build() else {
        return unknown("the pattern of `fileset` is too large");
    };
    let Some(files) = call.context.list_files(&clean(&format!("{base}/{prefix}"))) else {
        return unknown("the folder of `fileset` is outside the repository, or cannot be read");
    };
    call.context
        .spend(files.len().saturating_mul(call[1].weight()))?;
    let found = files.iter().filter(|file| matcher.is_match(file));
    Ok(Value::set(
        Type::String,
        found.map(|file| format!("{prefix}{file}").into()).collect(),
    ))
}

fn variables(call: &Call<'_>) -> Eval<Members> {
    match call[1].as_mapping() {
        Some(members) => Ok(members
            .keys()
            .cloned()
            .zip(call[1].taken_members())
            .collect()),
        None => invalid("the variables must be a map or an object"),
    }
}

fn templatefile(call: &Call<'_>) -> Eval {
    with_text(call, |file| {
        call.context.render_template(file, &variables(call)?)
    })
}

fn templatestring(call: &Call<'_>) -> Eval {
    let template = SourceFile::new("<template>", FileKind::Argument, call.text(0));
    let text = call.convert(
        &call.context.render_template(&template, &variables(call)?)?,
        &Type::String,
    )?;
    // The template is not a real file, so drop locations in it. The result is then located at the
    // call.
    Ok(Value::from(text.kind().clone()).marked(text.marks()))
}

fn basename(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next() {
        _ if path.is_empty() => ".",
        None | Some("") => "/",
        Some(name) => name,
    }
}

fn dirname(path: &str) -> String {
    clean(&path[..path.rfind('/').map_or(0, |slash| slash + 1)])
}

/// Removes `.`, `..` and repeated slashes without looking at the disk, like Go's `path.Clean`.
fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut segments = Vec::new();
    for segment in path
        .split('/')
        .filter(|segment| !matches!(*segment, "" | "."))
    {
        let cancels =
            segment == ".." && (segments.pop_if(|last| *last != "..").is_some() || root == "/");
        if !cancels {
            segments.push(segment);
        }
    }
    if segments.is_empty() && root.is_empty() {
        ".".into()
    } else {
        format!("{root}{}", segments.join("/"))
    }
}
