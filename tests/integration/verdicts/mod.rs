//! `verified` never contradicts the user's own test run.

mod blind_spots;
mod builds;
mod test_files;
mod user_settings;
mod whole_outcome;

use crate::support::{Edit, Home, Project};

const CART_FIX: Edit<'_> = ("src/cart.js", " + 1", "");

/// A project for `node --test` whose `total` is one too high.
fn cart<'a>(home: &'a Home, script: &str, more: &[(&str, &str)]) -> Project<'a> {
    let manifest = serde_json::json!({ "scripts": { "test": script } }).to_string();
    let source = "\
exports.total = (prices) => prices.reduce((a, b) => a + b, 0) + 1;
exports.count = (prices) => prices.length;
";
    let test = node_test("assert.equal(cart.total([1, 2]), 3)");
    let files = [
        ("package.json", manifest.as_str()),
        ("src/cart.js", source),
        ("test/total.test.js", &test),
    ];
    home.repository("cart", &[&files, more].concat())
}

/// A file with one test, for a folder beside `src`.
fn node_test(body: &str) -> String {
    format!(
        "const test = require('node:test');
const assert = require('node:assert');
const cart = require('../src/cart');
test('holds', () => {{ {body}; }});
"
    )
}
