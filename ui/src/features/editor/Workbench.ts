import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  undo,
} from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { go } from "@codemirror/lang-go";
import { java } from "@codemirror/lang-java";
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { rust } from "@codemirror/lang-rust";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { runAction } from "../../actions/registry";
import { problemOf } from "../../api/errors";
import { engine, type PatchedFile } from "../../api/generated";
import { setDraft } from "../../drafts";
import { createStore } from "../../store";
import { replacement, suggest, suggestion } from "./suggestion";

const PAUSE_MS = 400;
const USUAL_HINT = "Tab goes to the next place that needs the same edit.";

function languageOf(path: string): Extension {
  const extension = path.slice(path.lastIndexOf(".") + 1);
  if (/^[cm]?[jt]sx?$/.test(extension))
    return javascript({ typescript: extension.includes("t"), jsx: extension.endsWith("x") });
  if (/^([ch](pp|xx)?|cc|hh)$/.test(extension)) return cpp();
  return (
    new Map([
      ["py", python],
      ["rs", rust],
      ["go", go],
      ["java", java],
    ]).get(extension)?.() ?? []
  );
}

/** A file whose lines all end in CRLF is edited with LF, and gets them back. Mixed ends stay as they are. */
const isCrlf = ({ after }: PatchedFile) => after.includes("\r\n") && !/(^|[^\r])\n/.test(after);
const forEditing = (file: PatchedFile, text: string) =>
  isCrlf(file) ? text.replaceAll("\r\n", "\n") : text;

/** `text` is what a draft has made of it. The cursor starts at `line`, or else at the first change. */
export interface OpenFile {
  file: PatchedFile;
  text?: string;
  line?: number;
}

/** The files of one candidate in an editor. It outlives its pane, so that looking elsewhere loses nothing. */
export class Workbench {
  readonly view = new EditorView();
  readonly shown = createStore({ path: "", paths: [] as string[], hint: USUAL_HINT });
  private readonly open = new Map<string, { file: PatchedFile; state: EditorState }>();
  private timer?: ReturnType<typeof setTimeout>;
  /** The files for which no model fills in. */
  private readonly unaided = new Set<string>();
  /** Of the places that need the same edit. */
  private declined = 0;
  private offersPlace = false;

  constructor(
    private readonly id: string,
    files: OpenFile[],
  ) {
    files.forEach(({ file, text, line }) => this.add(file, text, line));
    this.show(files[0]?.file.path ?? "");
  }

  drafts(): Record<string, [opened: string, now: string]> {
    const text = (file: PatchedFile, { doc }: EditorState) =>
      doc.sliceString(0, doc.length, isCrlf(file) ? "\r\n" : "\n");
    return Object.fromEntries(
      [...this.open].map(([path, { file, state }]) => [path, [file.after, text(file, state)]]),
    );
  }

  show(path: string) {
    const state = this.open.get(path)?.state;
    if (state && state !== this.view.state) this.view.setState(state);
    this.shown.set({ ...this.shown.get(), path, paths: [...this.open.keys()] });
    this.focus();
  }

  focus() {
    this.view.focus();
    this.view.dispatch({
      effects: EditorView.scrollIntoView(this.view.state.selection.main, { y: "center" }),
    });
  }

  undo() {
    undo(this.view);
    this.focus();
  }

  close() {
    clearTimeout(this.timer);
    this.view.destroy();
  }

  private keep() {
    const files = [...this.open.values()].map(({ file, state }) => ({
      file,
      text: state.doc.toString(),
    }));
    const isEdited = files.some(({ file, text }) => text !== forEditing(file, file.after));
    setDraft(`patch ${this.id}`, isEdited ? JSON.stringify(files) : undefined);
  }

