//! Zig modules that one package shares with another through Cargo.

mod announcement;
mod borrowed;
mod catalog;
mod crate_name;

pub(crate) use announcement::{announce, receive};
pub(crate) use borrowed::{Borrowed, LIBRARIES, path_in};
pub(crate) use catalog::{CATALOG, CONSTANT, Catalog, Catalogs, catalog};
