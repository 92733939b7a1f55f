//! Tells which defect a failure belongs to.

use darner_domain::{
    DefectId, DefectRecord, DefectStatus, Failure, FailureKind, Repository, Result, Symptoms,
    content_id,
};
use darner_store::Store;

use super::record::defect_id;

/// A repository's defects, open ones first.
pub(crate) struct Known {
    repository: Repository,
    defects: Vec<DefectRecord>,
}

/// Symptoms by the id of their defect.
#[derive(Default)]
struct Sorted(Vec<(DefectId, Symptoms)>);

impl Sorted {
    fn add(&mut self, id: &DefectId, symptoms: Symptoms) {
        match self.0.iter_mut().find(|(own, _)| own == id) {
            Some((_, known)) => known.absorb(symptoms),
            None => self.0.push((id.to_owned(), symptoms)),
        }
    }
}

impl Known {
    pub(crate) fn read(store: &Store, repository: &Repository) -> Result<Self> {
        Ok(Self {
            defects: store.defects(&repository.id)?,
            repository: repository.clone(),
        })
    }

    pub(crate) fn has_an_open_defect(&self) -> bool {
        self.defects.iter().any(|it| it.closed_as.is_none())
    }

    pub(crate) fn get(&self, id: &DefectId) -> Option<&DefectRecord> {
        self.defects.iter().find(|defect| defect.id == *id)
    }

    pub(crate) fn parts_of<'a>(
        &'a self,
        id: &'a DefectId,
    ) -> impl Iterator<Item = &'a DefectRecord> {
        self.defects
            .iter()
            .filter(move |defect| defect.merged_into.as_ref() == Some(id))
    }

    /// Those that are listed and open.
    pub(crate) fn open(&self) -> impl Iterator<Item = &DefectRecord> {
        self.defects
            .iter()
            .filter(|defect| defect.closed_as.is_none() && defect.merged_into.is_none())
    }

    /// For failures from outside. Each stays with the defect that has it, and the rest form new ones.
    pub(crate) fn sort_arrived(&self, failures: Vec<Failure>) -> Vec<(DefectId, Symptoms)> {
        let (mut sorted, mut unknown) = (Sorted::default(), Vec::new());
        for failure in failures {
            let owner = self.owners(&failure).next();
            match owner {
                Some(owner) => sorted.add(&owner.id, Symptoms::of(vec![failure])),
                None => unknown.push(failure),
            }
        }
        let (tests, rest): (Vec<_>, Vec<_>) = unknown
            .into_iter()
            .partition(|it| it.kind == FailureKind::TestFailure);
        // Nothing builds until every error is mended, so they are one defect.
        let (errors, rest): (Vec<_>, Vec<_>) = rest
            .into_iter()
            .partition(|it| it.kind == FailureKind::BuildError);
        let errors = Some(Symptoms::of(errors)).filter(|it| !it.is_empty());
        for group in errors
            .into_iter()
            .chain(darner_verify::by_cause(tests, &Default::default()))
            .chain(Symptoms::of(rest).parts())
        {
            sorted.add(&self.free_id(&group), group);
        }
        sorted.0
    }

    /// For failures that were just grouped here. Only a person's word overrides those groups.
    pub(crate) fn sort_baseline(&self, groups: Vec<Symptoms>) -> Vec<(DefectId, Symptoms)> {
        let is_settled = |defect: &&DefectRecord| {
            defect.closed_as == Some(DefectStatus::Dismissed)
                || defect.arranged && defect.closed_as.is_none()
        };
        let own_ids: Vec<_> = groups
            .iter()
            .map(|group| defect_id(&self.repository, group))
            .collect();
        let mut sorted = Sorted::default();
        for mut group in groups {
            group.failures.retain(|failure| {
                let owner = self
                    .owners(failure)
                    .find(is_settled)
                    .filter(|_| group.repro.is_none());
                owner
                    .inspect(|owner| sorted.add(&owner.id, Symptoms::of(vec![failure.clone()])))
                    .is_none()
            });
            if group.is_empty() {
                continue;
            }
            // It may have arrived under another tool's name for its test.
            let is_free = |owner: &&DefectRecord| {
                owner.closed_as.is_none()
                    && !own_ids.contains(&owner.id)
                    && sorted.0.iter().all(|(id, _)| *id != owner.id)
            };
            let own = defect_id(&self.repository, &group);
            let namesake = group
                .failures
                .iter()
                .flat_map(|failure| self.owners(failure))
                .find(is_free);
            let id = match (self.get(&own), namesake) {
                _ if group.repro.is_some() => own,
                (None, Some(namesake)) => namesake.id.clone(),
                (Some(holder), _) if is_settled(&holder) => {
                    namesake.map_or_else(|| self.free_id(&group), |it| it.id.clone())
                }
                _ => own,
            };
            sorted.add(&id, group);
        }
        sorted.0
    }

    /// For a patch that mends `symptoms`: an open defect that lies wholly within them, or their own.
    pub(crate) fn id_for_mended(&self, symptoms: &Symptoms) -> DefectId {
        let own = defect_id(&self.repository, symptoms);
        let is_covered = |defect: &&DefectRecord| {
            let failures = &defect.symptoms.failures;
            defect.symptoms.repro == symptoms.repro
                && !failures.is_empty()
                && failures.iter().all(|it| symptoms.holds(it))
        };
        let covered = self
            .open()
            .filter(is_covered)
            .max_by_key(|defect| defect.id == own);
        covered.map_or(own, |defect| defect.id.clone())
    }

    /// The id that `symptoms` give, unless a defect that has since become something else holds it.
    pub(crate) fn free_id(&self, symptoms: &Symptoms) -> DefectId {
        let mut id = defect_id(&self.repository, symptoms);
        while self.get(&id).is_some() {
            id = content_id([&*id]).into();
        }
        id
    }

    /// The listed defects that have `failure`, themselves or in a part.
    fn owners<'a>(&'a self, failure: &Failure) -> impl Iterator<Item = &'a DefectRecord> {
        let holders = self
            .defects
            .iter()
            .filter(|defect| defect.symptoms.holds(failure));
        holders.map(|holder| {
            holder
                .merged_into
                .as_ref()
                .and_then(|id| self.get(id))
                .unwrap_or(holder)
        })
    }
}
