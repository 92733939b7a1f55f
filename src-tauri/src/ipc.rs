//! Makes Tauri's commands, and the page's functions that call them, from one list.

use tauri::ipc::{InvokeResponseBody, IpcResponse};
use ts_rs::TS;

/// Costs the page far less than JSON.
#[derive(TS)]
#[ts(type = "ArrayBuffer")]
pub(crate) struct Bytes(pub(crate) Vec<u8>);

impl IpcResponse for Bytes {
    fn body(self) -> tauri::Result<InvokeResponseBody> {
        Ok(self.0.into())
    }
}

/// The commands of one file.
pub(crate) struct Group {
    pub(crate) names: &'static [&'static str],
    pub(crate) handle: fn(tauri::ipc::Invoke) -> bool,
    #[cfg(test)]
    pub(crate) describe: fn(&mut crate::bindings::Bindings),
}

/// Each function takes the engine first, and runs on a thread of its own.
macro_rules! commands {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($engine:tt: &Engine $(, $argument:ident: $type:ty)* $(,)?) -> Result<$reply:ty> $body:block
    )*) => {
        $(
            #[tauri::command]
            async fn $name($($argument: $type),*) -> $crate::engine::Reply<$reply> {
                $crate::engine::call(move |$engine: &Engine| $body).await
            }
        )*

        pub(super) const GROUP: $crate::ipc::Group = $crate::ipc::Group {
            names: &[$(stringify!($name)),*],
            handle: tauri::generate_handler![$($name),*],
            #[cfg(test)]
            describe: |page| {
                $(
                    let arguments = [$(page.argument::<$type>(stringify!($argument))),*];
                    page.command::<$reply>(stringify!($name), &arguments);
                )*
            },
        };
    };
}
pub(crate) use commands;
