//! Asks for several patches at once, and proves each as it arrives.

use std::sync::mpsc;
use std::time::Instant;

use darner_domain::{CandidateSource, Error, ErrorCode, Result, Role, Stage, counted};
use darner_propose::Sample;
use darner_sandbox::Log;

use super::{Feedback, ModelRepair};
use crate::tried::Provenance;

const TEMPERATURES: [f64; 2] = [0.2, 0.4];
const LINES_FILLED_IN: usize = 3;

#[derive(Default)]
struct Round {
    replies: usize,
    repeats: usize,
    fault: Option<Error>,
}

impl ModelRepair<'_> {
    /// Whether asking further is of any use.
    pub(crate) fn sample(&self, deadline: Instant) -> Result<bool> {
        let count = u32::from(self.search.repair.options.samples);
        let mut replies = 0;
        for (number, temperature) in (0..).zip(TEMPERATURES) {
            if count == 0
                || !self
                    .assistant
                    .can_ask(Role::Sample, &format!("sample {}", number * count + 1))
            {
                break;
            }
            let asking = format!(
                "Asking the model for {}, at temperature {temperature}",
                counted(count as usize, "sample")
            );
            self.search.repair.step(Stage::Search, asking);
            let round = self.round(
                number * count + 1..=(number + 1) * count,
                temperature,
                deadline,
            )?;
            replies += round.replies;
            if let Some(fault) = round.fault.filter(|_| round.replies == 0) {
                self.search.note(fault.in_full());
                return Ok(fault.code != ErrorCode::CapReached);
            }
            let are_alike = round.repeats * 2 >= round.replies;
            if self.has_verified() || !are_alike || Instant::now() >= deadline {
                break;
            }
        }
        if !self.has_verified() && replies > 0 {
            self.search.note(format!(
                "The model gave {}, and none was verified.",
                counted(replies, "sample")
            ));
        }
        Ok(true)
    }

    fn round(
        &self,
        numbers: std::ops::RangeInclusive<u32>,
        temperature: f64,
        deadline: Instant,
    ) -> Result<Round> {
        let (assistant, problem) = (self.assistant, self.problem);
        let attempts = &self.attempts.borrow().clone();
        let best = self
            .search
            .defect
            .suspects
            .first()
            .filter(|_| *numbers.start() == 1);
        let (sender, arrivals) = mpsc::channel();
        std::thread::scope(|scope| {
            for number in numbers {
                let sender = sender.clone();
                scope.spawn(move || {
                    sender
                        .send(assistant.sample(problem, attempts, (number, temperature), deadline))
                        .is_ok()
                });
            }
            scope.spawn(move || {
                let lines = best
                    .iter()
                    .flat_map(|it| it.lines.iter().map(move |line| (it, line.line)));
                let filled = lines
                    .take(LINES_FILLED_IN)
                    .map(|(suspect, line)| assistant.fill_in(problem, suspect, line, deadline));
                filled
                    .filter_map(Result::transpose)
                    .all(|sample| sender.send(sample).is_ok())
            });
            let mut round = Round::default();
            for arrival in arrivals {
                match arrival {
                    Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
                    Err(error) => round.fault = round.fault.or(Some(error)),
                    Ok(_) if self.has_verified() && Instant::now() >= deadline => {}
                    Ok(sample) => {
                        round.replies += 1;
                        round.repeats += usize::from(self.try_twice(&sample, deadline)?.is_repeat);
                    }
                }
            }
            Ok(round)
        })
    }

    fn try_twice(&self, sample: &Sample, deadline: Instant) -> Result<Feedback> {
        let feedback = self.try_sample(sample)?;
        if feedback.is_worth_a_retry
            && !feedback.is_repeat
            && !self.has_verified()
            && Instant::now() < deadline
        {
            let again = self
                .assistant
                .regenerate(self.problem, sample, &feedback.report, deadline);
            self.if_answered(again)?
                .map(|again| self.try_sample(&again))
                .transpose()?;
        }
        Ok(feedback)
    }

    fn try_sample(&self, sample: &Sample) -> Result<Feedback> {
        let (feedback, place) = match &sample.proposal {
            Ok(proposal) => self.judge(proposal.clone().into(), &proposal.patch)?,
            Err(why) => {
                let summary = "A reply that held no usable patch".to_owned();
                self.refuse(
                    Provenance::new(CandidateSource::Model, sample.origin.clone(), summary),
                    why.clone(),
                )
            }
        };
        if let Some(place) = place {
            self.tried.borrow_mut()[place].attach_transcript(Log::new(&sample.transcript));
        }
        Ok(feedback)
    }
}