  private add(file: PatchedFile, doc = forEditing(file, file.after), line?: number) {
    const original = forEditing(file, file.before);
    const start = line ? doc.split("\n", line).join("\n").length : replacement(original, doc).from;
    const endOfLine = doc.indexOf("\n", start);
    const state = EditorState.create({
      doc,
      selection: { anchor: endOfLine < 0 ? doc.length : endOfLine },
      extensions: [
        EditorState.lineSeparator.of("\n"),
        EditorView.cspNonce.of(document.getElementById("nonce")?.nonce ?? ""),
        EditorView.contentAttributes.of({ "aria-label": file.path }),
        EditorView.lineWrapping,
        EditorView.updateListener.of((update) => this.changed(file, update)),
        indentUnit.of(/^(\t| {4}| {2})(?=\S)/m.exec(doc)?.[1] ?? "    "),
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        languageOf(file.path),
        syntaxHighlighting(classHighlighter),
        unifiedMergeView({ original, mergeControls: false, gutter: false }),
        suggestion,
        keymap.of([
          { key: "Tab", run: () => this.tab(), shift: indentLess },
          { key: "Escape", run: () => this.refuse() },
          { key: "Mod-Enter", run: () => (runAction("proveAgain"), true) },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
      ],
    });
    this.open.set(file.path, { file, state });
  }

  private changed(file: PatchedFile, { state, docChanged, transactions }: ViewUpdate) {
    this.open.set(file.path, { file, state });
    if (!docChanged) return;
    this.keep();
    clearTimeout(this.timer);
    this.tell(USUAL_HINT);
    if (!this.unaided.has(file.path) && transactions.some((it) => it.isUserEvent("input"))) {
      this.timer = setTimeout(() => void this.complete(file.path), PAUSE_MS);
    }
  }

  /** What is asked about may have changed by the time of the answer, which is then dropped. */
  private async ask<T>(question: Promise<T>, take: (answer: T) => void) {
    const { doc, selection } = this.view.state;
    try {
      const answer = await question;
      if (this.view.state.doc === doc && this.view.state.selection.eq(selection)) take(answer);
    } catch (error) {
      this.tell(problemOf(error).message);
    }
  }

  private complete(path: string) {
    const { state } = this.view;
    const at = state.selection.main.head;
    return this.ask(
      engine.complete(this.id, path, state.sliceDoc(0, at), state.sliceDoc(at)),
      (insert) => {
        if (insert === null) this.unaided.add(path);
        if (!insert?.trim()) return;
        this.view.dispatch({ effects: suggest.of({ from: at, to: at, insert }) });
        this.offersPlace = false;
        this.tell("Tab takes the model's completion.");
      },
    );
  }

  private tab() {
    const { state } = this.view;
    const [offered, { head, empty }] = [state.field(suggestion), state.selection.main];
    if (offered) {
      this.view.dispatch({
        changes: offered,
        selection: { anchor: offered.from + offered.insert.length },
      });
    } else if (!empty || state.sliceDoc(state.doc.lineAt(head).from, head).trim() === "") {
      indentMore(this.view);
    } else {
      clearTimeout(this.timer);
      void this.ask(engine.nextEdit(this.id, this.drafts(), this.declined), (next) => {
        if (!next) {
          this.declined = 0;
          this.tell("No other place needs this edit.");
          return;
        }
        if (!this.open.has(next.file.path)) this.add(next.file);
        this.show(next.file.path);
        const offer = replacement(
          this.view.state.doc.toString(),
          forEditing(next.file, next.edited),
        );
        this.view.dispatch({ selection: { anchor: offer.to }, effects: suggest.of(offer) });
        this.focus();
        this.offersPlace = true;
        this.tell("Tab makes the same edit here. Esc passes over it.");
      });
    }
    return true;
  }

  private refuse() {
    if (!this.view.state.field(suggestion)) return false;
    if (this.offersPlace) this.declined += 1;
    this.view.dispatch({ effects: suggest.of(null) });
    this.tell(USUAL_HINT);
    return true;
  }

  private tell(hint: string) {
    if (hint !== this.shown.get().hint) this.shown.set({ ...this.shown.get(), hint });
  }
}
