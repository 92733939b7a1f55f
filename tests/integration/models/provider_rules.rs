//! For each provider, a server that refuses what the real one is documented to refuse.

use serde_json::{Value, json};

use super::{RIGHT, greeter};
use crate::model_server::dialects::{SIGNATURE, THOUGHT, claudes_signature};
use crate::model_server::{Heard, ModelServer, Purpose, Say, call, edit, text};
use crate::shop::assert_says;
use crate::support::{Home, answer, assert_verdict};

const KEY: &str = "key-for-this-test";

/// Each rule is what must hold, with the server's words for when it does not.
type Rules = Vec<(bool, &'static str)>;

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn with_role<'a>(list: &'a Value, role: &'a str) -> impl Iterator<Item = &'a Value> {
    items(list).iter().filter(move |it| it["role"] == role)
}

fn has_header(heard: &Heard, line: &str) -> bool {
    heard
        .headers
        .lines()
        .any(|it| it.eq_ignore_ascii_case(line))
}

fn chat_completions(heard: &Heard) -> Rules {
    let messages = &heard.body["messages"];
    let calls =
        Vec::from_iter(with_role(messages, "assistant").flat_map(|it| items(&it["tool_calls"])));
    let answered = with_role(messages, "tool").map(|it| &it["tool_call_id"]);
    let is_json = |it: &&Value| {
        it["function"]["arguments"]
            .as_str()
            .is_some_and(|it| serde_json::from_str::<Value>(it).is_ok())
    };
    vec![
        (
            has_header(heard, &format!("authorization: Bearer {KEY}")),
            "no key",
        ),
        (
            calls.iter().map(|it| &it["id"]).eq(answered),
            "each tool call must be followed by its result",
        ),
        (
            calls.iter().all(is_json),
            "the arguments of a tool call must be JSON",
        ),
    ]
}

fn each_reply(heard: &Heard, holds: impl Fn(&Value) -> bool) -> bool {
    with_role(&heard.body["messages"], "assistant").all(holds)
}

fn responses(heard: &Heard) -> Rules {
    let (body, input) = (&heard.body, items(&heard.body["input"]));
    let of = |kind: &'static str| input.iter().filter(move |it| it["type"] == kind);
    let follows_reasoning = |pair: &[Value]| {
        pair[1]["type"] != "function_call"
            || ["reasoning", "function_call"]
                .map(Value::from)
                .contains(&pair[0]["type"])
    };
    vec![
        (
            heard.url.ends_with("/responses"),
            "Function tools are not supported for this model in /v1/chat/completions. Use /v1/responses.",
        ),
        (
            body["temperature"].is_null(),
            "Unsupported parameter: 'temperature'",
        ),
        (
            body["max_output_tokens"].as_u64() >= Some(16_000),
            "the reasoning has no room",
        ),
        (
            body["reasoning"]["effort"] == "high" && body["store"] == false,
            "the options are missing",
        ),
        (
            of("reasoning").all(|it| it["encrypted_content"] == SIGNATURE),
            "Items are not persisted when `store` is set to false.",
        ),
        (
            input.windows(2).all(follows_reasoning),
            "Item of type 'function_call' was provided without its required 'reasoning' item.",
        ),
        (
            of("function_call")
                .map(|it| &it["call_id"])
                .eq(of("function_call_output").map(|it| &it["call_id"])),
            "No tool output found for function call.",
        ),
    ]
}

fn anthropic(heard: &Heard) -> Rules {
    let (body, messages) = (&heard.body, items(&heard.body["messages"]));
    let is_as_signed = |(position, message): (usize, &Value)| {
        let blocks = items(&message["content"]);
        let is_intact = |pair: &[Value]| {
            pair[0]["signature"] == claudes_signature(body, position)
                && pair.get(1).is_some_and(|it| it["type"] != "thinking")
        };
        blocks.iter().all(|it| it["type"] != "thinking") || blocks.chunks(2).all(is_intact)
    };
    let ids = |field: &'static str| {
        messages
            .iter()
            .flat_map(|it| items(&it["content"]))
            .filter_map(move |it| it[field].as_str())
    };
    vec![
        (
            has_header(heard, &format!("x-api-key: {KEY}"))
                && has_header(heard, "anthropic-version: 2023-06-01"),
            "a header is missing",
        ),
        (
            body["temperature"].is_null(),
            "`temperature` is deprecated for this model",
        ),
        (
            body["max_tokens"].is_u64() && body["output_config"]["effort"] == "high",
            "the options are missing",
        ),
        (
            (1..=4).contains(&body.to_string().matches("cache_control").count()),
            "A maximum of 4 blocks with cache_control may be provided.",
        ),
        (
            messages.iter().enumerate().all(is_as_signed),
            "`thinking` blocks cannot be modified",
        ),
        (
            ids("id").eq(ids("tool_use_id")),
            "`tool_use` ids were found without `tool_result` blocks",
        ),
    ]
}

