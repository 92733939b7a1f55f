//! Brings the queue in line with the team's records.

use std::collections::{BTreeMap, HashMap};

use darner_domain::{
    Candidate, DecisionId, DefectId, DefectRecord, Failure, News, Overrides, Repository, Result,
    Story, Symptoms, TeamRecord, order_of,
};
use sqlx::SqliteConnection;
use sqlx::types::Json;

use crate::candidates::{Claim, NewCandidate, save_log, save_with_proof};
use crate::columns::name;
use crate::parameters::{Exact, With};
use crate::records::record;
use crate::{Store, decisions, defects};

/// A record that is ready to take effect, as far as the object store is concerned.
pub struct Arrival {
    pub id: String,
    pub record: TeamRecord,
    pub is_own: bool,
    /// For a proof: the patch as this machine holds it.
    pub candidate: Option<Candidate>,
}

impl Store {
    /// All in one transaction. Gives how many still lack what they rest on.
    pub fn settle(&self, repository: &Repository, mut arrivals: Vec<Arrival>) -> Result<u32> {
        if arrivals.is_empty() {
            return Ok(0);
        }
        arrivals.sort_by_key(|it| (it.record.rank(), it.record.at, it.id.clone()));
        self.record_checkout(repository)?;
        self.wait(async {
            let mut transaction = self.begin().await?;
            let (mut applied, mut touched) = (Vec::new(), BTreeMap::new());
            for arrival in &arrivals {
                if arrival.is_own {
                    note_as_told(&mut transaction, &arrival.record).await?;
                }
                if arrival.is_own || apply(&mut transaction, repository, arrival).await? {
                    applied.push(&arrival.id);
                    let is_merged = touched.entry(&arrival.record.defect_id).or_insert(false);
                    if let News::Standing { merged_into, .. } = &arrival.record.news {
                        *is_merged = merged_into.is_some();
                    }
                }
            }
            let query = sqlx::query("UPDATE records SET is_applied = 1 WHERE repository_id = ? AND id IN (SELECT value FROM json_each(?))");
            query.with(&repository.id).with(Exact(Json(&applied))).execute(&mut *transaction).await?;
            // A defect can be merged only into one that stands by itself, so those come first.
            let mut touched = Vec::from_iter(touched);
            touched.sort_by_key(|(_, is_merged)| *is_merged);
            for (defect_id, _) in touched {
                retell(&mut transaction, repository, defect_id).await?;
            }
            transaction.commit().await.map(|()| (arrivals.len() - applied.len()) as u32)
        })
    }
}

/// A standing that has its record is no news any more, so what all records come to may replace it.
async fn note_as_told(connection: &mut SqliteConnection, own: &TeamRecord) -> sqlx::Result<()> {
    let News::Standing { merged_into, .. } = &own.news else {
        return Ok(());
    };
    let query = sqlx::query(
        "INSERT OR REPLACE INTO stories (defect_id, closed_as, merged_into, has_conflict) VALUES (?, ?, ?, 0)",
    );
    let query = query
        .with(&own.defect_id)
        .with(own.news.closed_as().map(name).transpose()?)
        .with(merged_into);
    query.execute(connection).await.map(drop)
}

