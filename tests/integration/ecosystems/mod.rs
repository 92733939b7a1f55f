mod go;
mod java;
mod javascript;
mod python;
mod rust;
