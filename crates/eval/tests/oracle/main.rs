//! Compares the evaluator with Terraform's recorded answers, and tests what Terraform cannot be
//! asked about: unknowns, origins and limits.

#![cfg(test)]

mod answers;
mod console;
mod hiding;
mod limits;
mod origins;
mod unknowns;
