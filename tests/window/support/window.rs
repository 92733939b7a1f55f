use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::driver::Driver;
use super::{Home, eventually};

// WebDriver's names for keys.
pub(crate) const ALT: char = '\u{e00a}';
pub(crate) const CONTROL: char = '\u{e009}';
pub(crate) const DELETE: char = '\u{e017}';
pub(crate) const ENTER: char = '\u{e007}';
pub(crate) const ESCAPE: char = '\u{e00c}';
pub(crate) const LEFT: char = '\u{e012}';
pub(crate) const RIGHT: char = '\u{e014}';
pub(crate) const TAB: char = '\u{e004}';

const USUAL_SIZE: [u32; 2] = [1360, 840];
const SMALLEST_SIZE: [u32; 2] = [1024, 700];

/// The window, as a person uses it. Elements are named by CSS selectors.
pub(crate) struct Window {
    driver: Driver,
    _turn: MutexGuard<'static, ()>,
}

impl Window {
    /// Drawn as with a GPU. Without one, a screenshot waits until something changes on the page.
    pub(crate) fn open(home: &Home) -> Self {
        Self::open_with(home, &[("WEBKIT_DISABLE_DMABUF_RENDERER", "0")])
    }

    pub(crate) fn open_with(home: &Home, variables: &[(&str, &str)]) -> Self {
        // One at a time: two would race for free ports, and starve each other's sandboxes.
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let window = Self {
            driver: Driver::start(home, variables),
            _turn: turn,
        };
        window.sees("nav", "Queue");
        window.await_frame();
        window
    }

    pub(crate) fn evaluate(&self, script: &str, arguments: Value) -> Value {
        let request = json!({ "script": script, "args": arguments });
        self.driver.post("execute/sync", request).unwrap()
    }

