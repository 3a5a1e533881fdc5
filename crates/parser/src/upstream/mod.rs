//! The runs whose outputs another run reads, through `terraform_remote_state` or a Terragrunt
//! `dependency`. They are *upstream* of it.

mod choice;
pub(crate) mod remote_state;
mod roots;

pub(crate) use remote_state::StateIndex;
pub(crate) use roots::UpstreamRoots;
