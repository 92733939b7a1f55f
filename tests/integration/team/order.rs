//! The order in which records arrive does not matter.

use darner_engine::{Engine, content_id, order_of};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{bundle, of_kind, records};
use crate::members::{STOCK_FIX, clone, remote};
use crate::support::Home;

const HISTORIES: u64 = 6;
const EVENTS: usize = 24;

/// What three people might say, unaware of one another, of the defect and the patches in `real`.
fn history(real: &[Value], rng: &mut Rng) -> Vec<Value> {
    let (seen, mut all, mut decided) =
        (of_kind(real, "defect"), real.to_vec(), Vec::<String>::new());
    let proofs = Vec::from_iter(real.iter().filter(|it| it["kind"] == "proof"));
    for event in 0..EVENTS {
        let (author, proof) = (
            rng.choice(["a", "b", "c"]).unwrap(),
            *rng.choice(&proofs).unwrap(),
        );
        // Few enough moments for some to be equal.
        let (at, id) = (
            seen["at"].as_i64().unwrap() + rng.i64(0..12),
            content_id([event.to_string()]),
        );
        let mut news = match rng.u8(0..9) {
            0 => json!({"kind": "comment", "text": id}),
            1 => json!({"kind": "assignment", "to": rng.choice([None, Some("a"), Some("b")])}),
            2 => {
                json!({"kind": "standing", "closed_as": rng.choice([None, Some("fixed"), Some("fixed_elsewhere"), Some("dismissed")])})
            }
            3 if !decided.is_empty() => {
                json!({"kind": "undoing", "decision_id": rng.choice(&decided)})
            }
            4 => {
                let mut again = seen.clone();
                (again["title"], again["count"]) = (json!(id), json!(rng.u8(1..9)));
                again
            }
            5 => {
                let mut again = proof.clone();
                again["proof"]["id"] = json!(id);
                again["checks"][3]["outcome"] = json!(rng.choice(["passed", "failed"]));
                again
            }
            _ => {
                let decision = json!({
                    "id": id, "candidate_id": proof["candidate_id"], "proof_id": proof["proof"]["id"], "by": "person",
                    "decision": rng.choice(["accepted", "rejected", "reverted"]), "actor": author, "decided_at": at,
                });
                let known = Vec::from_iter(decided.iter().filter(|_| rng.u8(0..4) == 0).cloned());
                decided.push(id.clone());
                json!({"kind": "decision", "decision": decision, "order": order_of(at, &id), "seen": known})
            }
        };
        for field in ["version", "repository_id", "defect_id", "machine"] {
            news[field] = seen[field].clone();
        }
        (news["author"], news["at"]) = (json!(author), json!(at));
        all.push(news);
    }
    all
}

#[test]
fn any_order_and_any_batches_give_the_same_queue_metrics_and_cases() {
    let home = Home::new();
    let project = clone(&home, &remote(&home, &[]), "author");
    project.verify(&[STOCK_FIX], &[]);
    project.verify(&[("stock.py", "have + sold", "-sold + have")], &[]);
    let (real, file) = (records(&project), home.path().join("batch.bundle"));
    for seed in 0..HISTORIES {
        let mut rng = Rng::with_seed(seed);
        let mut all = history(&real, &mut rng);
        let outcomes = [all.len(), 7, 3].map(|batch| {
            let reader = Home::new();
            let engine = Engine::open(&reader.path().join("data")).unwrap();
            rng.shuffle(&mut all);
            let read = |batch: &[Value]| {
                std::fs::write(&file, bundle(batch)).unwrap();
                engine
                    .team()
                    .read_bundles(&project.path, std::slice::from_ref(&file))
                    .unwrap()
            };
            let last = all
                .chunks(batch)
                .map(read)
                .collect::<Vec<_>>()
                .pop()
                .unwrap();
            assert_eq!((last.waiting, last.notes), (0, vec![]), "seed {seed}");
            // Reading made no news of its own.
            let sent = engine
                .team()
                .write_bundle(&project.path, &file)
                .unwrap()
                .sent;
            let anywhere = reader.folder("anywhere", &[]);
            let (metrics, cases) = (anywhere.json(&["metrics"]), anywhere.darner(&["export"]));
            let label = |line: &str| {
                serde_json::from_str::<Value>(line)
                    .map(|it| json!([it["id"], it["decision"], it["actor"]]))
                    .unwrap()
            };
            let labels = Vec::from_iter(cases.lines().map(label));
            json!([
                engine.queue().summaries().unwrap(),
                engine.queue().queue(None, true).unwrap(),
                metrics["adoption"],
                labels,
                sent
            ])
        });
        for outcome in &outcomes[1..] {
            let [one, other] = [&outcomes[0], outcome].map(|it| format!("{it:#}"));
            let difference = one
                .lines()
                .zip(other.lines())
                .find(|(one, other)| one != other);
            assert_eq!(difference, None, "seed {seed}");
        }
    }
}
