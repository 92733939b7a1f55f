//! The counts behind the metrics, kept by repository and week so that only changed weeks are counted again.

use std::collections::{BTreeMap, HashMap};

use darner_domain::{CandidateSource, Course, RepositoryId, Result, Slice, Tally, Week};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};

use crate::Store;
use crate::attempts::attempt;
use crate::columns::Columns;
use crate::decisions::fates;
use crate::parameters::{Exact, With};

macro_rules! of_the_week {
    ($select:literal, $join:literal, $order:literal) => {
        concat!(
            $select,
            " FROM defects d ",
            $join,
            " WHERE d.repository_id = ? AND d.monday = ? ",
            $order
        )
    };
}

impl Store {
    /// Those from the one that holds the date `since`.
    pub fn weeks(
        &self,
        repository_id: Option<&RepositoryId>,
        since: Option<&str>,
    ) -> Result<Vec<Week>> {
        self.wait(async {
            // Repositories of one name are told apart by their ids.
            let rows = sqlx::query(
                "WITH names AS (SELECT repository_id, min(name) AS name FROM checkouts GROUP BY repository_id)
                 SELECT w.*, coalesce(n.name || iif((SELECT count(*) FROM names WHERE name = n.name) > 1,
                     ' ' || substr(w.repository_id, 1, 8), ''), w.repository_id) AS name
                 FROM weeks w LEFT JOIN names n USING (repository_id)
                 WHERE (?1 IS NULL OR w.repository_id = ?1) AND (?2 IS NULL OR w.monday > date(?2, '-7 days'))",
            );
            let mut weeks = Vec::new();
            for row in rows.with(repository_id).with(since).fetch_all(&self.pool).await? {
                let monday: String = row.try_get("monday")?;
                let tallies = match row.try_get::<Option<Json<_>>, _>("tallies")? {
                    Some(known) => known.0,
                    None => self.count_week(&row.named("repository_id")?, &monday).await?,
                };
                weeks.push(Week { repository_id: row.named("repository_id")?, repository: row.try_get("name")?, monday, tallies });
            }
            Ok(weeks)
        })
    }

    /// Each defect of the week, by the id under which it is listed.
    pub fn courses(&self, week: &Week) -> Result<Vec<(String, Course)>> {
        self.wait(async {
            let key = [week.repository_id.as_str(), &week.monday];
            let mut connection = self.pool.acquire().await?;
            let wholes = sqlx::query_as(of_the_week!(
                "SELECT d.id, d.merged_into",
                "",
                "AND d.merged_into IS NOT NULL"
            ));
            let wholes: Vec<(String, String)> = wholes
                .with(key[0])
                .with(key[1])
                .fetch_all(&mut *connection)
                .await?;
            let wholes = HashMap::<_, _>::from_iter(wholes);
            let courses = courses(&mut connection, key).await?.into_iter();
            Ok(courses
                .map(|(id, course)| (wholes.get(&id).cloned().unwrap_or(id), course))
                .collect())
        })
    }

    async fn count_week(
        &self,
        repository_id: &RepositoryId,
        monday: &str,
    ) -> sqlx::Result<Vec<(Slice, Tally)>> {
        let mut transaction = self.begin().await?;
        let mut tallies = BTreeMap::new();
        for course in courses(&mut transaction, [repository_id, monday])
            .await?
            .values()
        {
            course.count_into(&mut tallies);
        }
        let tallies = Vec::from_iter(tallies);
        sqlx::query("UPDATE weeks SET tallies = ? WHERE repository_id = ? AND monday = ?")
            .with(Exact(Json(&tallies)))
            .with(repository_id)
            .with(monday)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(tallies)
    }
}

/// By the defect's id.
async fn courses(
    connection: &mut SqliteConnection,
    [repository_id, monday]: [&str; 2],
) -> sqlx::Result<HashMap<String, Course>> {
    let mut read = async |sql: &'static str| {
        sqlx::query(sql)
            .with(repository_id)
            .with(monday)
            .fetch_all(&mut *connection)
            .await
    };
    let defects = read(of_the_week!(
        "SELECT d.id, d.first_seen, d.merged_into IS NOT NULL AS is_part, d.reproduction, d.closed_as, d.screened,
             coalesce(d.symptoms ->> '$.failures[0].kind', iif(d.symptoms ->> 'repro' IS NULL, 'none', 'crash')) AS kind",
        "",
        ""
    ));
    let mut courses: HashMap<_, _> = defects
        .await?
        .iter()
        .map(course)
        .collect::<sqlx::Result<_>>()?;
    let decisions = read(of_the_week!(
        "SELECT x.candidate_id, x.decision, x.decider, x.category, x.decided_at, 0 AS is_alarmed",
        "JOIN candidates c ON c.defect_id = d.id JOIN decisions_in_force x ON x.candidate_id = c.id",
        "ORDER BY x.sequence"
    ));
    let fates = fates(&decisions.await?)?;
    for row in read(of_the_week!(
        "SELECT a.*",
        "JOIN attempts a ON a.defect_id = d.id",
        "ORDER BY a.rowid"
    ))
    .await?
    {
        let attempt = attempt(&row)?;
        let fate = fates.get(&attempt.id).copied().unwrap_or_default();
        courses
            .entry(attempt.defect_id.to_string())
            .or_default()
            .attempts
            .push((attempt, fate));
    }
    let calls = read(of_the_week!(
        "SELECT d.id, c.model, c.prompt_version, c.cost, iif(c.purpose GLOB '* step *', 'agent', 'model') AS source",
        "JOIN calls c ON c.defect_id = d.id",
        ""
    ));
    for row in calls.await? {
        let slice = Slice {
            kind: String::new(),
            source: row.named::<CandidateSource>("source")?.name().to_owned(),
            model: row.try_get("model")?,
            prompt: row.try_get("prompt_version")?,
        };
        courses
            .entry(row.try_get("id")?)
            .or_default()
            .calls
            .push((slice, row.try_get("cost")?));
    }
    Ok(courses)
}

fn course(row: &SqliteRow) -> sqlx::Result<(String, Course)> {
    let course = Course {
        kind: row.try_get("kind")?,
        first_seen: row.try_get("first_seen")?,
        is_part: row.try_get("is_part")?,
        reproduction: row.named("reproduction")?,
        closed_as: row.named("closed_as")?,
        screened: row.try_get("screened")?,
        ..Course::default()
    };
    Ok((row.try_get("id")?, course))
}
