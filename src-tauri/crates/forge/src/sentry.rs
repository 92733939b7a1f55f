//! Sentry's unresolved issues, each with its latest event.

use darner_domain::Occasion;
use serde::Deserialize;
use serde_json::Value;

use crate::client::{Client, Listed, escaped};
use crate::{Content, Cursor, Delivery, Inbox, Polled};

/// Sentry's limits are tight, so the rest wait for the next poll.
const MOST_EVENTS: usize = 25;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Issue {
    id: String,
    short_id: Option<String>,
    permalink: Option<String>,
    /// A number, as a string.
    count: Option<String>,
    last_seen: jiff::Timestamp,
}

fn organisation(client: &Client<'_>) -> String {
    let name = client.hosted.project.split('/').next().unwrap_or_default();
    format!("/organizations/{name}")
}

/// Older servers take only a number for `project`, so a slug goes into the query.
pub(crate) fn issues(client: &Client<'_>, limit: u32) -> String {
    let project = client.hosted.project.rsplit('/').next().unwrap_or_default();
    let (number, query) = match project.parse::<u64>() {
        Ok(_) => (project, "is:unresolved".to_owned()),
        Err(_) => ("-1", format!("is:unresolved project:{project}")),
    };
    format!(
        "{}/issues/?project={number}&query={}&statsPeriod=14d&limit={limit}",
        organisation(client),
        escaped(&query)
    )
}

pub(crate) fn poll(client: &Client<'_>, cursor: &mut Cursor, inbox: &dyn Inbox) -> Polled<()> {
    let mut listing = match client.list(
        &issues(client, 100),
        None,
        |page: Vec<Issue>| page,
        |_| false,
    )? {
        Listed::Unchanged => return Ok(()),
        Listed::Unavailable(error) => return Err(error.into()),
        Listed::Items(listing) => listing,
    };
    // Or a few busy issues would use up every poll.
    listing
        .items
        .sort_by_key(|issue| cursor.events.contains_key(&issue.id));
    let mut fetched = 0;
    for issue in &listing.items {
        let key = format!("issue/{}/{}", issue.id, issue.last_seen);
        let total: u64 = issue
            .count
            .as_deref()
            .and_then(|it| it.parse().ok())
            .unwrap_or(1);
        if !inbox.has(&key)? {
            if fetched == MOST_EVENTS {
                continue;
            }
            fetched += 1;
            let new = total.saturating_sub(cursor.events.get(&issue.id).copied().unwrap_or(0));
            deliver(
                client,
                issue,
                key,
                new.max(1).try_into().unwrap_or(u32::MAX),
                inbox,
            )?;
        }
        cursor.events.insert(issue.id.clone(), total);
    }
    let is_over =
        |id: &&String| listing.is_whole && listing.items.iter().all(|issue| issue.id != **id);
    for id in cursor
        .events
        .keys()
        .filter(is_over)
        .cloned()
        .collect::<Vec<_>>()
    {
        inbox.deliver(Delivery {
            key: None,
            scope: format!("{id}\n"),
            occasion: Occasion {
                label: format!("Issue {id}"),
                at: jiff::Timestamp::now().as_millisecond(),
                ..Occasion::default()
            },
            content: Content::Over,
        })?;
        cursor.events.remove(&id);
    }
    Ok(())
}

fn deliver(
    client: &Client<'_>,
    issue: &Issue,
    key: String,
    count: u32,
    inbox: &dyn Inbox,
) -> Polled<()> {
    let latest = format!(
        "{}/issues/{}/events/latest/",
        organisation(client),
        escaped(&issue.id)
    );
    let Some(event) = client.optional::<Value>(&latest)? else {
        return Ok(());
    };
    let release = &event["release"];
    let is_a_commit =
        |name: &&str| name.len() == 40 && name.bytes().all(|it| it.is_ascii_hexdigit());
    let names = [&release["lastCommit"]["id"], &release["version"]].map(Value::as_str);
    let commit = names
        .into_iter()
        .flatten()
        .filter_map(|it| it.rsplit(['@', '+']).next())
        .find(is_a_commit);
    Ok(inbox.deliver(Delivery {
        key: Some(key),
        scope: format!("{}\n", issue.id),
        occasion: Occasion {
            label: issue
                .short_id
                .clone()
                .unwrap_or_else(|| format!("Issue {}", issue.id)),
            url: issue.permalink.clone(),
            commit: commit.map(str::to_owned),
            on_default_branch: true,
            at: issue.last_seen.as_millisecond(),
            ..Occasion::default()
        },
        content: Content::Event {
            event: event.to_string(),
            count,
        },
    })?)
}