    /// The text of each element that matches now.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
        serde_json::from_value(self.evaluate(script, json!([selector]))).unwrap()
    }

    /// Waits until some element that matches holds `text`.
    #[track_caller]
    pub(crate) fn sees(&self, selector: &str, text: &str) {
        self.until(|| match self.texts(selector) {
            texts if texts.iter().any(|found| found.contains(text)) => Ok(()),
            texts => Err(format!("{selector} lacks {text:?}: {texts:?}")),
        });
    }

    /// Waits until nothing matches.
    #[track_caller]
    pub(crate) fn sees_no(&self, selector: &str) {
        self.until(|| match self.texts(selector) {
            texts if texts.is_empty() => Ok(()),
            texts => Err(format!("{selector} is still there: {texts:?}")),
        });
    }

    /// It first opens the folds that the element is in.
    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        self.until(|| {
            self.reveal(selector);
            let query = json!({ "using": "css selector", "value": format!("{selector}:enabled") });
            let found = self.driver.post("element", query)?;
            let id = found["element-6066-11e4-a52e-4f735466cecf"]
                .as_str()
                .unwrap();
            let aim = json!({ "script": include_str!("aim.js"), "args": [found] });
            self.driver.post("execute/sync", aim)?;
            let clicked = self.driver.post(&format!("element/{id}/click"), json!({}));
            self.await_frame();
            match self.evaluate("return window.hasMissed()", json!([])) == true {
                true => Err(format!("{selector} keeps moving away")),
                false => clicked,
            }
        });
    }

    /// A row can move between the look and the click, when work ends in the background.
    #[track_caller]
    pub(crate) fn open_defect(&self, name: &str) {
        self.until(|| {
            self.click(&format!("button.row:has([title$={name}])"));
            match self.texts(".row[aria-current=true] .row-title") {
                titles if titles == [name] => Ok(()),
                titles => Err(format!("{titles:?} is selected, not {name}")),
            }
        });
        self.sees("h1", name);
    }

    pub(crate) fn reveal(&self, selector: &str) {
        let script =
            "for (let at = document.querySelector(arguments[0]); at; at = at.parentElement)
                          if (at.matches('details')) at.open = true";
        self.evaluate(script, json!([selector]));
    }

    /// Whether the whole element can be seen at the smallest size, with no scrolling.
    pub(crate) fn fits_at_the_smallest(&self, selector: &str) -> bool {
        self.resize(SMALLEST_SIZE);
        let script = "const { top, bottom, height } = document.querySelector(arguments[0]).getBoundingClientRect();
                      return height > 0 && top >= 0 && bottom <= innerHeight";
        let fits = self.evaluate(script, json!([selector])) == true;
        self.resize(USUAL_SIZE);
        fits
    }

    pub(crate) fn display(&self) -> &str {
        &self.driver.display
    }

    /// On a repository's page, whose buttons move until its checklist is complete.
    #[track_caller]
    pub(crate) fn await_checklist(&self) {
        self.sees("[data-step=tests]:not([data-tone=busy])", "");
    }

    /// On a repository's page: waits for the end of its run, and opens the first defect.
    #[track_caller]
    pub(crate) fn review_the_result(&self) {
        self.sees(".item-body > .notice[data-tone=attention]", "");
        self.click("[aria-label=Defects] .links button");
    }

    /// Clicks the button of an action from ui/src/actions/list.ts.
    #[track_caller]
    pub(crate) fn click_action(&self, action: &str) {
        self.click(&format!("[data-action={action}]"));
    }

    /// Presses the keys one after another, wherever the focus is.
    pub(crate) fn type_text(&self, text: &str) {
        let strokes = text
            .chars()
            .flat_map(|key| [("keyDown", key), ("keyUp", key)]);
        self.strike(strokes);
    }

    /// Types `g` and then `key`. A dialog that is still closing would take both.
    #[track_caller]
    pub(crate) fn go_to(&self, key: char) {
        self.sees_no("[role=dialog]");
        self.type_text(&format!("g{key}"));
    }

    /// Presses the keys together.
    pub(crate) fn press(&self, keys: &[char]) {
        let down = keys.iter().map(|key| ("keyDown", *key));
        self.strike(down.chain(keys.iter().rev().map(|key| ("keyUp", *key))));
    }

    /// Drags the element sideways with the mouse.
    pub(crate) fn drag_by(&self, selector: &str, pixels: i64) {
        let script =
            "const { x, y, width } = document.querySelector(arguments[0]).getBoundingClientRect();
                      return [x + width / 2, y + 100].map(Math.round)";
        let at = self.evaluate(script, json!([selector]));
        let steps = json!([
            { "type": "pointerMove", "x": at[0], "y": at[1] },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerMove", "origin": "pointer", "x": pixels, "y": 0 },
            { "type": "pointerUp", "button": 0 },
        ]);
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": steps });
        self.driver
            .post("actions", json!({ "actions": [mouse] }))
            .unwrap();
        self.await_frame();
    }

    /// Puts `text` on the display's clipboard, and pastes it wherever the focus is.
    pub(crate) fn paste(&self, text: &str) {
        let on_copy = "const [text] = arguments;
                       addEventListener('copy', (event) => {
                           event.clipboardData.setData('text/plain', text);
                           event.preventDefault();
                       }, { once: true })";
        self.evaluate(on_copy, json!([text]));
        self.press(&[CONTROL, 'c']);
        self.press(&[CONTROL, 'v']);
    }

    /// Tells the page what Tauri does when `files` `enter` the window, or `drop` on it. WebDriver
    /// cannot drag from another program.
    pub(crate) fn drag(&self, phase: &str, files: &[PathBuf]) {
        let emit = "const [event, paths] = arguments;
                    const listeners = window.__internal_unstable_listeners_object_id__[event];
                    window.__internal_unstable_listeners_function_id__(
                        { event, payload: { paths } }, Object.getOwnPropertyNames(listeners))";
        self.evaluate(emit, json!([format!("tauri://drag-{phase}"), files]));
        self.await_frame();
    }

    /// After typing, React Aria names the focused item only half a second later, so that a screen
    /// reader can first speak the letter.
    fn await_active_descendants(&self) {
        let all_exist = "return [...document.querySelectorAll('[aria-activedescendant]')]
                             .map((field) => field.getAttribute('aria-activedescendant'))
                             .every((id) => !id || document.getElementById(id))";
        self.until(|| {
            (self.evaluate(all_exist, json!([])) == json!(true))
                .then_some(())
                .ok_or_else(|| "aria-activedescendant names no element".to_owned())
        });
    }

    /// Saves the screen in both themes and at the smallest size, where it must still fit.
    /// In each theme, axe must find nothing serious.
    pub(crate) fn photograph(&self, name: &str) {
        self.await_active_descendants();
        let set_theme = "const { dataset } = document.documentElement, was = dataset.theme;
                         dataset.theme = arguments[0]; return was";
        let theme = self.evaluate(set_theme, json!(["dark"]));
        self.save_screenshot(&format!("{name}-dark"));
        self.audit(name, json!({}));
        self.evaluate(set_theme, json!(["light"]));
        self.save_screenshot(&format!("{name}-light"));
        self.audit(name, json!({ "runOnly": ["color-contrast"] }));

        self.resize(SMALLEST_SIZE);
        self.save_screenshot(&format!("{name}-small"));
        let panes = "#root, .item-header, .item-body, .listing-rows, .dialog";
        let overflowing = "return [...document.querySelectorAll(arguments[0])]
                           .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className)";
        assert_eq!(
            self.evaluate(overflowing, json!([panes])),
            json!([]),
            "{name} is too wide"
        );
        self.resize(USUAL_SIZE);
        self.evaluate(set_theme, json!([theme]));
    }

    #[track_caller]
    fn audit(&self, name: &str, options: Value) {
        if self.evaluate("return 'axe' in window", json!([])) == false {
            let library = concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../ui/node_modules/axe-core/axe.min.js"
            );
            self.evaluate(&fs::read_to_string(library).unwrap(), json!([]));
        }
        let script = "const [options, answer] = arguments;
            axe.run({ ...options, resultTypes: ['violations'], preload: false }).then(({ violations }) => answer(violations
                .filter(({ impact }) => impact === 'serious' || impact === 'critical')
                .flatMap(({ id, nodes }) => nodes.map((it) => `${id} at ${it.target}: ${it.failureSummary}`))),
            (error) => answer(String(error)))";
        let found = self.driver.post(
            "execute/async",
            json!({ "script": script, "args": [options] }),
        );
        assert_eq!(found, Ok(json!([])), "{name} is not accessible");
    }

    fn strike(&self, strokes: impl Iterator<Item = (&'static str, char)>) {
        let actions: Vec<_> = strokes
            .map(|(kind, key)| json!({ "type": kind, "value": key }))
            .collect();
        let keyboard = json!({ "type": "key", "id": "keyboard", "actions": actions });
        self.driver
            .post("actions", json!({ "actions": [keyboard] }))
            .unwrap();
        self.await_frame();
    }

    fn resize(&self, [width, height]: [u32; 2]) {
        let size = json!({ "width": width, "height": height });
        self.driver.post("window/rect", size).unwrap();
        self.until(|| match self.evaluate("return innerWidth", json!([])) {
            now if now == width => Ok(()),
            now => Err(format!("the window is {now} wide, not {width}")),
        });
        self.await_frame();
    }

    /// The document is ready before it is drawn, and until then clicks and screenshots miss.
    fn await_frame(&self) {
        let script = "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](1)))";
        let request = json!({ "script": script, "args": [] });
        self.driver.post("execute/async", request).unwrap();
    }

    fn save_screenshot(&self, name: &str) {
        self.await_frame();
        let encoded = self.driver.get("screenshot").unwrap();
        let image = BASE64_STANDARD.decode(encoded.as_str().unwrap()).unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("screenshots");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.png")), image).unwrap();
    }

    #[track_caller]
    fn until<T>(&self, attempt: impl FnMut() -> Result<T, String>) {
        if let Err(problem) = eventually(attempt) {
            self.save_screenshot("failure");
            panic!("{problem}\nThe window says: {:?}", self.texts("body"));
        }
    }
}
