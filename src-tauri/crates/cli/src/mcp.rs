//! `darner mcp`: another agent reads defects and offers patches. It has no way to decide on one.

use std::path::PathBuf;
use std::sync::Arc;

use darner_engine::{
    Candidate, Defect, DefectId, Engine, Error, ErrorCode, Observer, Redacted, Shown, home_folder,
};
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResponse, Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router};
use serde::Deserialize;
use serde_json::{Value, json};

const INSTRUCTIONS: &str = "Darner keeps a queue of failing tests, builds and alerts, and proves patches in a sandbox. \
    List the defects, fetch one's context, and submit a patch. A person decides whether it lands.";

#[derive(Clone)]
struct Server {
    engine: Arc<Engine>,
    /// The one repository that it serves.
    folder: PathBuf,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct ContextRequest {
    /// A defect's id, from list_defects
    defect_id: String,
    /// The budget for the failure and its code, from 100 (default 8000)
    tokens: Option<u32>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Submission {
    /// A defect's id, from list_defects
    defect_id: String,
    /// A unified diff, or SEARCH/REPLACE blocks each under its file's path, against the files as they are on disk
    patch: String,
    /// One imperative line, fit for a commit's subject
    #[serde(default)]
    summary: String,
}

/// What every tool gives back.
struct Reply(Result<Redacted<Value>, Redacted<Error>>);

impl IntoCallToolResult for Reply {
    fn into_call_tool_result(self) -> Result<CallToolResponse, rmcp::ErrorData> {
        self.0
            .map(|answer| format!("{:#}", *answer))
            .map_err(|error| error.in_full())
            .into_call_tool_result()
    }
}

#[tool_router]
impl Server {
    #[tool(
        description = "List this repository's open defects, each with its failure and the patches tried so far",
        annotations(read_only_hint = true)
    )]
    async fn list_defects(&self) -> Reply {
        self.answer(|server| {
            let defects = server.engine.queue().queue(Some(&server.folder), false)?;
            let listed = defects.iter().map(|it| server.listed(it));
            Ok(json!({ "defects": listed.collect::<darner_engine::Result<Vec<_>>>()? }))
        })
        .await
    }

    #[tool(
        description = "Fetch a defect's context pack: its failure, and the code most likely to hold the cause",
        annotations(read_only_hint = true)
    )]
    async fn get_context(&self, Parameters(request): Parameters<ContextRequest>) -> Reply {
        self.answer(move |server| {
            let id = server.own_defect(&request.defect_id)?;
            let pack = server
                .engine
                .repairs()
                .preview(&id, request.tokens.map(|it| it.max(100)))?
                .pack;
            Ok(json!({ "defect_id": id, "failure": pack.defect, "code": pack.parts }))
        })
        .await
    }

    #[tool(
        description = "Prove a patch for a defect in the sandbox, which can take minutes, and put it in the queue. It changes no file. \
            The verdict is verified, suspect, unproven or rejected. If it names a counterexample, correct the patch and submit it again",
        annotations(destructive_hint = false)
    )]
    async fn submit_patch(
        &self,
        Parameters(offer): Parameters<Submission>,
        context: RequestContext<RoleServer>,
    ) -> Reply {
        let client = context
            .peer
            .peer_info()
            .map_or("an agent".to_owned(), |it| it.client_info.name.clone());
        let observer = Observer::default();
        let cancel = observer.cancel.clone();
        let proof = self.answer(move |server| {
            let id = server.own_defect(&offer.defect_id)?;
            let candidate = server.engine.repairs().submit(&id, &offer.patch, &offer.summary, &client, &observer)?;
            let checks = candidate.checks.iter().map(|it| json!({ "name": it.name, "outcome": it.outcome, "detail": it.detail }));
            Ok(json!({ "id": candidate.id, "verdict": candidate.verdict, "detail": candidate.detail, "confidence": candidate.confidence, "behaviour": candidate.behaviour, "checks": Vec::from_iter(checks) }))
        });
        let ended = context.ct.run_until_cancelled(proof).await;
        cancel.request();
        ended.unwrap_or_else(|| {
            Reply(Err(Error::new(
                ErrorCode::Cancelled,
                "It was cancelled.",
                "Call the tool again.",
            )
            .into()))
        })
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("darner", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

impl Server {
    /// The engine blocks, so each call gets a thread of its own.
    async fn answer(
        &self,
        work: impl FnOnce(&Self) -> darner_engine::Result<Value> + Send + 'static,
    ) -> Reply {
        let server = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&server)).await;
        let done = done.unwrap_or_else(|panic| Err(Error::panic(panic)));
        Reply(done.map(|it| Redacted::json(&it)).map_err(Redacted::from))
    }

    fn own_defect(&self, typed: &str) -> darner_engine::Result<DefectId> {
        let here = self.engine.team().sync_state(&self.folder)?.repository;
        match self.engine.queue().show(typed)? {
            Shown::Defect(defect) if defect.repository.id == here.id => Ok(defect.id),
            _ => Err(Error::new(
                ErrorCode::NotFound,
                format!("`{typed}` is no defect of {}.", here.name),
                "list_defects gives the ids.",
            )),
        }
    }

    fn listed(&self, defect: &Defect) -> darner_engine::Result<Value> {
        let tried = |it: &Candidate| json!({ "id": it.id, "summary": it.summary, "verdict": it.verdict, "is_stale": it.stale.is_some() });
        let failure = defect.failure.as_ref().map(|it| {
            self.engine
                .repairs()
                .fit_for_a_model(&self.folder, &it.fit_for_a_model().headline())
        });
        Ok(json!({
            "id": defect.id,
            "title": defect.title,
            "status": defect.status,
            "failure": failure.transpose()?,
            "tests": self.engine.repairs().tests_for_a_model(&defect.id)?,
            "assignee": defect.discussion.assignee,
            "candidates": Vec::from_iter(defect.candidates.iter().map(tried)),
        }))
    }
}

/// On standard input and output, until the client goes.
pub(crate) fn serve(folder: &std::path::Path) -> darner_engine::Result<()> {
    let engine = Arc::new(Engine::open(&home_folder()?)?);
    let server = Server {
        folder: engine.team().sync_state(folder)?.repository.path.into(),
        engine: Arc::clone(&engine),
    };
    let failed = |error: String| {
        Error::bad_input(
            format!("The MCP connection failed: {error}"),
            "Start `darner mcp` from an MCP client.",
        )
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|it| failed(it.to_string()))?;
    runtime.block_on(async {
        let service = server
            .serve(rmcp::transport::stdio())
            .await
            .map_err(|it| failed(it.to_string()))?;
        service
            .waiting()
            .await
            .map(drop)
            .map_err(|it| failed(it.to_string()))
    })
}
