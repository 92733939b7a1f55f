pub(crate) mod go;
pub(crate) mod java;
mod javascript;
mod python;
mod rust;
