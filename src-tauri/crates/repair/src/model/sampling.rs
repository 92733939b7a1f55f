//! Asks for one patch, and for more only while they fail or are doubted.

use std::ops::RangeInclusive;
use std::sync::mpsc;
use std::time::Instant;

use darner_domain::{CandidateSource, Error, ErrorCode, Result, Role, Stage, counted};
use darner_propose::{Sample, SampleStart};
use darner_sandbox::Log;

use super::{Feedback, ModelRepair};
use crate::tried::Provenance;

/// For one sample, and for several at once, which should differ.
const TEMPERATURES: [f64; 2] = [0.2, 0.6];
const LINES_FILLED_IN: usize = 3;

#[derive(Default)]
struct Round {
    /// In the order of their arrival.
    judged: Vec<(Sample, Feedback)>,
    fault: Option<Error>,
}

impl ModelRepair<'_> {
    /// Asks for 1, 1, 2, 4 … samples. Tells whether asking an agent is of any use.
    pub(crate) fn sample(&self, deadline: Instant) -> Result<bool> {
        let mut most = u32::from(self.search.repair.options.samples);
        let (mut asked, mut replies) = (0, 0);
        let (mut earlier, mut told): (Option<(Sample, Feedback)>, _) = (None, 0);
        while asked < most
            && self
                .assistant
                .can_ask(Role::Sample, &format!("sample {}", asked + 1))
        {
            let numbers = asked + 1..=most.min(asked + asked.max(1));
            let (count, was_doubted) = (numbers.clone().count(), self.has_verified());
            self.search.repair.step(
                Stage::Search,
                match (asked, count) {
                    (0, _) => "Asking the model for a patch".to_owned(),
                    (_, 1) => "Telling the model what was wrong, and asking again".to_owned(),
                    _ => format!("Asking the model for {count} more samples"),
                },
            );
            let attempts = self.attempts.borrow()[told..].to_vec();
            let start = SampleStart {
                earlier: earlier
                    .as_ref()
                    .map(|(sample, feedback)| (sample, &*feedback.report)),
                attempts: &attempts,
                temperature: TEMPERATURES[usize::from(count > 1)],
            };
            let Round { mut judged, fault } = self.round(numbers, &start, deadline)?;
            (asked, replies) = (asked + count as u32, replies + judged.len());
            if let Some(fault) = fault.filter(|_| judged.is_empty()) {
                self.search.note(fault.in_full());
                return Ok(fault.code != ErrorCode::CapReached);
            }
            if asked == 1 && !self.has_verified() {
                self.fill_in(deadline)?;
                most += u32::from(most == 1 && judged.iter().any(|it| it.1.is_worth_a_retry));
            }
            judged.retain(|(sample, feedback)| !sample.gives_up && !feedback.is_repeat);
            // A lone sample's exchange holds its own attempt.
            told = if count == 1 {
                self.attempts.borrow().len()
            } else {
                told + attempts.len()
            };
            earlier = judged.pop();
            if earlier.is_none()
                || was_doubted
                || self.search.is_settled()
                || Instant::now() >= deadline
            {
                break;
            }
        }
        if !self.has_verified() && !self.search.is_settled() && replies > 0 {
            self.search.note(format!(
                "The model gave {}, and none was verified.",
                counted(replies, "sample")
            ));
        }
        Ok(true)
    }

    fn round(
        &self,
        numbers: RangeInclusive<u32>,
        start: &SampleStart,
        deadline: Instant,
    ) -> Result<Round> {
        let (assistant, problem) = (self.assistant, self.problem);
        let (sender, arrivals) = mpsc::channel();
        std::thread::scope(|scope| {
            for number in numbers {
                let (sender, span) = (sender.clone(), tracing::info_span!("sample", number));
                scope.spawn(move || {
                    let _span = span.entered();
                    sender
                        .send(assistant.sample(problem, start, number, deadline))
                        .is_ok()
                });
            }
            drop(sender);
            let mut round = Round::default();
            for arrival in arrivals {
                match arrival {
                    Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
                    Err(error) => round.fault = round.fault.or(Some(error)),
                    Ok(_) if self.has_verified() && Instant::now() >= deadline => {}
                    Ok(sample) => {
                        let feedback = self.try_sample(&sample)?;
                        round.judged.push((sample, feedback));
                    }
                }
            }
            Ok(round)
        })
    }

    fn fill_in(&self, deadline: Instant) -> Result<()> {
        let Some(best) = self.search.defect.suspects.first() else {
            return Ok(());
        };
        for line in best.lines.iter().take(LINES_FILLED_IN) {
            if self.search.is_settled() {
                break;
            }
            let filled = self
                .assistant
                .fill_in(self.problem, best, line.line, deadline);
            self.if_answered(filled)?
                .map(|it| self.try_sample(&it))
                .transpose()?;
        }
        Ok(())
    }

    fn try_sample(&self, sample: &Sample) -> Result<Feedback> {
        let (feedback, place) = match &sample.proposal {
            Ok(proposal) => self.judge(proposal.clone().into(), &proposal.patch)?,
            Err(why) => {
                let summary = "A reply that held no usable patch".to_owned();
                self.refuse(
                    Provenance::new(CandidateSource::Model, sample.origin.clone(), summary),
                    why.clone(),
                )?
            }
        };
        if let Some(place) = place {
            self.tried.borrow_mut()[place].attach_transcript(Log::new(&sample.transcript));
        }
        Ok(feedback)
    }
}
