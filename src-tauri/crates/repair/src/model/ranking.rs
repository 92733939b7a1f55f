//! Ranks the patches from models that passed, and tidies the best.

use std::time::Instant;

use darner_domain::{Criterion, Patched, Result, Stage, Verdict, counted};
use darner_git::Tree;
use darner_propose::edit_distance;

use super::{ModelRepair, TIME_FOR_AN_OPINION};
use crate::tried::Tried;

/// A change of this many characters gets half the marks for distance.
const MIDDLING_DISTANCE: f64 = 40.0;
/// Each pair costs two calls.
const MOST_COMPARED: usize = 4;

struct Survivor<'a> {
    tried: &'a mut Tried,
    tree: Tree,
    changed: Vec<String>,
    diff: String,
    wins: usize,
    comparisons: usize,
}

impl ModelRepair<'_> {
    pub(crate) fn finish(&self) -> Result<()> {
        let start = self.search.start();
        let mut survivors = Vec::new();
        let mut all = self.tried.borrow_mut();
        for tried in all.iter_mut() {
            if let Some(tree) = tried
                .patched
                .clone()
                .filter(|_| tried.verdict() == Verdict::Verified)
            {
                let (changed, diff) = (start.changed_paths(&tree)?, start.diff(&tree)?);
                survivors.push(Survivor {
                    tried,
                    tree,
                    changed,
                    diff,
                    wins: 0,
                    comparisons: 0,
                });
            }
        }
        if survivors.len() > 1 {
            self.rank(&mut survivors)?;
        }
        survivors
            .first_mut()
            .map_or(Ok(()), |best| self.polish(best))
    }

    fn rank(&self, survivors: &mut [Survivor]) -> Result<()> {
        let repair = self.search.repair;
        let (start, weights) = (self.search.start(), repair.options.weights);
        let paths: Vec<_> = survivors
            .iter()
            .flat_map(|it| it.changed.clone())
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        let history = repair.prover.checkout().history(Some(start.objects()))?;
        let revisions = history.revisions(&repair.prover.snapshot().head.commit, start, &paths);
        let weigh = |survivor: &mut Survivor, name, value, detail| {
            let merit = &mut survivor.tried.provenance.merit;
            merit.weigh(weights.factor(name, value, detail));
        };
        for survivor in &mut *survivors {
            let distance = edit_distance(start, &survivor.tree, &survivor.changed);
            let nearness = MIDDLING_DISTANCE / (MIDDLING_DISTANCE + distance as f64);
            weigh(
                survivor,
                Criterion::Distance,
                Some(nearness),
                format!("It changes {}.", counted(distance, "character")),
            );

            let fixes = survivor
                .changed
                .iter()
                .filter_map(|path| revisions.get(path))
                .flatten()
                .filter(|it| it.is_fix())
                .count();
            let each = fixes as f64 / survivor.changed.len() as f64;
            let (value, detail) = match revisions.is_empty() {
                true => (None, "The files have no history.".to_owned()),
                false => (
                    Some(each / (each + 2.0)),
                    format!("Its files had {}.", counted(fixes, "recent fix commit")),
                ),
            };
            weigh(survivor, Criterion::History, value, detail);
        }
        sort(survivors);
        if weights.preference > 0.0 {
            self.compare(survivors)?;
        }
        for survivor in &mut *survivors {
            let (value, detail) = match (survivor.wins, survivor.comparisons) {
                (_, 0) => (None, "No model compared it.".to_owned()),
                (wins, all) => (
                    Some(wins as f64 / all as f64),
                    format!("The model chose it in {wins} of {all} comparisons."),
                ),
            };
            weigh(survivor, Criterion::Preference, value, detail);
        }
        sort(survivors);
        Ok(())
    }

    /// In both orders, since models favour a position. A pair counts only if both are answered.
    fn compare(&self, survivors: &mut [Survivor]) -> Result<()> {
        self.search
            .repair
            .step(Stage::Search, "Asking the model which patch is better");
        let (pack, assistant) = (&self.short_pack(), self.assistant);
        let deadline = Instant::now() + TIME_FOR_AN_OPINION;
        let count = survivors.len().min(MOST_COMPARED);
        let pairs: Vec<_> = (0..count)
            .flat_map(|one| (0..one).map(move |other| (other, one)))
            .collect();
        let answers: Vec<_> = std::thread::scope(|scope| {
            let survivors = &*survivors;
            let ask = |first: usize, second: usize| {
                let (first, second) = (&survivors[first].diff, &survivors[second].diff);
                let span = tracing::info_span!("comparison");
                scope.spawn(move || {
                    span.in_scope(|| assistant.prefers_first(pack, first, second, deadline))
                })
            };
            let asked: Vec<_> = pairs
                .iter()
                .map(|&(one, other)| [ask(one, other), ask(other, one)])
                .collect();
            asked
                .into_iter()
                .map(|pair| pair.map(|it| it.join().unwrap_or(Ok(None))))
                .collect()
        });
        for ((one, other), [forth, back]) in pairs.into_iter().zip(answers) {
            if let (Some(forth), Some(back)) = (self.if_answered(forth)?, self.if_answered(back)?) {
                let wins = usize::from(forth) + usize::from(!back);
                for (index, wins) in [(one, wins), (other, 2 - wins)] {
                    survivors[index].wins += wins;
                    survivors[index].comparisons += 2;
                }
            }
        }
        Ok(())
    }

    /// The tidied patch takes the other's place only if it is verified too.
    fn polish(&self, best: &mut Survivor) -> Result<()> {
        let prover = self.search.repair.prover;
        let files = best.changed.iter().map(|path| {
            (
                path.clone(),
                darner_domain::SourceTree::file(&best.tree, path),
            )
        });
        let patch = darner_domain::Patch {
            files: files.collect(),
        };
        let edits = self.assistant.tidy(
            &self.short_pack(),
            &Patched(self.visible, &patch),
            &best.diff,
            Instant::now() + TIME_FOR_AN_OPINION,
        );
        let edits = self
            .if_answered(edits)?
            .filter(|it| it.files.keys().all(|path| best.changed.contains(path)));
        let tidied = edits.map_or(Ok(best.tree.clone()), |edits| best.tree.patched(&edits))?;
        let formatted = prover.formatted(&tidied)?;
        let note = match (tidied != best.tree, formatted != tidied) {
            (true, true) => "A second model tidied it, and the project's formatter laid it out.",
            (true, false) => "A second model tidied it.",
            (false, true) => "The project's formatter laid it out.",
            (false, false) => return Ok(()),
        };
        let rough = &mut *best.tried;
        let mut polished = self.search.prove(rough.provenance.clone(), formatted)?;
        if polished.verdict() == Verdict::Verified {
            polished.take_transcript_of(rough);
            polished.provenance.merit.notes.push(note.to_owned());
            *rough = polished;
        } else {
            rough.provenance.merit.notes.push(format!(
                "A tidied version was not verified, so this is the original. {}",
                polished.reasons()
            ));
        }
        Ok(())
    }
}

fn sort(survivors: &mut [Survivor]) {
    let score = |it: &Survivor| it.tried.provenance.merit.score.unwrap_or_default();
    survivors.sort_by(|one, other| score(other).total_cmp(&score(one)));
}
