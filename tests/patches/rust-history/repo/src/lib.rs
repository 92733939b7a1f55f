//! A buffer that keeps the most recent items.

/// Holds up to `capacity` items and overwrites the oldest when full.
#[derive(Debug, Clone)]
pub struct History<T> {
    items: Vec<T>,
    head: usize,
    capacity: usize,
}

impl<T> History<T> {
    /// Panics if `capacity` is zero.
    pub fn new(capacity: usize) -> Self {
        assert!(capacity > 0, "capacity must be positive");
        History {
            items: Vec::with_capacity(capacity),
            head: 0,
            capacity,
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.items.len() == self.capacity
    }

    /// Adds an item and returns the one that it pushed out, if any.
    pub fn push(&mut self, item: T) -> Option<T> {
        if !self.is_full() {
            self.items.push(item);
            return None;
        }
        let old = std::mem::replace(&mut self.items[self.head], item);
        self.head = (self.head + 1) % self.capacity;
        Some(old)
    }

    /// Returns an item by age. Index 0 is the oldest.
    pub fn get(&self, index: usize) -> Option<&T> {
        if index >= self.len() {
            return None;
        }
        Some(&self.items[self.head + index])
    }

    pub fn oldest(&self) -> Option<&T> {
        self.get(0)
    }

    pub fn newest(&self) -> Option<&T> {
        self.get(self.len().checked_sub(1)?)
    }

    /// Goes from the oldest item to the newest.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let (newer, older) = self.items.split_at(self.head);
        older.iter().chain(newer)
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.head = 0;
    }
}

/// Keeps the last `capacity` items of a sequence.
pub fn tail<T>(items: impl IntoIterator<Item = T>, capacity: usize) -> History<T> {
    let mut history = History::new(capacity);
    for item in items {
        history.push(item);
    }
    history
}

/// The mean of each full window of `window` values.
pub fn moving_average(values: &[f64], window: usize) -> Vec<f64> {
    let mut history = History::new(window);
    let mut means = Vec::new();
    for &value in values {
        history.push(value);
        if history.is_full() {
            means.push(history.iter().sum::<f64>() / window as f64);
        }
    }
    means
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_empty() {
        let history: History<u8> = History::new(2);
        assert!(history.is_empty());
        assert_eq!(history.newest(), None);
    }

    #[test]
    #[should_panic(expected = "capacity must be positive")]
    fn refuses_zero_capacity() {
        History::<u8>::new(0);
    }

    #[test]
    fn push_returns_the_evicted_item() {
        let mut history = tail(["a", "b"], 2);
        assert_eq!(history.push("c"), Some("a"));
        assert_eq!(history.len(), 2);
    }

    #[test]
    fn get_counts_from_the_oldest() {
        let history = tail([10, 20, 30], 4);
        for (index, expected) in [(0, Some(&10)), (2, Some(&30)), (3, None)] {
            assert_eq!(history.get(index), expected);
        }
    }

    #[test]
    fn iterates_in_order() {
        let items: Vec<i32> = tail(1..=7, 3).iter().copied().collect();
        assert_eq!(items, [5, 6, 7]);
    }

    #[test]
    fn ends_after_overwriting() {
        let history = tail(1..=5, 4);
        assert_eq!(history.oldest(), Some(&2));
        assert_eq!(history.newest(), Some(&5));
    }

    #[test]
    fn clear_starts_again() {
        let mut history = tail(1..=3, 2);
        history.clear();
        history.push(9);
        assert_eq!(history.oldest(), Some(&9));
    }

    #[test]
    fn averages_full_windows() {
        assert_eq!(moving_average(&[1.0, 3.0, 5.0, 9.0], 2), [2.0, 4.0, 7.0]);
    }
}
