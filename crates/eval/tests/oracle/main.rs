//! The language held against Terraform's recorded answers, and what Terraform cannot be asked:
//! unknowns, origins and limits.

#![cfg(test)]

mod answers;
mod console;
mod hiding;
mod limits;
mod origins;
mod unknowns;
