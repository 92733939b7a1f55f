//! Makes more calls from those that the tests made.

use darner_domain::Slot;
use darner_domain::Variation::{self, Emptied, Huge, Near, Nonsense, OtherType, Shorter};

use super::input::{Datum, Input};
use crate::challenge::neighbours::{Hints, shortened};

/// Of a long list or table, only the first items are varied.
const ITEMS_VARIED: usize = 4;
const MOST_NONSENSE: usize = 8;
const VARIED_AGAIN: usize = 6;
/// Beyond any table of units, and any type of a fixed size.
const HUGE: &str = "1000000000000000000000000000000";

/// A value with one part replaced.
#[derive(Clone)]
pub(super) struct Varied<T> {
    pub(super) value: T,
    pub(super) kind: Variation,
    /// Set where the part is one number or one text.
    pub(super) slot: Option<Slot>,
}

pub(super) struct Varier {
    pub(super) hints: Hints,
    /// Whether a fraction may stand wherever a test gave a whole number.
    pub(super) has_one_number_type: bool,
}

type Named = Vec<(String, Datum)>;

impl<T> Varied<T> {
    fn new(value: T, kind: Variation) -> Self {
        let slot = None;
        Self { value, kind, slot }
    }

    /// As the part at `position` of what `whole` makes.
    fn within<U>(mut self, position: impl ToString, whole: impl FnOnce(T) -> U) -> Varied<U> {
        if let Some(slot) = &mut self.slot {
            slot.position = format!("{}/{}", position.to_string(), slot.position);
        }
        Varied {
            value: whole(self.value),
            kind: self.kind,
            slot: self.slot,
        }
    }
}

impl Varier {
    /// About `most` calls: those with one change to `seed`, and then some with two.
    pub(super) fn variations(&self, seed: &Input, most: usize) -> Vec<Varied<Input>> {
        let all = self.neighbours(seed).into_iter();
        // Nonsense tells a refusal from a crash, and huge inputs are few. Neither may be left out.
        let (mut odd, near): (Vec<_>, Vec<_>) =
            all.partition(|it| matches!(it.kind, Nonsense | Huge));
        odd.truncate(MOST_NONSENSE);
        let once = evenly(near, most - most / 5);
        let again = |first: Varied<Input>| {
            let second = self.neighbours(&first.value).into_iter();
            let second = second.filter(|it| it.kind <= Near && it.value != *seed);
            second.map(move |it| Varied::new(it.value, both(first.kind, it.kind)))
        };
        let twice = evenly(once.clone(), VARIED_AGAIN)
            .into_iter()
            .flat_map(again);
        let twice = evenly(twice.collect(), most - once.len());
        [odd, once, twice].concat()
    }

    fn neighbours(&self, input: &Input) -> Vec<Varied<Input>> {
        let mut all = Vec::new();
        for (place, step) in input.steps.iter().enumerate().rev() {
            let with_defaults = step.defaults.iter().flat_map(|(name, default)| {
                let given = |it| [&step.named[..], &[(name.clone(), it)]].concat();
                let values = self.of(default).into_iter().filter(|it| it.kind <= Near);
                values
                    .take(4)
                    .map(move |it| it.within(name, |it| (step.arguments.clone(), given(it))))
            });
            let varied = self.of_arguments(&step.arguments, &step.named).into_iter();
            all.extend(varied.chain(with_defaults).map(|it| {
                it.within(input.steps.len() - place, |(arguments, named)| {
                    let mut varied = input.clone();
                    let step = &mut varied.steps[place];
                    step.defaults
                        .retain(|(name, _)| named.iter().all(|(given, _)| given != name));
                    (step.arguments, step.named) = (arguments, named);
                    varied
                })
            }));
            if place > 0 && place + 1 < input.steps.len() {
                let mut shorter = input.clone();
                shorter.steps.remove(place);
                all.push(Varied::new(shorter, Near));
            }
        }
        all
    }

    fn of_arguments(&self, arguments: &[Datum], named: &Named) -> Vec<Varied<(Vec<Datum>, Named)>> {
        let mut all = Vec::new();
        for (place, argument) in arguments.iter().enumerate() {
            // Two arguments are often compared with each other.
            let is_alike = |it: &&Datum| {
                matches!(it, Datum::Whole(_) | Datum::Real(_) | Datum::Text(_))
                    && std::mem::discriminant(*it) == std::mem::discriminant(argument)
                    && *it != argument
            };
            let others = arguments.iter().filter(is_alike);
            let values = (self.of(argument).into_iter())
                .chain(others.map(|it| Varied::new(it.clone(), Near)));
            let with = |value| (replaced(arguments, place, value), named.clone());
            all.extend(values.map(|it| it.within(place, with)));
        }
        let by_name = self.of_values(named, named.len()).into_iter();
        all.extend(by_name.map(|it| it.within("named", |named| (arguments.to_vec(), named))));
        all
    }

