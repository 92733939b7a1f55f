pub(crate) mod cpp;
pub(crate) mod go;
pub(crate) mod java;
pub(crate) mod javascript;
mod locating;
mod make;
mod python;
pub(crate) mod rust;
