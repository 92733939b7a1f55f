mod cpp;
pub(crate) mod go;
pub(crate) mod java;
mod javascript;
mod locating;
mod make;
mod python;
pub(crate) mod rust;
