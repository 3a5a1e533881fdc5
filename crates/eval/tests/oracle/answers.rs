//! Replays the answers that `scripts/record-oracle` took from Terraform.

use std::fs;

use akslint_eval::{Fault, Marks, Type};

use crate::console::{Console, folder};

pub(crate) struct Case {
    pub(crate) expression: String,
    pub(crate) arrow: String,
    answer: String,
}

pub(crate) fn cases() -> Vec<Case> {
    let mut paths: Vec<_> = fs::read_dir(folder())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort();
    let text: String = paths
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let (mut cases, mut lines) = (Vec::new(), Vec::new());
    for line in text.lines() {
        match line.split_once(' ') {
            Some((arrow @ ("=>" | "?>" | "!>"), answer)) => cases.push(Case {
                expression: std::mem::take(&mut lines).join("\n"),
                arrow: arrow.into(),
                answer: answer.into(),
            }),
            _ if lines.is_empty() && (line.is_empty() || line.starts_with('#')) => {}
            _ => lines.push(line),
        }
    }
    cases
}

/// A type as the console's `type` function prints it, without the spaces.
fn type_name(ty: &Type) -> String {
    match ty {
        Type::Any => "dynamic".into(),
        Type::Bool => "bool".into(),
        Type::Number => "number".into(),
        Type::String => "string".into(),
        Type::List(element) => format!("list({})", type_name(element)),
        Type::Set(element) => format!("set({})", type_name(element)),
        Type::Map(element) => format!("map({})", type_name(element)),
        Type::Tuple(types) => format!(
            "tuple([{}])",
            types.iter().map(type_name).collect::<Vec<_>>().join(",")
        ),
        Type::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, field)| format!("{}:{}", name.trim(), type_name(&field.ty)));
            format!("object({{{}}})", fields.collect::<Vec<_>>().join(","))
        }
    }
}

/// akslint's answer in the form of the recorded ones; `None` if it is unknown.
fn answer(console: &Console, expression: &str) -> Option<String> {
    let value = match console.evaluate(expression) {
        Ok(value) => Some(value).filter(akslint_eval::Value::is_wholly_known)?,
        Err(Fault::Invalid(_)) => return Some("error".into()),
        Err(limit) => return Some(limit.to_string()),
    };
    let text = format!("[for it in [\n{expression}\n] : try(jsonencode(it), tostring(it))][0]");
    let text = console.evaluate(&text).unwrap();
    let secrecy = if value.deep_marks().has(Marks::SENSITIVE) {
        "sensitive "
    } else {
        ""
    };
    Some(format!(
        "{} {secrecy}{}",
        type_name(&value.ty()),
        text.as_str()?
    ))
}

#[test]
fn akslint_answers_as_terraform_does() {
    Console::run(|console| {
        let cases = cases();
        assert!(cases.len() > 1000, "the fixture is incomplete");
        let disagreements = cases.iter().filter_map(|case| {
            let ours = answer(console, &case.expression);
            let is_right = match (case.arrow.as_str(), &ours) {
                ("=>", Some(ours)) => *ours == case.answer,
                ("!>", Some(ours)) => case.answer == "error" && ours != "error",
                (arrow, ours) => arrow == "?>" && ours.is_none(),
            };
            let ours = ours.as_deref().unwrap_or("unknown");
            let Case {
                expression,
                arrow,
                answer,
            } = case;
            (!is_right).then(|| format!("{expression}\n{arrow} {answer}\n   {ours}\n"))
        });
        let disagreements: Vec<String> = disagreements.collect();
        assert!(disagreements.is_empty(), "\n{}", disagreements.concat());
    });
}