fn gemini(heard: &Heard) -> Rules {
    let contents = &heard.body["contents"];
    let count = |kind: &str| {
        items(contents)
            .iter()
            .flat_map(|it| items(&it["parts"]))
            .filter(|it| it[kind].is_object())
            .count()
    };
    vec![
        (
            has_header(heard, &format!("x-goog-api-key: {KEY}"))
                && heard.url.ends_with(":streamGenerateContent?alt=sse"),
            "no key",
        ),
        (
            heard.body["generationConfig"]["maxOutputTokens"].as_u64() >= Some(16_000),
            "the reasoning has no room",
        ),
        (
            with_role(contents, "model").all(|it| it["parts"][0]["thoughtSignature"] == SIGNATURE),
            "Function call is missing a thought_signature.",
        ),
        (
            count("functionCall") == count("functionResponse"),
            "the number of function response parts must equal that of the calls",
        ),
    ]
}

/// Its one context of 9,000 tokens is shared by the requests that run at once.
fn local(heard: &Heard) -> Rules {
    let fits = heard.body["max_tokens"].as_u64().unwrap() as usize
        + heard.body["messages"].to_string().len() / 4
        <= 9000;
    [
        chat_completions(heard),
        vec![(fits, "This model's maximum context length is 9000 tokens.")],
    ]
    .concat()
}

fn rules(provider: &str, heard: &Heard) -> Rules {
    let (body, alone) = (
        &heard.body,
        (!heard.is_crowded, "Context size has been exceeded."),
    );
    let chat = |rule| [chat_completions(heard), vec![rule]].concat();
    match provider {
        "openai" if body["model"] == "gemini-3.8-flash" => chat((
            each_reply(heard, |it| {
                it["tool_calls"][0]["extra_content"]["google"]["thought_signature"] == SIGNATURE
            }),
            "Function call is missing a thought_signature.",
        )),
        "openai" => responses(heard),
        "azure" => [
            responses(heard),
            vec![(
                has_header(heard, &format!("api-key: {KEY}"))
                    && heard.url == "/openai/v1/responses",
                "Resource not found",
            )],
        ]
        .concat(),
        "anthropic" => anthropic(heard),
        "gemini" => gemini(heard),
        "deepseek" => chat((
            each_reply(heard, |it| it["reasoning_content"].is_string())
                && items(&body["messages"])
                    .iter()
                    .all(|it| !it["content"].is_array()),
            "The `reasoning_content` in the thinking mode must be passed back to the API.",
        )),
        "qwen" => chat((
            body["enable_thinking"] == true && body["stream"] == true,
            "enable_thinking only supports stream calls",
        )),
        "openrouter" => chat((
            each_reply(heard, |it| {
                it["reasoning_details"][0]["signature"] == SIGNATURE
            }),
            "`thinking` blocks cannot be modified",
        )),
        "groq" => chat((
            each_reply(heard, |it| it["reasoning_content"].is_null()),
            "property 'reasoning_content' is unsupported",
        )),
        "ollama" => vec![
            alone,
            (
                body["options"]["num_ctx"] == 16_384 && body["truncate"] == false,
                "the prompt would be cut",
            ),
            (
                each_reply(heard, |it| it["thinking"] == THOUGHT),
                "the thinking must be sent back",
            ),
        ],
        "llamacpp" | "lmstudio" => [local(heard), vec![alone]].concat(),
        "vllm" => local(heard),
        other => panic!("{other}"),
    }
}