async fn apply(
    connection: &mut SqliteConnection,
    repository: &Repository,
    arrival: &Arrival,
) -> sqlx::Result<bool> {
    let TeamRecord {
        defect_id,
        at,
        news,
        ..
    } = &arrival.record;
    let mut owner = async |sql: &'static str, id: &str| {
        sqlx::query_scalar::<_, String>(sql)
            .with(id)
            .fetch_optional(&mut *connection)
            .await
    };
    let home = owner("SELECT repository_id FROM defects WHERE id = ?", defect_id).await?;
    // An id from a record reaches nothing of another repository, nor of another defect.
    match (news, home) {
        (
            News::Defect {
                title,
                failures,
                reproduction,
                first_seen,
                ..
            },
            None,
        ) => {
            let defect = DefectRecord {
                id: defect_id.clone(),
                repository: repository.clone(),
                title: title.clone(),
                symptoms: Symptoms::of(failures.clone()),
                reproduction: *reproduction,
                suspects: Vec::new(),
                located: Default::default(),
                search: Default::default(),
                overrides: Overrides::default(),
                run_id: None,
                closed_as: None,
                merged_into: None,
                arranged: false,
                first_seen: *first_seen,
                last_seen: *at,
            };
            defects::save(connection, &defect).await?;
            share(connection, format!("defect {defect_id} {at}")).await?;
        }
        (_, home) if home.as_ref() != Some(&repository.id) => return Ok(false),
        (News::Proof(patch), _) => {
            let known = owner(
                "SELECT defect_id FROM candidates WHERE id = ?",
                &patch.candidate_id,
            )
            .await?;
            let Some(candidate) = arrival
                .candidate
                .as_ref()
                .filter(|_| known.is_none_or(|it| it == **defect_id))
            else {
                return Ok(false);
            };
            let logs = patch
                .logs
                .iter()
                .map(|(id, text)| (id.as_str(), text.as_str()))
                .collect();
            // Below zero, so that no claim ever takes the place of a proof made here.
            let mut sequence = order_of(*at, &arrival.id) - (1 << 62);
            let is_taken = |it: i64| {
                sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM proofs WHERE sequence = ?)")
                    .with(it)
            };
            while is_taken(sequence).fetch_one(&mut *connection).await? {
                sequence += 1;
            }
            save_with_proof(
                connection,
                &NewCandidate {
                    candidate,
                    position: None,
                    logs,
                },
                Some(Claim {
                    sequence,
                    position: patch.position,
                }),
            )
            .await?;
        }
        (
            News::Decision {
                decision,
                order,
                passing,
                ..
            },
            _,
        ) => {
            let proven = owner(
                "SELECT candidate_id FROM proofs WHERE id = ?",
                decision.proof_id.as_ref().map_or("", |it| it),
            )
            .await?;
            let about = owner(
                "SELECT defect_id FROM candidates WHERE id = ?",
                &decision.candidate_id,
            )
            .await?;
            if proven.as_ref() != Some(&decision.candidate_id) || about.as_ref() != Some(defect_id)
            {
                return Ok(false);
            }
            decisions::insert_foreign(connection, decision, *order).await?;
            if let Some(text) = passing {
                save_log(connection, &darner_domain::content_id([text]), text).await?;
            }
        }
        (News::Undoing { decision_id }, _) => {
            let about = owner("SELECT defect_id FROM decisions x JOIN candidates c ON c.id = x.candidate_id WHERE x.id = ?", decision_id).await?;
            if about.as_ref() != Some(defect_id) {
                return Ok(false);
            }
            take_out_of_force(connection, decision_id, &arrival.record.author, *at).await?;
        }
        _ => {}
    }
    Ok(true)
}

/// What was decided on this machine is undone only here.
async fn take_out_of_force(
    connection: &mut SqliteConnection,
    decision_id: &DecisionId,
    actor: &str,
    at: i64,
) -> sqlx::Result<()> {
    let query = sqlx::query(
        "INSERT OR IGNORE INTO undoings (decision_id, actor, at)
         SELECT id, ?2, ?3 FROM decisions WHERE id = ?1 AND is_foreign",
    );
    if query
        .with(decision_id)
        .with(actor)
        .with(at)
        .execute(&mut *connection)
        .await?
        .rows_affected()
        > 0
    {
        share(connection, format!("undoing {decision_id}")).await?;
    }
    Ok(())
}

async fn share(connection: &mut SqliteConnection, key: String) -> sqlx::Result<()> {
    sqlx::query("INSERT OR IGNORE INTO shared (key) VALUES (?)")
        .with(Exact(key))
        .execute(connection)
        .await
        .map(drop)
}

