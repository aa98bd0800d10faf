//! The ways in which a dependency graph, an nvcc or a driver can keep cudarc from working.

mod graph;
mod plan;
mod release;
mod unknown_nvcc;

pub(super) use graph::Graph;
pub(super) use plan::Plan;
pub(super) use unknown_nvcc::work_round_nvcc;
