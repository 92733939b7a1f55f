//! Other agents: over MCP, and as a source of candidates.

use serde_json::{Value, json};

use super::{defect, failure_of, script};
use crate::labels::{BROKEN, labels, right, write_test};
use crate::members::{STOCK_FIX, clone, remote};
use crate::model_server::{ModelServer, Say, edit};
use crate::shop::{assert_says, contents, id};
use crate::support::{Home, Project, assert_verdict, is_running, tool};

#[test]
fn smoke_the_official_client_lists_reads_and_submits_and_cannot_decide() {
    let home = Home::new();
    let project = clone(&home, &remote(&home, &[]), "author");
    let wrong = project.verify(
        &[("stock.py", "have + sold", "sold + have")],
        &["--from", &failure_of(&project, "test_stock")],
    );
    project.json(&["withhold", "shipping.py"]);
    let (stock, untouched) = (&wrong["defect_id"], contents(&project));
    let submit = |patch: String| json!(["submit_patch", {"defect_id": stock, "patch": patch, "summary": "Subtract\nwhat was sold"}]);
    let calls = json!([
        ["list_defects", {}],
        ["get_context", {"defect_id": stock}],
        submit(std::fs::read_to_string(project.patch(&[STOCK_FIX])).unwrap()),
        submit(edit("", "test_stock.py", "        self.assertEqual([left(5, 2), left(9, 4)], [3, 5])", "        pass")),
        submit(edit("", "stock.py", "not there", "")),
        submit(edit("", "../outside.py", "", "x = 1")),
        ["get_context", {"defect_id": "0000"}],
        ["accept", {"id": stock}],
    ]);
    let darner = project
        .darner_command(&[])
        .get_program()
        .display()
        .to_string();
    let printed = project.succeed(
        tool("agents/bin/python"),
        &[&script("mcp_client.py"), &darner, &calls.to_string()],
    );
    let printed: Value = serde_json::from_str(&printed).unwrap();

    assert_eq!(
        printed["tools"],
        json!(["get_context", "list_defects", "submit_patch"])
    );
    let results = printed["results"].as_array().unwrap();
    assert_eq!(&results[0]["defects"][0]["id"], stock);
    assert_says(&results[1]["code"], "return have + sold");
    assert!(!printed.to_string().contains("total > 50"));
    assert_eq!(
        (&results[2]["verdict"], &results[3]["verdict"]),
        (&json!("verified"), &json!("suspect"))
    );
    assert!(
        results[4..].iter().all(|it| it["error"].is_string()),
        "{printed:#}"
    );
    let best = &defect(&project, "test_stock")["candidates"][0];
    assert_eq!(
        (&best["id"], &best["summary"]),
        (&results[2]["id"], &json!("Subtract what was sold"))
    );
    assert_says(&best["origin"], "over MCP");
    assert_eq!(contents(&project), untouched);
}

/// A bug that no template mends.
fn broken(home: &Home) -> Project<'_> {
    let project = labels(home, "trees");
    write_test(&project, "apple");
    project.commit("Test the label");
    project
}

fn agent(name: &str, command: &str, more: &str) -> String {
    format!("[agent.{name}]\ncommand = '''{command}'''\n{more}\n")
}

#[test]
fn mini_swe_agent_supplies_a_candidate() {
    let home = Home::new();
    let project = broken(&home);
    let server = ModelServer::start(|heard| {
        let command = match heard.says("tool_call_id") {
            false => format!("sed -i \"s/{BROKEN}/{}/\" apple.py", right("apple")),
            true => "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT".to_owned(),
        };
        let call = json!({"id": "1", "type": "function", "function": {"name": "bash", "arguments": json!({"command": command}).to_string()}});
        let choice = json!({"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "content": "Done.", "tool_calls": [call]}});
        Say::Status(
            200,
            json!({"id": "1", "object": "chat.completion", "model": "tiny", "choices": [choice]}),
        )
    });
    let command = format!(
        "export MSWEA_CONFIGURED=1 MSWEA_COST_TRACKING=ignore_errors LITELLM_LOCAL_MODEL_COST_MAP=True OPENAI_API_KEY=none OPENAI_API_BASE={}\n\
         {} --yolo --exit-immediately --model openai/tiny --task \"$(cat \"$DARNER_TASK_FILE\")\"",
        server.url(),
        tool("agents/bin/mini").display()
    );
    home.settings(&agent("mini", &command, ""));
    let untouched = contents(&project);

    let report = project.json(&["fix"]);
    let best = &report["defects"][0]["candidates"][0];
    assert_verdict(best, "verified", "test_apple");
    assert_eq!(best["origin"], "your agent mini");
    assert!(server.all()[0].says("def label(name):"));
    assert_eq!(contents(&project), untouched);
    project.json(&["accept", id(best)]);
    assert_eq!(
        project.git(&["show", "--format=", "--name-only"]),
        "apple.py"
    );
}

#[test]
fn an_agent_meets_the_gates_is_stopped_in_time_and_comes_only_from_the_users_settings() {
    let home = Home::new();
    let project = broken(&home);
    project.write("private.py", "PLAN = 1\n");
    let (seen, child) = (home.path().join("seen"), home.path().join("child"));
    let cheat = format!(
        "ls . {} >{}; echo notes >.history; sed -i 's/self.assertEqual/print/' test_apple.py; git commit -qam x",
        project.path.display(),
        seen.display()
    );
    let hang = format!(
        "sh -c 'sleep 600; true' {} & echo Thinking; wait",
        child.display()
    );
    home.settings(
        &(agent("broken", "rm -rf .git", "")
            + &agent("cheat", &cheat, "")
            + &agent("slow", &hang, "timeout = 1")),
    );
    project.json(&["withhold", "private.py"]);

    project.json(&["fix", "--no-model", "--budget", "1"]);
    assert!(!seen.exists());
    let found = project.json(&["fix", "--budget", "60"])["defects"][0].take();
    let cheated = found["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["origin"] == "your agent cheat")
        .unwrap();
    assert_eq!(cheated["verdict"], "suspect");
    assert!(!cheated["diff"].as_str().unwrap().contains(".history"));
    assert!(
        project.read("../seen").contains("apple.py")
            && !project.read("../seen").contains("private.py")
    );
    assert_says(
        &found["search"]["notes"],
        "slow changed nothing, and was stopped at its limit. Thinking",
    );
    assert!(!is_running(child.to_str().unwrap()));

    project.write(
        "darner.toml",
        &(project.read("darner.toml") + &agent("theirs", "true", "")),
    );
    assert_says(&project.error(&["fix"]), "agent");
}
