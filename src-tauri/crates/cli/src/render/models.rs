//! Models, their calls, and what came of a reply or a comment.

use console::style;
use darner_engine::{
    Abilities, Applied, Call, ModelSetup, NamedProfile, Offer, Revised, Spend, counted, name_of,
};

use super::{candidate, hanging, next, plain, short};

pub(crate) fn model_setup(setup: &ModelSetup) -> String {
    let mut text: String = setup.profiles.iter().map(profile).collect();
    if text.is_empty() {
        text = "No model is set up. Repairs use templates alone.\n".to_owned();
    }
    if !setup.offers.is_empty() {
        text += &format!(
            "\n{}\n",
            style("Found on this machine, and not in use:").bold()
        );
        text.extend(setup.offers.iter().map(offer));
    }
    text.push('\n');
    let edited = setup.prompts.iter().filter_map(|it| it.file.as_ref());
    text.extend(edited.map(|file| format!("Your own prompt: {}\n", plain(file))));
    text.extend(spend(&setup.spent).map(|it| format!("In the last 24 hours: {it}\n")));
    text + &next(if setup.profiles.is_empty() {
        "darner models find, or darner models add PROVIDER --key-stdin"
    } else {
        "darner models test"
    })
}

fn offer(offer: &Offer) -> String {
    let command = format!(
        "darner models add {}",
        name_of(offer.provider).replace('_', "-")
    );
    let step = offer
        .lacks
        .clone()
        .unwrap_or_else(|| format!("To use it: {}", style(command).bold()));
    format!("  {} {step}\n", plain(&offer.sign))
}

fn profile(
    NamedProfile {
        name,
        profile,
        roles,
        ..
    }: &NamedProfile,
) -> String {
    let what = match (profile.agent_command(), profile.server()) {
        (Some(command), _) => format!(
            "{}, started as `{command}`",
            profile.provider.preset().title
        ),
        (None, server) => format!("{} at {}", profile.model, server.unwrap_or("no server")),
    };
    let roles: Vec<_> = roles.iter().map(name_of).collect();
    let roles = if roles.is_empty() {
        "no role".to_owned()
    } else {
        roles.join(", ")
    };
    format!(
        "{}  {}\n  {}\n",
        style(plain(name)).bold(),
        plain(&what),
        style(roles).dim()
    )
}

pub(crate) fn abilities(it: &Abilities) -> String {
    let either =
        |holds: bool, yes: &str, no: &str| if holds { yes.to_owned() } else { no.to_owned() };
    let lines = [
        ("Chat", format!("answered in {:.1} s", it.seconds)),
        (
            "Context",
            it.context_window
                .map_or("not stated; set `context_window`".to_owned(), |size| {
                    format!("{size} tokens")
                }),
        ),
        (
            "Tools",
            either(
                it.tools,
                "yes, over two turns",
                "no; the agent writes its calls as text",
            ),
        ),
        ("Fill-in", either(it.fill_in, "yes", "no")),
        (
            "Temperature",
            either(it.temperature, "taken", "none is sent"),
        ),
        ("Reasoning", either(it.reasons, "yes", "none seen")),
        (
            "Usage",
            either(
                it.reports_usage,
                "counted by the server",
                "not reported, so it is estimated",
            ),
        ),
    ];
    let fallbacks = it.fallbacks.iter().map(|it| ("Fallback", plain(it)));
    lines
        .into_iter()
        .take(if it.is_agent { 1 } else { usize::MAX })
        .chain(fallbacks)
        .map(|(name, finding)| format!("{name:<12} {finding}\n"))
        .collect()
}

pub(crate) fn calls(calls: &[Call]) -> String {
    let Some(last) = calls.last() else {
        return "No model has been asked.\n".to_owned();
    };
    let line = |call: &Call| {
        let about = if call.is_estimate { "~" } else { "" };
        let cost = call
            .cost
            .map(|cost| format!(", ${cost:.4}"))
            .unwrap_or_default();
        let used = format!(
            "{about}{} in, {about}{} out, {:.1} s{cost}",
            call.input_tokens, call.output_tokens, call.seconds
        );
        let (purpose, model) = (plain(&call.purpose), plain(&call.model));
        let error = call
            .error
            .iter()
            .map(|it| format!("         {}\n", style(plain(it)).red()));
        error.fold(
            format!(
                "{} {purpose:<20} {model}  {}\n",
                style(short(&call.id)).cyan(),
                style(used).dim()
            ),
            |text, it| text + &it,
        )
    };
    calls.iter().map(line).collect::<String>() + &next(&format!("darner show {}", short(&last.id)))
}

pub(super) fn spend(spend: &Spend) -> Option<String> {
    let cost = spend
        .cost
        .map(|cost| format!(", {}", darner_engine::dollars(cost)))
        .unwrap_or_default();
    (spend.calls > 0).then(|| {
        format!(
            "{}, {} tokens, {:.0} s{cost}",
            counted(spend.calls as usize, "call"),
            spend.tokens,
            spend.seconds
        )
    })
}

pub(crate) fn applied(applied: &Applied) -> String {
    let line = |path: &String| {
        format!(
            "{} {}\n",
            if applied.deleted.contains(path) {
                "Deleted"
            } else {
                "Wrote"
            },
            plain(path)
        )
    };
    applied.changed.iter().map(line).collect()
}

pub(crate) fn revised(revised: &Revised) -> String {
    let answer = format!("{}\n", hanging(&revised.remark.answer, 0));
    revised
        .revision
        .iter()
        .fold(answer, |text, revision| text + "\n" + &candidate(revision))
}
