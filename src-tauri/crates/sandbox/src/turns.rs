//! Runs that can reach outside the sandbox take turns, because they may all use one database.

use std::cell::Cell;
use std::fs::{File, TryLockError};
use std::marker::PhantomData;
use std::path::Path;
use std::time::Duration;

use darner_domain::{Cancel, IoContext, Result};

const POLL: Duration = Duration::from_millis(10);

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, no other thread or process has a turn. The system ends it if the process dies.
/// Its holder must not wait for another lock, since that lock's holder may be waiting for a turn.
pub struct Turn {
    /// `None` inside another turn of the same thread.
    lock: Option<File>,
    _stays_in_its_thread: PhantomData<*const ()>,
}

impl Turn {
    /// Waits for the turn among all who use the folder `locks`.
    pub fn wait(locks: &Path, cancel: &Cancel) -> Result<Self> {
        let mut lock = None;
        if !HAS_TURN.get() {
            // Without this first lock, a busy search would take each next turn before a waiter wakes.
            let _next_in_line = wait_for(&locks.join("outside-queue"), cancel)?;
            lock = Some(wait_for(&locks.join("outside"), cancel)?);
            HAS_TURN.set(true);
        }
        Ok(Self {
            lock,
            _stays_in_its_thread: PhantomData,
        })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.lock.is_some() {
            HAS_TURN.set(false);
        }
    }
}

/// Polls, because a blocking wait could not be cancelled.
fn wait_for(path: &Path, cancel: &Cancel) -> Result<File> {
    let file = File::create(path).at(path)?;
    loop {
        cancel.check()?;
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(error)) => return Err(error).at(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use darner_domain::ErrorCode;

    use super::*;

    fn is_taken(locks: &Path, name: &str) -> bool {
        File::create(locks.join(name)).unwrap().try_lock().is_err()
    }

    fn until_someone_waits(locks: &Path) {
        while !is_taken(locks, "outside-queue") {
            thread::sleep(POLL);
        }
    }

    #[test]
    fn a_wait_can_be_cancelled() {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::default());
        let locks = folder.path();
        let _held = Turn::wait(locks, &cancel).unwrap();
        thread::scope(|scope| {
            let waiter = scope.spawn(|| Turn::wait(locks, &cancel).map(drop));
            until_someone_waits(locks);
            cancel.request();
            let error = waiter.join().unwrap().unwrap_err();
            assert_eq!(error.code, ErrorCode::Cancelled);
        });
    }

    #[test]
    fn a_thread_does_not_wait_for_itself() {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::default());
        let _outer = Turn::wait(folder.path(), &cancel).unwrap();
        drop(Turn::wait(folder.path(), &cancel).unwrap());
        assert!(is_taken(folder.path(), "outside"));
    }

    #[test]
    fn a_waiter_comes_before_the_holders_next_turn() {
        let (folder, cancel) = (tempfile::tempdir().unwrap(), Cancel::default());
        let (locks, sign) = (folder.path(), folder.path().join("had its turn"));
        let first = Turn::wait(locks, &cancel).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| {
                let _turn = Turn::wait(locks, &cancel).unwrap();
                File::create(&sign).unwrap();
            });
            until_someone_waits(locks);
            assert!(!sign.exists());
            drop(first);
            let _second = Turn::wait(locks, &cancel).unwrap();
            assert!(sign.exists());
        });
    }
}
