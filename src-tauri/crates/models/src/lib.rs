//! Model servers, coding agents, prompts, and the one way by which a request reaches any of them.

mod abilities;
mod agent;
mod client;
mod conversation;
mod exchange;
mod offers;
mod prompts;
mod server;
mod session;

pub use agent::{missing_adapter, steers_an_agent};
pub use client::Client;
pub use conversation::{Conversation, Turn};
pub use exchange::{Message, Outgoing, Reply, Request, Tool, ToolCall, ToolResult};
pub use offers::{offers, running_servers};
pub use prompts::Prompts;
pub use server::{Endpoint, first_model, prices_of};
pub use session::{Answered, Ledger, Models, Query, Session};
