//! Files what GitHub, GitLab and Sentry deliver.

use std::fs::File;

use darner_domain::{
    Cancel, Conclusion, Hosted, Job, JobState, Occasion, Reading, Result, Source, Task, Timestamp,
};
use darner_forge::{Content, Cursor, Delivery, Inbox, Trouble};
use darner_intake::{combined, of_failures};
use darner_redact::redact;
use darner_store::Scope;
use serde_json::json;

use super::reader::Tell;
use crate::Engine;
use crate::context::RepositoryContext;
use crate::intake::{Clears, IncomingLog, Intake};
use crate::landing::Landings;
use crate::queue::Queue;

struct Desk<'a> {
    engine: &'a Engine,
    repo: &'a RepositoryContext,
    source: &'a Source,
    cancel: &'a Cancel,
    tell: Tell<'a>,
}

pub(super) fn read(
    engine: &Engine,
    repo: &RepositoryContext,
    source: &Source,
    hosted: &Hosted,
    cancel: &Cancel,
    tell: Tell<'_>,
) -> std::result::Result<(), Trouble> {
    Landings(engine).follow_requests(repo, hosted, cancel, tell)?;
    let mut cursor: Cursor =
        serde_json::from_value(engine.store.cursor(&source.id)?).unwrap_or_default();
    let polled = darner_forge::poll(
        hosted,
        &mut cursor,
        &Desk {
            engine,
            repo,
            source,
            cancel,
            tell,
        },
        cancel,
    );
    engine.store.save_cursor(&source.id, &json!(cursor))?;
    polled
}

impl Inbox for Desk<'_> {
    fn awaits_pass(&self, scope: &str) -> Result<bool> {
        let scope = Scope {
            source_id: self.source.id.clone(),
            name: scope.to_owned(),
        };
        Ok(!self
            .engine
            .store
            .showing_in(&scope, Timestamp::MAX)?
            .is_empty())
    }

    fn has(&self, key: &str) -> Result<bool> {
        self.engine.store.has_arrived(&self.source.id, key)
    }

    fn deliver(&self, delivery: Delivery) -> Result<()> {
        let Delivery {
            key,
            scope,
            occasion,
            content,
        } = delivery;
        let occasion = Occasion {
            label: redact(&occasion.label),
            ..occasion
        };
        let (label, since) = (occasion.label.clone(), darner_domain::now());
        let is_a_job = matches!(content, Content::FailedJob { .. });
        let is_news = !matches!(content, Content::Reports(_) | Content::Alerts { .. });
        let mut arrival = arrival_of(content);
        arrival.cancel = self.cancel.clone();
        let mut news = format!("{}: {}", occasion.label, arrival.reading.summary);
        if is_a_job && arrival.reading.conclusion == Conclusion::NotUnderstood {
            let task = Task::Check {
                source_id: self.source.id.clone(),
                scope: scope.clone(),
            };
            let title = format!("Find what failed in {}", occasion.label);
            arrival.job = Some(Queue(self.engine).job(
                &self.source.repository,
                task,
                &title,
                &occasion,
                Job::CHECK_PRIORITY,
            )?);
            news += " Darner runs the tests at that commit instead.";
        }
        let scope = Scope {
            source_id: self.source.id.clone(),
            name: scope,
        };

        let filed = Intake(self.engine).file(
            self.repo,
            IncomingLog {
                scope,
                key,
                occasion,
                ..arrival
            },
        )?;
        if let Some(held) = Queue(self.engine)
            .jobs()?
            .iter()
            .find(|it| it.state == JobState::Held && it.created_at >= since)
        {
            self.repo.notify(
                &held.id,
                &format!("{label} is from a fork, and runs only if you consent."),
                None,
            );
        }
        news.extend(filed.notes.iter().map(|note| format!(" {note}")));
        if is_news || !filed.defects.is_empty() {
            (self.tell)(news);
        }
        Ok(())
    }
}

fn arrival_of(content: Content) -> IncomingLog<'static> {
    match content {
        Content::Passed { files, tests } => {
            let Reading {
                defects,
                mut passes,
                ..
            } = read_all(files);
            passes.job = true;
            passes.tests.extend(tests);
            passes
                .tolerated
                .extend(defects.into_iter().map(|it| it.failure));
            IncomingLog {
                clears: Clears::WhatPassed { is_same_job: true },
                ..IncomingLog::of(Reading {
                    passes,
                    ..concluded(Conclusion::Green, "It passes.")
                })
            }
        }
        Content::Over => IncomingLog {
            clears: Clears::AllUnlisted,
            ..IncomingLog::of(concluded(
                Conclusion::NotUnderstood,
                "It is no longer reported.",
            ))
        },
        Content::Infrastructure(reason) => IncomingLog::of(concluded(
            Conclusion::Infrastructure,
            &format!("The infrastructure failed, and not the code: {reason}."),
        )),
        Content::FailedJob { log, tests } => {
            let of_log = log.map_or_else(
                || concluded(Conclusion::NotUnderstood, "Its log has expired."),
                |log| read_all(vec![log]),
            );
            IncomingLog::of(match of_log.conclusion {
                Conclusion::Failed => of_log,
                _ if !tests.is_empty() => of_failures(tests),
                // The service knows better: some step failed.
                Conclusion::Green => concluded(
                    Conclusion::NotUnderstood,
                    "It failed, but its log shows only what passed.",
                ),
                _ => of_log,
            })
        }
        // They repeat what the logs of the same run were counted for.
        Content::Reports(files) => IncomingLog::of(counting(read_all(files), 0)),
        // The list does not say whether an alert that left it was fixed or dismissed.
        Content::Alerts { open, is_whole } => IncomingLog {
            state: Some("open".to_owned()),
            clears: if is_whole {
                Clears::AllUnlisted
            } else {
                Clears::Nothing
            },
            ..IncomingLog::of(of_failures(open))
        },
        Content::Event { event, count } => {
            let reading = darner_intake::read(event.as_bytes());
            IncomingLog::of(counting(
                reading
                    .unwrap_or_else(|error| concluded(Conclusion::NotUnderstood, &error.message)),
                count,
            ))
        }
    }
}

fn read_all(files: Vec<File>) -> Reading {
    let (mut readings, mut problems) = (Vec::new(), Vec::new());
    for file in files {
        match darner_intake::read(file) {
            Ok(reading) => readings.push(reading),
            Err(error) => problems.push(error.message),
        }
    }
    combined(readings, problems)
}

fn counting(mut reading: Reading, count: u32) -> Reading {
    reading.defects.iter_mut().for_each(|it| it.count = count);
    reading
}

fn concluded(conclusion: Conclusion, summary: &str) -> Reading {
    Reading {
        conclusion,
        summary: summary.to_owned(),
        defects: Vec::new(),
        notes: Vec::new(),
        passes: Default::default(),
    }
}
