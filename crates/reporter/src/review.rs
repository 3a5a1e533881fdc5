//! The sections about a change, which `check` and `capacity` both show.

use std::fmt::{self, Write};

use akslint_model::text::counted;
use akslint_model::{Report, SubnetChange};

use crate::describe::changes::Review;
use crate::describe::comparison::{SUBNETS_TITLE, changed_subnets, subnet_table};
use crate::text::escape::inline;
use crate::text::layout::wrap;
use crate::text::markdown::prose;
use crate::text::page::Page;
use crate::text::paint::Tone;

/// The rows of a table in Markdown, where a comment has only so much room.
const MAX_ROWS: usize = 50;

pub(crate) fn write_text(page: &mut Page, report: &Report) -> fmt::Result {
    for review in Review::all(report) {
        for line in wrap(&inline(&review.title(str::to_owned)), page.width()) {
            page.line(Tone::Strong, line)?;
        }
        review.table().write_text(page)?;
        let mut item = |bullet, text: &str| {
            page.paragraph((Tone::Faint, bullet), (Tone::Plain, &inline(text)))
        };
        for (label, remarks) in review.remarks() {
            if let [only] = &*remarks {
                item("  -", &format!("{label}: {only}"))?;
            } else {
                item("  -", &format!("{label}:"))?;
                remarks
                    .iter()
                    .try_for_each(|remark| item("    -", remark))?;
            }
        }
        writeln!(page)?;
    }
    if let subnets @ [_, ..] = changed_subnets(report) {
        page.line(Tone::Strong, SUBNETS_TITLE)?;
        subnet_table(subnets, str::to_owned).write_text(page)?;
        writeln!(page)?;
    }
    Ok(())
}

/// `root_path` writes a root's folder as the report writes paths.
pub(crate) fn markdown_sections(
    report: &Report,
    root_path: &dyn Fn(&str) -> String,
) -> Vec<Result<String, fmt::Error>> {
    let reviews = Review::all(report).into_iter();
    let subnets = Some(changed_subnets(report)).filter(|subnets| !subnets.is_empty());
    reviews
        .map(|review| review_section(review, root_path))
        .chain(subnets.map(|subnets| subnet_section(subnets, root_path)))
        .collect()
}

fn review_section(
    mut review: Review<'_>,
    root_path: &dyn Fn(&str) -> String,
) -> Result<String, fmt::Error> {
    let more = review.truncate(MAX_ROWS);
    let mut out = format!("\n### {}\n\n", prose(&review.title(root_path)));
    review.table().write_markdown(&mut out)?;
    if more > 0 {
        writeln!(out, "\nAnd {}.", counted(more as u64, "more resource"))?;
    }
    for (index, (label, remarks)) in review.remarks().enumerate() {
        let gap = if index == 0 { "\n" } else { "" };
        let bullet = if remarks.len() == 1 { " " } else { "\n  - " };
        write!(out, "{gap}- {}:", prose(&label))?;
        for remark in &remarks {
            write!(out, "{bullet}{}", prose(remark))?;
        }
        writeln!(out)?;
    }
    Ok(out)
}

fn subnet_section(
    subnets: &[SubnetChange],
    root_path: &dyn Fn(&str) -> String,
) -> Result<String, fmt::Error> {
    let (listed, rest) = subnets.split_at(subnets.len().min(MAX_ROWS));
    let mut out = format!("\n### {SUBNETS_TITLE}\n\n");
    subnet_table(listed, root_path).write_markdown(&mut out)?;
    if !rest.is_empty() {
        writeln!(out, "\nAnd {}.", counted(rest.len() as u64, "more subnet"))?;
    }
    Ok(out)
}
