use darner_domain::{LineRun, MemoryTree};

use super::*;

/// A text of the file, what replaces it, and the scores for interface, data and concurrency.
type Row = (&'static str, &'static str, [f64; 3]);

const NOTHING: [f64; 3] = [0.0; 3];
const BREAKS: [f64; 3] = [1.0, 0.0, 0.0];
const ADDS: [f64; 3] = [0.5, 0.0, 0.0];
const SHAPE: [f64; 3] = [0.0, 1.0, 0.0];
const KEY: [f64; 3] = [0.0, 0.75, 0.0];
const QUERY: [f64; 3] = [0.0, 0.5, 0.0];
const LOCKS: [f64; 3] = [0.0, 0.0, 1.0];
const NEAR_A_LOCK: [f64; 3] = [0.0, 0.0, 0.5];

fn between(before: &[(&str, &str)], after: &[(&str, &str)], evidence: &Evidence) -> RiskFacts {
    let mut changed: Vec<_> = before
        .iter()
        .chain(after)
        .map(|it| it.0.to_owned())
        .collect();
    changed.sort();
    changed.dedup();
    risk_facts(
        &MemoryTree::of(before),
        &MemoryTree::of(after),
        &changed,
        &Default::default(),
        evidence,
    )
}

#[track_caller]
fn assert_scores(path: &str, text: &str, rows: &[Row]) {
    let wrong = rows.iter().filter_map(|(old, new, expected)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        let found = between(
            &[(path, text)],
            &[(path, &text.replace(old, new))],
            &Evidence::default(),
        );
        let factors = [&found.interface, &found.data, &found.concurrency];
        let has_lines = factors
            .iter()
            .all(|it| it.lines.is_empty() == (it.score == 0.0));
        let is_code = !new.contains("remark");
        (factors.map(|it| it.score) != *expected
            || !has_lines
            || found.cover.score != f64::from(is_code))
        .then(|| format!("{old} -> {new}: {factors:?}, cover {}", found.cover.score))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn python() {
    let text = r#"LIMIT = 5

class _Row(Model):
    size = IntegerField()

class _Plain(object):
    width = 1

    def grow(self, by):
        pass

def total(items):
    def inner(a):
        return a
    label = "select one"
    return sum(items)

def _find(db, cache, id):
    key = f"user:{id}"
    db.execute("SELECT a FROM users")
    return cache.get(key)

def _count(self):
    with self._lock:
        self.seen += 1
"#;
    assert_scores(
        "a.py",
        text,
        &[
            ("total(items)", "total(items, tax)", BREAKS),
            ("LIMIT = 5", "MOST = 5", BREAKS),
            ("LIMIT = 5", "LIMIT = 5\nMOST = 6", ADDS),
            ("LIMIT = 5", "LIMIT = 6", NOTHING),
            ("inner(a)", "inner(a, b)", NOTHING),
            ("grow(self, by)", "grow(self)", NOTHING),
            (
                "total(items):",
                "total(items):  # remark: Lock, CREATE TABLE x",
                NOTHING,
            ),
            ("IntegerField", "CharField", SHAPE),
            ("width = 1", "width = 2", NOTHING),
            ("sum(items)", "json.dumps({'sum': 1})", SHAPE),
            ("select one", "CREATE TABLE a (b)", SHAPE),
            (
                "select one",
                "Select a file from the list, or create table views",
                NOTHING,
            ),
            ("SELECT a", "SELECT b", QUERY),
            ("user:", "member:", KEY),
            ("sum(items)", "sorted(items, key=cached)", NOTHING),
            ("with self._lock:", "if True:", LOCKS),
            ("seen += 1", "seen += 2", NEAR_A_LOCK),
            (
                "sum(items)",
                "clock.block(lock_file, 'Thread', car_pool)",
                NOTHING,
            ),
        ],
    );
    assert_scores(
        "p/__init__.py",
        "from .a import b, c\n",
        &[(", c", "", BREAKS)],
    );
    assert_scores("p/d.py", "from .a import b, c\n", &[(", c", "", NOTHING)]);
}

#[test]
fn rust() {
    let text = r#"pub const LIMIT: u8 = 5;
pub struct Cart {
    pub size: u8,
    spare: u8,
}
pub enum Mode { Fast }

#[derive(Serialize)]
#[derive(Debug)]
struct Row {
    width: u8,
}
pub fn total(items: u8) -> u8 {
    let label = "select one";
    items + 1
}
pub(crate) fn find(id: u8) {
    let key = format!("user:{id}");
    cache.get(&key);
}
fn count(&self) {
    let mut seen = self.seen.lock();
    *seen += 1;
}
"#;
    assert_scores(
        "a.rs",
        text,
        &[
            ("items: u8", "items: u16", BREAKS),
            ("size: u8", "size: u16", BREAKS),
            ("{ Fast }", "{ Fast, Slow }", BREAKS),
            ("fn count", "pub fn more() {}\nfn count", ADDS),
            ("= 5", "= 6", NOTHING),
            ("spare: u8", "spare: u16", NOTHING),
            ("find(id: u8)", "find(id: u16)", NOTHING),
            ("items + 1", "items + 1 // remark: Mutex", NOTHING),
            ("width", "height", SHAPE),
            ("select one", "ALTER TABLE a ADD b", SHAPE),
            ("select one", "delete from a where b", QUERY),
            ("select one", "Delete from the list", NOTHING),
            ("user:", "member:", KEY),
            (".lock()", ".borrow_mut()", LOCKS),
            ("items + 1", "std::thread::spawn(f)", LOCKS),
            ("+= 1", "+= 2", NEAR_A_LOCK),
            (
                "items + 1",
                "block.clock(thread, Ordering::Less, \"Mutex\")",
                NOTHING,
            ),
        ],
    );
}

#[test]
fn go() {
    let text = r#"package a

const Limit = 5

type Cart struct {
	Size int
	spare int
}

type row struct {
	Width int `json:"width"`
}

func Total(items int) int {
	label := "select one"
	return items + 1
}

func find(id string) {
	key := "user:" + id
	cache.Get(key)
}

func count(c *Cart) {
	c.mu.Lock()
	c.spare += 1
}
"#;
    assert_scores(
        "a.go",
        text,
        &[
            ("items int", "items uint", BREAKS),
            ("Size int", "Size uint", BREAKS),
            ("Limit = 5", "Limit = 5\nconst Most = 6", ADDS),
            ("= 5", "= 6", NOTHING),
            ("spare int", "spare uint", NOTHING),
            ("id string", "id ID", NOTHING),
            ("items + 1", "items + 1 // remark: go sync.Mutex", NOTHING),
            ("\"width\"", "\"w\"", SHAPE),
            ("select one", "UPDATE a SET b = 1", QUERY),
            ("select one", "update your settings", NOTHING),
            ("user:", "member:", KEY),
            ("c.mu.Lock()", "c.touch()", LOCKS),
            ("return items + 1", "go run()\n\treturn <-done", LOCKS),
            ("+= 1", "+= 2", NEAR_A_LOCK),
            ("items + 1", "clock.Block(async.Value, \"go\")", NOTHING),
        ],
    );
}

#[test]
fn java() {
    let text = r#"public class Cart {
    public static final int LIMIT = 5;
    private int spare;

    public int total(int items) {
        String label = "select one";
        return items + 1;
    }

    void find(String id) {
        String key = "user:" + id;
        userCache.get(key);
    }

    private synchronized void count() {
        spare += 1;
    }
}

class Row implements Serializable {
    private int width;

    public void grow(int by) {}
}
"#;
    assert_scores(
        "Cart.java",
        text,
        &[
            ("int items", "long items", BREAKS),
            ("public int total", "int total", BREAKS),
            ("private int spare", "protected int spare", ADDS),
            ("= 5", "= 6", NOTHING),
            ("String id", "Object id", NOTHING),
            ("int by", "long by", NOTHING),
            ("items + 1;", "items + 1; // remark: synchronized", NOTHING),
            ("int width", "long width", SHAPE),
            ("private int spare", "private long spare", NOTHING),
            ("select one", "insert into a values (1)", QUERY),
            ("select one", "Insert into the slot", NOTHING),
            ("user:", "member:", KEY),
            ("private synchronized", "private", LOCKS),
            ("+= 1", "+= 2", NEAR_A_LOCK),
            ("items + 1", "clock.block(threadId, \"Thread\")", NOTHING),
        ],
    );
}

#[test]
fn javascript_and_typescript() {
    let text = r#"export const LIMIT = 5;
export const double = (n) => n * 2;
export class Cart {
  add(item) {}
  #drop(thing) {}
  toJSON() {
    return { size: 1 };
  }
}
class Plain {
  grow(by) {}
}
function total(items) {
  const label = "select one";
  return items + 1;
}
function find(id) {
  const key = `user:${id}`;
  return cache.get(key);
}
async function count() {
  await mutex.acquire();
  seen += 1;
}
export { total };
"#;
    let rows: &[Row] = &[
        ("total(items)", "total(items, tax)", BREAKS),
        ("add(item)", "put(item)", BREAKS),
        ("(n) =>", "(n, m) =>", BREAKS),
        ("{ total }", "{ total, find }", ADDS),
        ("n * 2", "n + n", NOTHING),
        ("= 5", "= 6", NOTHING),
        ("#drop(thing)", "#drop()", NOTHING),
        ("grow(by)", "grow()", NOTHING),
        ("find(id)", "find(id, more)", NOTHING),
        ("items + 1;", "items + 1; // remark: new Worker()", NOTHING),
        ("size: 1", "length: 1", SHAPE),
        ("items + 1", "JSON.stringify({ items })", SHAPE),
        ("items + 1", "{ items }", NOTHING),
        ("select one", "select * from a", QUERY),
        ("user:", "member:", KEY),
        ("await mutex.acquire();", "", LOCKS),
        ("+= 1", "+= 2", NEAR_A_LOCK),
        (
            "items + 1",
            "clock.block(Promise.resolve('Worker'))",
            NOTHING,
        ),
    ];
    for path in ["a.js", "a.ts", "a.tsx"] {
        assert_scores(path, text, rows);
    }
    assert_scores(
        "a.cjs",
        "function one(a) {}\nfunction two(b) {}\nmodule.exports = { one };\n",
        &[("one(a)", "one()", BREAKS), ("two(b)", "two()", NOTHING)],
    );
    let typed = "export interface Cart { size: number }\ninterface Own { spare: number }\n\
                 export class Shop {\n  private till(a: number) {}\n}\nclass Row {\n  @Column() width: number;\n}\n";
    assert_scores(
        "a.ts",
        typed,
        &[
            ("size: number", "size: string", BREAKS),
            ("spare: number", "spare: string", NOTHING),
            ("a: number", "a: string", NOTHING),
            ("width: number", "width: string", SHAPE),
        ],
    );
}

#[test]
fn cover_is_the_share_of_changed_statements_that_no_test_runs() {
    for (tests, score, lines) in [
        ([Some(3), Some(1)], 0.0, 0),
        ([Some(3), Some(0)], 0.5, 1),
        ([None, Some(0)], 0.75, 2),
    ] {
        let run = |(line, tests)| LineRun {
            place: Place {
                file: "a.py".into(),
                line,
                removed: false,
            },
            tests,
            at_least: false,
        };
        let strength = Strength {
            lines: (1..).zip(tests).map(run).collect(),
            ..Strength::default()
        };
        let evidence = Evidence {
            strength: Some(strength),
            ..Evidence::default()
        };
        let cover = between(&[("a.py", "f(1)\n")], &[("a.py", "f(2)\ng()\n")], &evidence).cover;
        assert_eq!((cover.score, cover.lines.len()), (score, lines));
    }
}

#[test]
fn a_path_can_score_or_bar() {
    let changed = |path| {
        between(
            &[(path, "a\nb\n")],
            &[(path, "a\nc\n")],
            &Evidence::default(),
        )
    };
    assert_eq!(changed("db/migrations/2.py").data.lines[0].place.line, 2);
    assert_eq!(changed("openapi.yaml").interface.score, 1.0);
    assert_eq!(
        changed("Cargo.toml").bars,
        ["Cargo.toml is a CI, build or dependency file."]
    );
    assert_eq!(changed("lib.rb").bars.len(), 1);
    for harmless in ["README.md", "tests/test_a.py"] {
        assert_eq!(
            RiskFacts {
                files: Vec::new(),
                ..changed(harmless)
            },
            RiskFacts::default()
        );
    }
    let deleted = between(&[("a.py", "def f(): pass\n")], &[], &Evidence::default());
    assert_eq!(
        (deleted.interface.score, deleted.bars),
        (1.0, vec!["It deletes a.py.".to_owned()])
    );
    let unsteady = Evidence {
        unsteady: vec!["test_a".into()],
        ..Evidence::default()
    };
    assert_eq!(between(&[], &[], &unsteady).bars, ["test_a is flaky."]);
}
