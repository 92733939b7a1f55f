//! Model servers, prompts, and the one way by which a request reaches a model.

mod abilities;
mod prompts;
mod provider;
mod session;

pub use prompts::Prompts;
pub use provider::{
    Client, Endpoint, Message, Outgoing, Reply, Request, Tool, ToolCall, ToolResult,
};
pub use session::{Answered, Ledger, Models, Query, Session};
