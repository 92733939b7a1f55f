//! Patches that correct a value after it was made, so that other callers still get it wrong.

use super::Rules;
use crate::{Experiment, Flaw, InnerCall};

impl Rules<'_> {
    pub(super) fn find_downstream_corrections(&mut self) {
        let all = Vec::from_iter(self.failing.iter().copied().flat_map(corrections_in));
        for &(failing, call) in all.iter().filter(|(_, it)| !it.is_inherited) {
            let [caller, callee] = [&call.caller, &call.callee].map(|it| short_name(it));
            let is_also_corrected = |(_, other): &(_, &InnerCall)| {
                other.caller != call.caller && overlap(&other.value, &call.value)
            };
            // A caller may well add to a right value. These are signs that the value itself is wrong.
            let is_a_wrapper = call.is_forwarded
                && callee.starts_with(caller)
                && !self.is_wrong_throughout(&failing.function);
            let is_at_fault = is_a_wrapper || all.iter().any(is_also_corrected);
            if is_at_fault {
                let input = format!("{}(…), during {}", call.callee, failing.call());
                let expected = match &call.caller_value {
                    Some(value) => format!("what makes `{}` give {value}", call.caller),
                    None => format!("an error, as `{}` now raises", call.caller),
                };
                let got = format!("still returns {}", call.value);
                self.add(Flaw::Downstream, &call.callee, input, expected, &got);
            } else {
                self.doubt(format!(
                    "`{}` now corrects what `{}` returns. If that result is the fault, other callers still get it.",
                    call.caller, call.callee
                ));
            }
        }
    }
}

/// The calls, as they go with the patch, whose value a changed function passed on and now corrects.
fn corrections_in(failing: &Experiment) -> impl Iterator<Item = (&Experiment, &InnerCall)> {
    let is_corrected = |new: &&InnerCall| {
        failing.before.inner.iter().any(|old| {
            (&new.caller, &new.callee, &new.value) == (&old.caller, &old.callee, &old.value)
                && new.caller_value != old.caller_value
                && (old.caller_value.as_ref()).is_some_and(|it| overlap(it, &old.value))
        })
    };
    let corrected = failing.patched().inner.iter().filter(is_corrected);
    corrected.map(move |it| (failing, it))
}

/// Whether one value is the other, or a part of it. A short one is in many others by chance.
fn overlap(one: &str, other: &str) -> bool {
    one == other || one.len().min(other.len()) > 3 && (one.contains(other) || other.contains(one))
}

fn short_name(function: &str) -> &str {
    function.rsplit('.').next().unwrap_or(function)
}