/// Runs a repair in which the agent reads `reads` times, edits and submits. Gives the defect, and what was refused.
fn repair(
    provider: &'static str,
    model: &str,
    more: &str,
    reads: usize,
) -> (Value, Vec<&'static str>, Vec<Heard>) {
    let home = Home::new();
    let project = greeter(
        &home,
        &[(
            "notes.txt",
            &"A line of notes that goes on for a while.\n".repeat(200),
        )],
    );
    let broken = move |heard: &Heard| {
        rules(provider, heard)
            .into_iter()
            .find(|it| !it.0)
            .map(|it| it.1)
    };
    let step = std::cell::Cell::new(0);
    let server = ModelServer::start(move |heard| {
        if let Some(message) = broken(heard) {
            return Say::Status(400, json!({"error": {"message": message}}));
        } else if heard.purpose != Purpose::Agent {
            return text(edit(
                "Guess",
                &format!("missing_{:?}_{}.py", heard.purpose, heard.number),
                "a",
                "b",
            ));
        }
        match step.replace(step.get() + 1) {
            step if step < reads => Say::Calls(vec![
                ("read", json!({"path": "notes.txt"})),
                ("read", json!({"path": "greeting.py"})),
            ]),
            step if step == reads => call(
                "update_file",
                json!({"path": "greeting.py", "old_text": "    return name", "new_text": format!("    {RIGHT}")}),
            ),
            _ => call("submit", json!({"summary": "Greet by name"})),
        }
    });
    let url = server.url();
    let url = if provider == "azure" {
        url.trim_end_matches("/v1")
    } else {
        &url
    };
    let samples = if model == "local" { 4 } else { 0 };
    home.settings(&format!(
        "[profile.own]\nprovider = '{provider}'\nbase_url = '{url}'\nmodel = '{model}'\nfill_in = false\n{more}\n\
         [model]\nsamples = {samples}\nopinion = false"
    ));
    let mut command = project.darner_command(&["fix"]);
    let defect = answer(command.env("DARNER_API_KEY", KEY), &[0, 1])["defects"][0].take();
    let heard = server.all();
    let refused = Vec::from_iter(heard.iter().filter_map(broken));
    assert!(
        defect["candidates"][0]["source"] == "agent",
        "{provider}: {refused:?} {:#}",
        defect["search"]
    );
    assert_verdict(&defect["candidates"][0], "verified", "");
    assert!(heard.last().unwrap().says("A line of notes"), "{provider}");
    (defect, refused, heard)
}

#[test]
fn each_hosted_provider_carries_a_repair_of_several_tool_turns() {
    for (provider, model, more) in [
        ("openai", "gpt-6.1-sol", "responses = true"),
        ("azure", "shop-deployment", ""),
        ("anthropic", "claude-sonnet-5-5", ""),
        ("gemini", "gemini-3.8-flash", ""),
        ("openai", "gemini-3.8-flash", ""),
        ("deepseek", "deepseek-v4-pro", ""),
        ("qwen", "qwen3.8-max", ""),
        ("openrouter", "anthropic/claude-sonnet-5.5", ""),
        ("groq", "openai/gpt-oss-120b", ""),
    ] {
        let prices = "input_price = 10\noutput_price = 0\ncached_price = 1";
        let (defect, refused, heard) = repair(
            provider,
            model,
            &format!("effort = 'high'\n{prices}\n{more}"),
            2,
        );
        assert!(
            refused.is_empty() && heard.len() == 4,
            "{provider}: {refused:?}"
        );
        // Of each call's 100 tokens, 40 came from the cache.
        let cost = defect["spend"]["cost"].as_f64().unwrap();
        assert!(
            (cost - 4.0 * 640e-6).abs() < 1e-9 && defect["spend"]["tokens"] == 480,
            "{provider}: {}",
            defect["spend"]
        );
        let signed = heard[3].body.to_string().matches("\"signature\"").count();
        assert!(
            provider != "anthropic" || signed == 5,
            "{:#}",
            heard[3].body
        );
    }
}

#[test]
fn each_local_server_carries_a_repair_and_is_not_crowded() {
    for provider in ["ollama", "llamacpp", "lmstudio", "vllm"] {
        let (_, refused, heard) = repair(provider, "local", "", 2);
        assert!(
            refused.is_empty() && heard.len() == 8,
            "{provider}: {refused:?} {}",
            heard.len()
        );
    }
}

#[test]
fn claudes_reasoning_is_dropped_when_the_history_before_it_is_cut() {
    let (_, refused, heard) = repair(
        "anthropic",
        "claude-sonnet-5-5",
        "effort = 'high'\ncontext_window = 5000",
        7,
    );
    assert!(
        refused.is_empty() && heard.last().unwrap().says("steps are left out"),
        "{refused:?}"
    );
}

#[test]
fn a_fallback_is_told_to_the_user() {
    // The library knows that the first needs the Responses API. Only its server knows that of the second.
    for (model, refusals) in [("gpt-6.1-sol", 0), ("gpt-next", 1)] {
        let (defect, refused, _) = repair("openai", model, "effort = 'high'", 1);
        assert_eq!(refused.len(), refusals);
        assert_says(&defect["search"]["notes"], "The Responses API is used now");
    }
}