    fn of_values<K: Clone>(
        &self,
        pairs: &[(K, Datum)],
        most: usize,
    ) -> Vec<Varied<Vec<(K, Datum)>>> {
        let mut all = Vec::new();
        for (place, (key, value)) in pairs.iter().enumerate().take(most) {
            let with = |value| replaced(pairs, place, (key.clone(), value));
            all.extend(self.of(value).into_iter().map(|it| it.within(place, with)));
        }
        all
    }

    fn of(&self, datum: &Datum) -> Vec<Varied<Datum>> {
        match datum {
            Datum::Nothing | Datum::Constant { .. } | Datum::Held { .. } | Datum::Huge { .. } => {
                Vec::new()
            }
            Datum::Truth(truth) => vec![Varied::new(Datum::Truth(!truth), Near)],
            Datum::Whole(number) => in_a_slot(number, self.of_whole(*number as f64)),
            Datum::Real(number) => {
                let near = self.hints.of_number(*number, 0.5).into_iter();
                in_a_slot(number, near.map(|(it, kind)| (Datum::Real(it), kind)))
            }
            Datum::Text(text) => {
                let pieces = Vec::from_iter(text.split_inclusive(|_| true));
                let near = self.hints.of_text(&pieces).into_iter();
                in_a_slot(text, near.map(|(it, kind)| (Datum::Text(it), kind)))
            }
            Datum::List(items) => (self.of_list(items).into_iter())
                .map(|it| it.within("", Datum::List))
                .collect(),
            Datum::Table { entries } => (self.of_table(entries).into_iter())
                .map(|it| it.within("", |entries| Datum::Table { entries }))
                .collect(),
            Datum::Made {
                module,
                maker,
                arguments,
                named,
            } => {
                let made = |(arguments, named)| Datum::Made {
                    module: module.clone(),
                    maker: maker.clone(),
                    arguments,
                    named,
                };
                let varied = self.of_arguments(arguments, named).into_iter();
                varied.map(|it| it.within("", made)).collect()
            }
        }
    }

    fn of_whole(&self, number: f64) -> Vec<(Datum, Variation)> {
        let near = self.hints.of_number(number, 1.0).into_iter();
        let mut all = Vec::from_iter(near.map(|(it, kind)| (Datum::Whole(it as i64), kind)));
        let kind = if self.has_one_number_type {
            Near
        } else {
            OtherType
        };
        let centres = [number].into_iter().chain(self.hints.numbers.clone());
        all.extend(
            centres
                .flat_map(|it| [it - 0.5, it + 0.5])
                .map(|it| (Datum::Real(it), kind)),
        );
        let digits = HUGE.to_owned();
        all.push((Datum::Huge { digits }, Huge));
        all
    }

    fn of_list(&self, items: &[Datum]) -> Vec<Varied<Vec<Datum>>> {
        let mut whole = shortened(items);
        whole.push(items.iter().rev().cloned().collect());
        whole.extend(items.first().map(|it| vec![it.clone(); 2]));
        whole.push([items, &items[..items.len().min(1)]].concat());
        whole.retain(|it| it != items);
        let mut all = Vec::new();
        for (place, item) in items.iter().enumerate().take(ITEMS_VARIED) {
            if items.len() > 1 {
                all.push(Varied::new(
                    [&items[..place], &items[place + 1..]].concat(),
                    Shorter,
                ));
            }
            let with = |value| replaced(items, place, value);
            all.extend(self.of(item).into_iter().map(|it| it.within(place, with)));
        }
        let kind = |items: &[Datum]| if items.is_empty() { Emptied } else { Near };
        all.extend(
            whole
                .into_iter()
                .map(|it| Varied::new(it.clone(), kind(&it))),
        );
        all
    }

    fn of_table(&self, entries: &[(Datum, Datum)]) -> Vec<Varied<Vec<(Datum, Datum)>>> {
        // A table without one of its keys is mostly no valid record.
        let shorter = shortened(entries).into_iter().filter(|it| it != entries);
        let mut all = Vec::from_iter(shorter.map(|it| Varied::new(it, OtherType)));
        all.extend(self.of_values(entries, ITEMS_VARIED * 2));
        all
    }
}

fn both(first: Variation, second: Variation) -> Variation {
    match first.max(second).max(Near) {
        Near if [first, second].contains(&Emptied) => Emptied,
        furthest => furthest,
    }
}

fn in_a_slot(
    original: impl ToString,
    values: impl IntoIterator<Item = (Datum, Variation)>,
) -> Vec<Varied<Datum>> {
    let slot = Some(Slot {
        position: String::new(),
        original: original.to_string(),
    });
    let varied = |(value, kind)| Varied {
        slot: slot.clone(),
        ..Varied::new(value, kind)
    };
    values.into_iter().map(varied).collect()
}

fn replaced<T: Clone>(items: &[T], place: usize, item: T) -> Vec<T> {
    let mut items = items.to_vec();
    items[place] = item;
    items
}

/// At most `most`, at even distances.
pub(super) fn evenly<T: Clone>(all: Vec<T>, most: usize) -> Vec<T> {
    match all.len() > most {
        true => (0..most)
            .map(|it| all[it * all.len() / most].clone())
            .collect(),
        false => all,
    }
}
