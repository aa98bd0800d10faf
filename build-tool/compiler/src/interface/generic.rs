//! The instances of one `instantiate`, which Rust sees as one method.

use serde::{Deserialize, Serialize};

use super::data::Data;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Generic {
    pub name: String,
    /// The names of the comptime parameters that become the method's generic ones.
    pub type_params: Vec<String>,
    /// The names of the other comptime parameters.
    pub settings: Vec<String>,
    /// Each variant has a value for every setting, as text. Empty if there are no settings.
    pub variants: Vec<Vec<String>>,
    /// For each parameter of the kernel.
    pub param_types: Vec<ParamType>,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    /// Its position among the interface's kernels.
    pub kernel: usize,
    pub types: Vec<Data>,
    pub variant: Option<usize>,
}

/// How the type of a parameter, or of its elements, differs between instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParamType {
    Fixed,
    /// It is the type parameter at this position.
    Given(usize),
    /// It depends on the type parameters in some other way.
    Derived,
}
