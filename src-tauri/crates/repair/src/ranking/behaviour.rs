//! Merges, demotes and tells apart a defect's verified patches, by what they do on other inputs.

use darner_domain::{
    Behaviour, CandidateSource, Contrast, ErrorCode, Experiment, Merit, Result, Stage, Verdict,
    counted,
};
use darner_git::Tree;
use darner_redact::redact;
use darner_verify::Recording;

use crate::search::CandidateSearch;
use crate::tried::Tried;

const MOST_COMPARED: usize = 8;
/// In bytes. More cannot be judged at a glance.
const LONGEST_SHOWN: usize = 600;
const NOT_REACHED: &str = "No function that the tests call could be run on its own, gave steady \
    results as plain data, and showed the effect of both this patch and a rival.";

struct Rival {
    /// Among all that were tried.
    place: usize,
    tree: Tree,
    also_passing: Vec<String>,
    /// Two patches were made independently if this differs.
    maker: (CandidateSource, bool),
    merit: Merit,
    is_merged: bool,
}

impl Rival {
    fn note(&mut self, note: &str) {
        self.merit.notes.push(note.to_owned());
    }
}

impl CandidateSearch<'_> {
    /// `tried` is best first.
    pub(super) fn compare_behaviour(&self, tried: &mut Vec<Tried>) -> Result<()> {
        let mut rivals = rivals_among(tried);
        if rivals.len() < 2 || self.repair.cancel.is_requested() {
            return Ok(());
        }
        let doing = format!("Comparing what {} verified patches do", rivals.len());
        self.repair.step(Stage::Search, doing);
        match self.experiment(&rivals) {
            Ok((recording, experiments)) => self.conclude(&mut rivals, &recording, &experiments),
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => (rivals.iter_mut()).for_each(|it| not_compared(it, &error.message)),
        }
        for rival in rivals.into_iter().rev() {
            match rival.is_merged {
                true => drop(tried.remove(rival.place)),
                false => tried[rival.place].provenance.merit = rival.merit,
            }
        }
        Ok(())
    }

    fn experiment(&self, rivals: &[Rival]) -> Result<(Recording, Vec<Experiment>)> {
        let (prover, trees) = (
            self.repair.prover,
            Vec::from_iter(rivals.iter().map(|it| &it.tree)),
        );
        let recording = prover.record_calls(&trees, self.target)?;
        let experiments = prover.experiment(&recording, &trees, self.target)?;
        Ok((recording, experiments))
    }

    fn conclude(&self, rivals: &mut [Rival], recording: &Recording, experiments: &[Experiment]) {
        let contrast = Contrast::of(experiments);
        for (patch, rival) in rivals.iter_mut().enumerate() {
            if !(contrast.iter()).any(|it| it.compared().contains(&patch)) {
                not_compared(rival, NOT_REACHED);
            }
        }
        let Some(contrast) = contrast else { return };
        merge(rivals, &contrast, recording);
        demote(rivals, &contrast);
        let mut left = contrast.compared().to_vec();
        left.retain(|&patch| !rivals[patch].is_merged && !rivals[patch].merit.is_demoted);
        let Some(experiment) = contrast.separating(&left, can_be_shown) else {
            for &patch in left.iter().filter(|_| left.len() > 1) {
                rivals[patch]
                    .note("No input was found on which it differs from the other patches.");
            }
            return;
        };
        let first = &experiment.after[left[0]];
        let state_differs = (left.iter()).any(|&it| experiment.after[it].state != first.state);
        let before = Some(&experiment.before).filter(|it| it.is_settled());
        for patch in left {
            let seen = experiment.after[patch].clone();
            rivals[patch].merit.behaviour = Some(Behaviour {
                base_tree: self.repair.prover.base().id(),
                function: experiment.function.clone(),
                test_file: recording.test_file.clone(),
                input: seen.input,
                result: seen.result,
                before: before.map(|it| it.result.clone()),
                example: if state_differs {
                    seen.with_state
                } else {
                    seen.example
                },
            });
        }
    }
}

fn rivals_among(tried: &[Tried]) -> Vec<Rival> {
    let verified = tried
        .iter()
        .take_while(|it| it.verdict() == Verdict::Verified);
    let rivals = verified.enumerate().filter_map(|(place, tried)| {
        Some(Rival {
            place,
            tree: tried.patched.clone()?,
            also_passing: tried.evidence.also_passing.clone(),
            maker: (tried.provenance.source, tried.provenance.is_a_guess()),
            merit: Merit {
                behaviour: None,
                is_demoted: false,
                ..tried.provenance.merit.clone()
            },
            is_merged: false,
        })
    });
    rivals.take(MOST_COMPARED).collect()
}

fn not_compared(rival: &mut Rival, why: &str) {
    rival.note(&format!("Its behaviour was not compared. {why}"));
}

/// Patches of different code may also differ for callers that were not run, so they stay apart.
fn merge(rivals: &mut [Rival], contrast: &Contrast, recording: &Recording) {
    for (position, &keeper) in contrast.compared().iter().enumerate() {
        let changed = &recording.changed[keeper];
        let is_covered = changed
            .iter()
            .all(|(_, name)| !name.is_empty() && (changed.len() == 1 || contrast.has_run(name)));
        if rivals[keeper].is_merged || !is_covered {
            continue;
        }
        let mut evidence = None;
        for &other in &contrast.compared()[position + 1..] {
            if *changed == recording.changed[other]
                && rivals[keeper].also_passing == rivals[other].also_passing
                && let Some(inputs) = contrast.likeness(keeper, other)
            {
                rivals[other].is_merged = true;
                rivals[keeper].merit.copies += 1 + rivals[other].merit.copies;
                rivals[keeper].merit.is_seconded |= rivals[keeper].maker != rivals[other].maker;
                evidence = Some(inputs);
            }
        }
        if let Some(inputs) = evidence {
            let inputs = counted(inputs, "input");
            rivals[keeper].note(&format!(
                "Other patches gave the same results on {inputs}, so they are not listed."
            ));
        }
    }
}

fn demote(rivals: &mut [Rival], contrast: &Contrast) {
    for &patch in contrast.compared() {
        if let Some((own, most)) = contrast.overreach(patch) {
            rivals[patch].merit.is_demoted = true;
            rivals[patch].note(&format!(
                "Demoted: it changes the result for {own} inputs, and no rival for more than {most}."
            ));
        }
    }
}

/// Redacting a value would make it another, so an input with a secret is not used at all.
fn can_be_shown(experiment: &Experiment) -> bool {
    let mut all = experiment.after.iter().chain([&experiment.before]);
    all.all(|seen| {
        let state = seen.with_state.iter().flat_map(|it| &it.afterwards);
        let mut texts = vec![seen.input.clone(), seen.result.clone()];
        texts.extend(state.map(|(name, value)| format!("{name} = {value}")));
        (texts.iter()).all(|text| text.len() <= LONGEST_SHOWN && redact(text) == *text)
    })
}