/// Works a defect's state out anew from all of its records, so their order cannot matter.
async fn retell(
    connection: &mut SqliteConnection,
    repository: &Repository,
    defect_id: &DefectId,
) -> sqlx::Result<()> {
    let query = sqlx::query(
        "SELECT id, body, is_own FROM records WHERE repository_id = ? AND defect_id = ? AND is_applied",
    );
    let rows = query
        .with(&repository.id)
        .with(defect_id)
        .fetch_all(&mut *connection)
        .await?;
    let records = rows.iter().map(record).collect::<sqlx::Result<Vec<_>>>()?;
    let is_own = |at: usize| sqlx::Row::get::<bool, _>(&rows[at], "is_own");
    let own = Vec::from_iter(
        (0..rows.len())
            .filter(|at| is_own(*at))
            .map(|at| &records[at].1),
    );
    let story = Story::of(&records);
    let latest: HashMap<_, _> = story
        .sightings()
        .filter(|it| !own.contains(it))
        .map(|it| (it.place(), it))
        .collect();
    let was_seen_here = story.sightings().any(|it| own.contains(&it));
    for sighting in story.sightings().filter(|it| {
        latest
            .get(&it.place())
            .is_some_and(|own| std::ptr::eq(*own, *it))
    }) {
        see(connection, sighting, was_seen_here).await?;
    }
    let query = sqlx::query(
        "DELETE FROM overrulings WHERE defect_id = ?1;
         INSERT INTO overrulings SELECT id, ?1 FROM decisions WHERE id IN (SELECT value FROM json_each(?2))",
    );
    query
        .with(defect_id)
        .with(Json(story.overruled()))
        .execute(&mut *connection)
        .await?;
    let (closed_as, merged_into) = story.standing();
    let (closed_as, discussion) = (closed_as.map(name).transpose()?, story.discussion());
    // A change made here since the last gathering is news, which the next one sends.
    sqlx::query(
        "UPDATE defects SET closed_as = ?2, merged_into = (SELECT id FROM defects WHERE id = ?3 AND id <> ?1 AND merged_into IS NULL AND repository_id = ?4)
         WHERE id = ?1 AND (closed_as IS NOT ?2 OR merged_into IS NOT ?3)
             AND closed_as IS (SELECT closed_as FROM stories WHERE defect_id = ?1)
             AND merged_into IS (SELECT merged_into FROM stories WHERE defect_id = ?1)",
    )
    .with(defect_id)
    .with(&closed_as)
    .with(&merged_into)
    .with(&repository.id)
    .execute(&mut *connection)
    .await?;
    sqlx::query("INSERT OR REPLACE INTO stories (defect_id, closed_as, merged_into, assignee, has_conflict) VALUES (?, ?, ?, ?, ?)")
        .with(defect_id)
        .with(closed_as)
        .with(merged_into)
        .with(discussion.assignee)
        .with(!discussion.conflict.is_empty())
        .execute(connection)
        .await
        .map(drop)
}

/// What this machine has seen of a defect is not overwritten by what others say.
async fn see(
    connection: &mut SqliteConnection,
    sighting: &TeamRecord,
    was_seen_here: bool,
) -> sqlx::Result<()> {
    let News::Defect {
        title,
        failures,
        reproduction,
        first_seen,
        count,
        ..
    } = &sighting.news
    else {
        return Ok(());
    };
    let id = &sighting.defect_id;
    let query = sqlx::query(
        "UPDATE defects SET title = ?2, headline = ?3, symptoms = ?4, reproduction = ?5, last_seen = max(last_seen, ?6)
         WHERE id = ?1 AND NOT ?7 AND 'defect ' || id || ' ' || last_seen IN shared RETURNING last_seen",
    );
    let query = query
        .with(id)
        .with(title)
        .with(failures.first().map(Failure::headline).unwrap_or_default());
    let query = query
        .with(Json(Symptoms::of(failures.clone())))
        .with(name(reproduction)?)
        .with(sighting.at)
        .with(was_seen_here);
    if let Some(row) = query.fetch_optional(&mut *connection).await? {
        share(
            connection,
            format!("defect {id} {}", sqlx::Row::get::<i64, _>(&row, 0)),
        )
        .await?;
    }
    let query = sqlx::query("UPDATE defects SET first_seen = ?2 WHERE id = ?1 AND first_seen > ?2");
    query
        .with(id)
        .with(first_seen)
        .execute(&mut *connection)
        .await?;
    sqlx::query("INSERT OR REPLACE INTO sightings (defect_id, source_id, scope, occasion, notes, count) VALUES (?, 'team', ?, ?, '[]', ?)")
        .with(id)
        .with(sighting.place())
        .with(Json(sighting.occasion()))
        .with((*count).min(1_000_000))
        .execute(connection)
        .await
        .map(drop)
}
