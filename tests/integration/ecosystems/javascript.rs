//! JavaScript and TypeScript projects, with the real runners.

mod checks;
mod dependencies;
mod other_runners;
mod runners;

use crate::support::{Edit, Home, Project, tool};

/// Charges for an order of exactly 50, which should ship free.
const SHIPPING: (&str, &str) = (
    "src/shipping.js",
    "\
exports.cost = function (total) {
  if (total > 50) return 0;
  return 5;
};
",
);

const FIX: Edit<'static> = ("src/shipping.js", "> 50", ">= 50");

/// For any runner that has `describe` and `it`, once `assert` and `cost` are imported.
const CASES: &str = "
describe('shipping', () => {
  it('charges small orders', () => assert.equal(cost(49), 5));
  it('is free from 50', () => assert.equal(cost(50), 0));
});
";

const IMPORTS: &str = "\
const assert = require('node:assert/strict');
const { cost } = require('../src/shipping');
";

const NODE_TEST: &str = "const { describe, it } = require('node:test');\n";

fn repository<'a>(home: &'a Home, manifest: &str, files: &[(&str, &str)]) -> Project<'a> {
    let setup = [
        ("package.json", manifest),
        (".gitignore", "node_modules\ndist\n"),
    ];
    home.repository("shop", &[&setup, files].concat())
}

/// The same, with the tests' tools as the user's own `node_modules`.
pub(crate) fn installed<'a>(home: &'a Home, manifest: &str, files: &[(&str, &str)]) -> Project<'a> {
    let project = repository(home, manifest, files);
    let modules = tool("javascript/node_modules");
    std::os::unix::fs::symlink(modules, project.path.join("node_modules")).unwrap();
    project
}
